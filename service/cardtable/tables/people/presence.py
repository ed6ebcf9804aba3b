"""Who is connected, at a table that tracks it."""

from collections.abc import Mapping

from msgspec.structs import replace

from cardtable.errors import invalid
from cardtable.tables.events import ConnectionChanged
from cardtable.tables.settings import Settings
from cardtable.tables.table import Change, Seat, Table

GRACE = 5_000
"""How long a player may be without a stream, and still count as connected."""
FREE_DISCONNECTIONS = 100


def grace(table: Table, seat: Seat) -> int:
    """It doubles with each disconnection past an allowance, which bounds the log.

    Whoever flaps comes to count as connected throughout, and as gone once they stay away. The
    allowance grows with the turns, since in a game by mail a player comes and goes for each.
    """
    return GRACE << max(0, seat.disconnections - FREE_DISCONNECTIONS - table.turn_number)


def set_connected(table: Table, connected: Mapping[int, bool], now: int) -> Change:
    """`connected` is by seat. It is no play, so it does not put off the idle limit."""
    after = table
    for number, is_connected in connected.items():
        seat = table.seats[number]
        count = seat.disconnections + (not is_connected)
        after = after.seating(number, replace(seat, connected=is_connected, disconnections=count))
    if after.awaits_players != table.awaits_players:
        after = replace(after, ready_time=now)  # The countdown or the wait begins.
    return Change(after, [ConnectionChanged(*each) for each in connected.items()], is_play=False)


def restarting_the_wait(table: Table, now: int) -> Table:
    return replace(table, ready_time=now) if table.awaits_players else table


def check_wait(settings: Settings) -> None:
    wait, field = settings.timing.wait_for_players, "timing.waitForPlayers"
    if wait == 0:
        raise invalid(field, f"{field} must be more than 0s: leave it out to wait for nobody")
    if wait and not settings.track_presence:
        raise invalid(field, f"{field} needs a table that is created with trackPresence")
