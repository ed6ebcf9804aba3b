"""Taking a player's id and name out of a table."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from cardtable.tables.ending import amend
from cardtable.tables.events import PlayerRenamed
from cardtable.tables.people import removal
from cardtable.tables.people.seating import visitor_hash
from cardtable.tables.table import Change, Seat, Table


class Erased(NamedTuple):
    player_id: str
    stand_in: str
    """The id that takes its place, so that the seat is still a person's."""


def erase(before: Table, erased: Erased, now: int, *, in_log: bool) -> Change | None:
    """They leave, if it is unfinished. None if neither it nor its log has anything of them."""
    left = removal.remove(before, erased.player_id, now)
    table, events = left.table, left.events
    for number, seat in enumerate(table.seats):
        if seat.reserved_for == erased.player_id:
            table = table.seating(number, Seat())
        elif seat.player_id == erased.player_id:
            nobody = replace(seat, player_id=erased.stand_in, display_name="", removed=True)
            table = table.seating(number, nobody)
            if not table.ending:
                events.append(PlayerRenamed(number))
    gone = visitor_hash(erased.player_id)
    table = replace(table, replaced=tuple(each for each in table.replaced if each.player != gone))
    if table.ending:  # Nothing can tell whether free text speaks of them.
        table = replace(table, ending=replace(table.ending, note=""))
    if table.seat_changes_by:
        others = tuple(pair for pair in table.seat_changes_by if pair[0] != gone)
        table = replace(table, seat_changes_by=others)
    if table == before and not in_log:
        return None
    return amend(table) if before.ending else Change(table, events)


def with_visitors(table: Table, player_ids: Iterable[str]) -> Change:
    """For a table that counted its seat changes all together, and so knew none of its visitors."""
    counts = tuple(dict.fromkeys(map(visitor_hash, player_ids), 1).items())
    table = replace(table, seat_changes=0, seat_changes_by=counts)
    return amend(table) if table.ending else Change(table, [])
