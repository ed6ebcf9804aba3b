"""Pausing a table, and resuming it."""

from msgspec.structs import replace

from cardtable.tables.callers import Caller
from cardtable.tables.events import TablePaused
from cardtable.tables.people.seating import stay
from cardtable.tables.table import Change, Pause, Table
from cardtable.tables.turns import resumed


def pause(table: Table, caller: Caller) -> Change:
    seat = _seat_of_lone_player(table, caller, "pause")
    table.require_unended()
    if seat is None:
        # It takes over a player's pause, which a newcomer or the pause limit would end.
        if table.pause is Pause.BY_PORTAL:
            return Change(table, [])
        return Change(replace(table, pause=Pause.BY_PORTAL), [TablePaused(None)])
    counted = stay(table, caller)
    if table.pause:
        return counted
    return Change(replace(counted.table, pause=Pause.BY_PLAYER), [TablePaused(seat)])


def resume(table: Table, caller: Caller, now: int) -> Change:
    """It ends a pause even for a player who has used up their changes."""
    seat = _seat_of_lone_player(table, caller, "resume")
    table.require_unended()
    if table.pause:
        return resumed(table, now)
    return Change(table, []) if seat is None else stay(table, caller)


def _seat_of_lone_player(table: Table, caller: Caller, verb: str) -> int | None:
    """None for the portal. Anyone else could stretch their clock while others wait."""
    if caller.is_portal:
        return None
    seat = caller.require_seat(table)
    caller.require_portal_if_managed(table, f"{verb} play")
    if len(table.people) > 1:
        caller.require_portal(f"{verb} a table where other people are playing")
    return seat
