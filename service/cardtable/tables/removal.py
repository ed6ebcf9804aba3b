"""Taking a banned or erased player away from a table."""

from msgspec.structs import replace

from cardtable.games.seats import SEATS
from cardtable.tables import seating
from cardtable.tables.callers import Caller
from cardtable.tables.events import PlayerLeft, PlayerRenamed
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
