"""When a turn begins or begins again, and whether a request was meant for it."""

from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.games.game import Board, Deal
from cardtable.tables.events import TableResumed
from cardtable.tables.settings import Timing
from cardtable.tables.table import Change, Pause, Status, Table, Turn


def new_turn(timing: Timing, board: Board, now: int) -> Turn:
    window = timing.window(board.window)
    deadline = now + window + timing.turn_timeout if timing.turn_timeout else None
    return Turn(now, now + window if window else None, deadline)


def resumed(table: Table, now: int) -> Change:
    """End the pause. Whatever the table was waiting for, the whole wait begins again."""
    playing = table.deal if table.turn else None
    turn = new_turn(table.settings.timing, playing.board, now) if playing else None
    table = replace(table, pause=None, turn=turn, ready_time=now, resume_time=now)
    return Change(table, [TableResumed()])


def resumed_for_company(before: Table, change: Change, now: int) -> Change:
    """A player's pause lasts only while they are the table's one person."""
    if before.pause is not Pause.BY_PLAYER or change.table.people == before.people:
        return change
    resuming = resumed(change.table, now)
    return Change(resuming.table, change.events + resuming.events)


def require_current(table: Table, turn_number: int | None, deal_number: int | None = None) -> None:
    if turn_number is not None and turn_number != table.turn_number:
        raise _stale("turn", turn_number, table.turn_number)
    if deal_number is not None and deal_number != table.deal_number:
        raise _stale("deal", deal_number, table.deal_number)


def require_playing(table: Table) -> tuple[Deal, Turn]:
    if table.deal and table.turn:
        return table.deal, table.turn
    need = "four players" if table.status is Status.WAITING else "a deal"
    raise Refusal(Reason.WRONG_PHASE, f"No deal is being played: the table is waiting for {need}")


def _stale(unit: str, meant: int, current: int) -> Refusal:
    return Refusal(
        Reason.STALE_TURN,
        f"This was meant for {unit} {meant}, but the table is at {unit} {current}: "
        "look at it again before you move",
    )
