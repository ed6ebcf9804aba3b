"""Bringing a table back to the present, after the service's time has stepped back."""

from msgspec.structs import replace

from cardtable.tables.events import ClockRestarted
from cardtable.tables.people.presence import restarting_the_wait
from cardtable.tables.settings import Timing
from cardtable.tables.table import Change, Status, Table, Turn
from cardtable.tables.turns import new_turn


def rewind(table: Table, now: int) -> Change | None:
    """Begin again whatever wait began in what is now the future. None if there is no such wait."""
    if table.turn and table.deal and _began_after(now, table.turn, table.settings.timing):
        turn = new_turn(table.settings.timing, table.deal.board, now)
        table = replace(table, turn=replace(turn, bots_declined=table.turn.bots_declined))
        seat, deadline = table.to_act, table.deadline
        if seat is None or deadline is None:
            return Change(table, [])
        return Change(table, [ClockRestarted(seat, deadline)])
    if table.status is Status.READY and table.ready_time > now:
        return Change(replace(table, ready_time=now), [])
    if table.status is Status.WAITING and table.waiting_since > now:
        settings = replace(table.settings, create_time=min(table.settings.create_time, now))
        resume_time = min(table.resume_time, now)
        table = replace(table, settings=settings, resume_time=resume_time)
        return Change(restarting_the_wait(table, now), [])
    if table.status is Status.WAITING and table.awaits_players and table.ready_time > now:
        return Change(restarting_the_wait(table, now), [])
    return None


def _began_after(now: int, turn: Turn, timing: Timing) -> bool:
    """Or its clock did. One that was started again is younger than its turn."""
    if turn.start > now:
        return True
    if turn.deadline is None or not timing.turn_timeout:
        return False
    return turn.deadline - timing.turn_timeout > max(now, turn.window_end or 0)
