"""Bringing a table back to the present, after the service's time has stepped back."""

from msgspec.structs import replace

from cardtable.tables.events import ClockRestarted
from cardtable.tables.table import Change, Status, Table
from cardtable.tables.turns import new_turn


def rewind(table: Table, now: int) -> Change | None:
    """Begin again whatever wait began in what is now the future. None if there is no such wait."""
    if table.turn and table.deal and table.turn.start > now:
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
        return Change(replace(table, settings=settings, resume_time=resume_time), [])
    return None
