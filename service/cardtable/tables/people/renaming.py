"""Changing the name on a player's seat."""

from msgspec.structs import replace

from cardtable.tables.callers import Caller
from cardtable.tables.events import PlayerRenamed
from cardtable.tables.people import seating
from cardtable.tables.table import Change, Table


def rename(table: Table, caller: Caller, player_id: str, name: str) -> Change | None:
    """None if the table has ended or has no such seat. One that is left or reserved counts."""
    if table.ending or not caller.may_see(table):
        return None
    for number, seat in enumerate(table.seats):
        if player_id in (seat.player_id, seat.reserved_for):
            if not caller.is_portal:
                table = seating.stay(table, caller).table  # It counts, so the log stays bounded.
            events = [] if seat.display_name == name else [PlayerRenamed(number)]
            return Change(table.seating(number, replace(seat, display_name=name)), [*events])
    return None
