"""What a table does next by itself, and when."""

from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from cardtable.tables.events import ClockRestarted
from cardtable.tables.table import Change, Status, Table

# A player who comes back from autopilot during a window has a move waiting for its end.
HELD_MOVE_HEAD_START = 250


class Action(Enum):
    OFFER = auto()
    """The bots may interrupt or reveal."""
    BOT_TURN = auto()
    TIMEOUT = auto()
    DEAL = auto()
    FILL = auto()
    NO_SHOW = auto()
    ABANDON = auto()
    ERASE = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python.


PLAY = frozenset({Action.OFFER, Action.BOT_TURN, Action.TIMEOUT, Action.DEAL, Action.FILL})
"""What keeps a table going. Any other action is for good, and must be sure of the time."""


class Due(Struct, frozen=True, gc=False):
    time: int
    action: Action


def next_due(table: Table) -> Due:
    if table.ending:
        return Due(table.expire_time, Action.ERASE)
    if table.pause:
        return Due(table.expire_time, Action.ABANDON)
    if (offer := offer_time(table)) is not None:
        return Due(offer, Action.OFFER)
    due = _in_play(table) if table.turn else _between_deals(table)
    # A table whose turn clock is running is not idle, however long the turn.
    if due is None or (due.time > table.expire_time and due.action is not Action.TIMEOUT):
        return Due(table.expire_time, Action.ABANDON)
    return due


def offer_time(table: Table) -> int | None:
    """When the bots must answer this turn's interrupt or reveal.

    No hand is looked at, so that the table's timing tells nobody which bot could.
    """
    turn, deal = table.turn, table.deal
    if turn is None or deal is None or deal.board.window is None or turn.bots_declined:
        return None
    if not any(seat.played_by_bot for seat in table.seats):
        return None
    window = 0 if turn.window_end is None else turn.window_end - turn.start
    return turn.start + min((turn.pace or table.settings.timing).bot_delay, window // 2)


def bot_turn_time(table: Table) -> int:
    turn, seat = table.turn, table.to_act
    assert turn is not None
    assert seat is not None
    thought = turn.start + (turn.pace or table.settings.timing).bot_delay
    if turn.window_end is None:
        return thought
    return max(thought, turn.window_end + HELD_MOVE_HEAD_START * table.seats[seat].autopilot)


def bots_with_an_offer(table: Table) -> list[int]:
    """The seats played by bots that could interrupt or reveal now."""
    assert table.deal is not None
    return [
        number
        for number, seat in enumerate(table.seats)
        if seat.played_by_bot
        and not all(move.kind.in_turn for move in table.deal.knowledge(number).legal_moves())
    ]


def decline_offer(table: Table) -> Change:
    assert table.turn is not None
    return Change(replace(table, turn=replace(table.turn, bots_declined=True)), [])


def restart_clock(table: Table, now: int) -> Change:
    assert table.turn is not None
    assert table.to_act is not None
    deadline = now + (table.turn.pace or table.settings.timing).turn_timeout
    restarted = replace(table, turn=replace(table.turn, deadline=deadline))
    return Change(restarted, [ClockRestarted(table.to_act, deadline)])


def _in_play(table: Table) -> Due | None:
    turn, seat = table.turn, table.to_act
    assert turn is not None
    assert seat is not None
    if table.seats[seat].played_by_bot:
        return Due(bot_turn_time(table), Action.BOT_TURN)
    return None if turn.deadline is None else Due(turn.deadline, Action.TIMEOUT)


def _between_deals(table: Table) -> Due | None:
    if (deal_time := table.next_deal_time) is not None:
        return Due(deal_time, Action.DEAL)
    wait = table.settings.timing.bot_fill
    if wait is not None and table.status is Status.WAITING:
        return Due(table.waiting_since + wait, Action.FILL)
    if table.awaits_players and (wait := table.settings.timing.wait_for_players):
        return Due(table.ready_time + wait, Action.NO_SHOW)
    return None
