"""Taking a banned or erased player away from a table, and seeing who comes to one."""

from msgspec.structs import replace

from cardtable.games.seats import SEATS
from cardtable.tables.callers import Caller
from cardtable.tables.events import PlayerLeft, PlayerRenamed
from cardtable.tables.people import seating
from cardtable.tables.table import Change, Seat, Table


def remove(table: Table, player_id: str, now: int) -> Change:
    """They leave their seat, or lose its reservation. With neither, there is no event."""
    if table.ending:
        return Change(table, [])
    if table.expects(player_id):
        kept = next(n for n in SEATS if table.seats[n].reserved_for == player_id)
        return Change(table.seating(kept, Seat()), [PlayerRenamed(kept)])
    number = table.seat_of(player_id)
    if number is None:
        return Change(table, [])
    change = seating.leave(table, Caller(table.settings.tenant, True, player_id), now)
    table, seat = change.table, change.table.seats[number]
    if seat.left:
        table = table.seating(number, replace(seat, removed=True))
    left = PlayerLeft(number)
    return Change(table, [replace(left, removed=True) if e == left else e for e in change.events])


def newcomers(before: Table | None, after: Table) -> list[str]:
    """The people who have taken a seat, in whatever way."""
    present = (seat.player_id for seat in after.seats if seat.player_id and not seat.left)
    return [each for each in present if before is None or before.seat_of(each) is None]
