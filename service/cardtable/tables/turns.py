"""When a turn begins, and whether a request was meant for it."""

from cardtable.errors import Reason, Refusal
from cardtable.games.game import Board, Deal
from cardtable.tables.settings import Timing
from cardtable.tables.table import Status, Table, Turn


def new_turn(timing: Timing, board: Board, now: int) -> Turn:
    window = timing.window(board.window)
    deadline = now + window + timing.turn_timeout if timing.turn_timeout else None
    return Turn(now, now + window if window else None, deadline)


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
