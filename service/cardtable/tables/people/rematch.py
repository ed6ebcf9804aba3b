"""Playing again with the same group."""

from collections.abc import Container

from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.games.game import Event
from cardtable.tables.callers import Caller
from cardtable.tables.ending import amend
from cardtable.tables.people import seating
from cardtable.tables.settings import Settings
from cardtable.tables.table import Change, Seat, Table


def require_may_ask(ended: Table, caller: Caller) -> None:
    caller.require_every_table()
    if caller.player_id is not None:
        caller.require_seat(ended)
    caller.require_portal_if_managed(ended, "ask for a rematch")
    if not ended.ending:
        raise Refusal(Reason.WRONG_PHASE, "This table has not ended: finish its match first")


def settings_after(ended: Table) -> Settings:
    """The group stays together, so the new table is in no quick-join pool."""
    return replace(ended.settings, pool=None, pool_terms=b"", previous_table_id=ended.settings.id)


def seats_after(ended: Table, banned: Container[str]) -> list[Seat]:
    """The bots stay, and each person's seat is kept for them unless they left or are banned."""
    return [
        Seat()
        if seat.left or seat.removed or seat.is_open or seat.player_id in banned
        else Seat(display_name=seat.display_name, bot=seat.bot, reserved_for=seat.player_id or None)
        for seat in ended.seats
    ]


def accept(table: Table, caller: Caller, now: int) -> Change:
    """A player takes their seat. The portal, acting as nobody, seats everyone who has not."""
    if caller.player_id is None:
        expected = [seat.reserved_for for seat in table.seats if not table.ending]
        callers = [replace(caller, player_id=player_id) for player_id in filter(None, expected)]
    else:
        callers = [] if table.has_player(caller.player_id) else [caller]
    events: list[Event] = []
    for each in callers:
        joined = seating.join(table, each, seating.Join(), now)
        table = joined.table
        events += joined.events
    return Change(table, events)


def link(ended: Table, rematch_table_id: str) -> Change:
    if ended.rematch_table_id:
        return Change(ended, [])
    return amend(replace(ended, rematch_table_id=rematch_table_id))
