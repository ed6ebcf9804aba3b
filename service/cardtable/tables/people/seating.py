"""Taking, leaving and handing over seats."""

from hashlib import blake2b
from typing import NamedTuple

from msgspec.structs import replace

from cardtable.bots.levels import Bot
from cardtable.errors import Reason, Refusal
from cardtable.games.cards import in_words
from cardtable.games.game import Event
from cardtable.games.seats import SEATS
from cardtable.tables.callers import Caller
from cardtable.tables.ending import end
from cardtable.tables.events import AutopilotChanged, PlayerJoined, PlayerLeft
from cardtable.tables.people.presence import restarting_the_wait
from cardtable.tables.table import Change, EndReason, Seat, Table
from cardtable.tables.turns import resumed_for_company

# Moves are bounded by the rules. These bound the rest of a table's log.
MOST_SEAT_CHANGES = 1_000
MOST_VISITORS = 1_000


class Join(NamedTuple):
    seat: int | None = None
    display_name: str = ""
    bot: Bot | None = None
    rejoin: bool = False


def join(table: Table, caller: Caller, request: Join, now: int) -> Change:
    caller.require_portal_if_managed(table, "fill a seat")
    if request.bot is None:
        newcomer = Seat(caller.require_player(), caller.display_name or request.display_name)
    else:
        if not caller.is_portal:
            caller.require_seat(table)
            table = _out_of_its_pool(table, caller)
        newcomer = Seat(display_name=request.display_name, bot=request.bot)
    table.require_unended()
    if newcomer.player_id and table.has_player(newcomer.player_id):
        left = table.seat_of(newcomer.player_id) is None
        detail = (
            "You left this table, and a bot has your seat: ask for it with rejoin"
            if left
            else "You already have a seat at this table"
        )
        raise Refusal(Reason.ALREADY_SEATED, detail)

    open_seats = _seats_open_to(table, newcomer)
    if not open_seats:
        raise Refusal(Reason.TABLE_FULL, "Every seat at this table is taken or reserved")
    number = open_seats[0] if request.seat is None else request.seat
    if number not in open_seats:
        choices = in_words(map(str, open_seats), "or")
        raise Refusal(Reason.SEAT_TAKEN, f"Seat {number} is taken: choose seat {choices}")
    if newcomer.player_id and not newcomer.display_name:
        newcomer = replace(newcomer, display_name=table.seats[number].display_name)
    table = _counting_a_change(table, newcomer.player_id, always_allowed=newcomer.bot is not None)
    seated = replace(table.seating(number, newcomer), ready_time=now)
    joined = PlayerJoined(number, newcomer.player_id, newcomer.bot)
    return resumed_for_company(table, Change(seated, [joined]), now)


def stay(table: Table, caller: Caller) -> Change:
    """Count a change for the player. One that does nothing counts too: its receipt is kept."""
    return Change(_counting_a_change(table, caller.require_player()), [])


def noting_a_departure(table: Table, player_id: str) -> Table:
    """It counts as a change, since the counts are also how a former player's tables are found."""
    return _counting_a_change(table, player_id, always_allowed=True)


def fill_with_bots(table: Table, bot: Bot, now: int) -> Change:
    events: list[Event] = []
    for number in SEATS:
        if table.seats[number].is_open:
            table = table.seating(number, Seat(bot=bot))
            events.append(PlayerJoined(number, "", bot))
    return Change(replace(table, ready_time=now), events)


def leave(table: Table, caller: Caller, now: int) -> Change:
    number = caller.require_seat(table)
    if table.deal is None:
        caller.require_portal_if_managed(table, "free a seat")
    table.require_unended()
    if table.deal is None:
        table = _counting_a_change(table, caller.require_player(), always_allowed=True)
        table = restarting_the_wait(table.seating(number, Seat()), now)
    else:
        table = table.seating(
            number, replace(table.seats[number], left=True, autopilot=False, connected=False)
        )
    if table.people:
        return Change(table, [PlayerLeft(number)])
    ended = end(table, EndReason.ALL_LEFT, now)
    return Change(ended.table, [PlayerLeft(number), *ended.events])


def set_autopilot(table: Table, caller: Caller, enabled: bool) -> Change:
    number = caller.require_seat(table)
    table.require_unended()
    table = _counting_a_change(table, caller.require_player())
    seat = table.seats[number]
    if seat.autopilot == enabled:
        return Change(table, [])
    table = table.seating(number, replace(seat, autopilot=enabled, timeouts=0))
    return Change(table, [AutopilotChanged(number, enabled)])


def counting_by_player(table: Table) -> Table:
    """A new table at which each player has their own seat changes, and cannot use up another's."""
    return replace(table, seat_changes_by=())


def visitor_hash(player_id: str) -> bytes:
    """Their count of seat changes outlasts their stay, and their id should not."""
    return blake2b(player_id.encode(), digest_size=8).digest()


def takes_newcomers(table: Table) -> bool:
    if table.seat_changes_by is None:
        return table.seat_changes < MOST_SEAT_CHANGES
    return len(table.seat_changes_by) < MOST_VISITORS


def _seats_open_to(table: Table, newcomer: Seat) -> list[int]:
    """Whoever has a reserved seat takes that one. A bot may take anybody's, as a last choice."""
    reserved = {n: seat.reserved_for for n, seat in enumerate(table.seats) if seat.is_open}
    free = [n for n, player_id in reserved.items() if player_id is None]
    if newcomer.bot:
        return free + [n for n in reserved if n not in free]
    return [n for n, player_id in reserved.items() if player_id == newcomer.player_id] or free


def _out_of_its_pool(table: Table, caller: Caller) -> Table:
    """Whoever quick-joins asked for people, so no player may choose bots for them."""
    if table.settings.pool is None:
        return table
    if any(seat.player_id not in ("", caller.player_id) for seat in table.seats):
        caller.require_portal("add a bot at a table where other people have quick-joined")
    return replace(table, settings=replace(table.settings, pool=None, pool_terms=b""))


def _counting_a_change(table: Table, player_id: str, *, always_allowed: bool = False) -> Table:
    """Leaving and adding a bot cannot be repeated, so they are always allowed."""
    if table.seat_changes_by is None:
        if not (always_allowed or takes_newcomers(table)):
            raise _at_limit(f"This table has had its {MOST_SEAT_CHANGES:,} changes")
        return replace(table, seat_changes=table.seat_changes + 1)
    if not player_id:
        return table
    who, counts = visitor_hash(player_id), dict(table.seat_changes_by)
    if not always_allowed:
        if counts.get(who, 0) >= MOST_SEAT_CHANGES:
            raise _at_limit(f"You have had your {MOST_SEAT_CHANGES:,} changes")
        if who not in counts and not (takes_newcomers(table) or table.has_player(player_id)):
            raise _at_limit(f"{MOST_VISITORS:,} people have had this table's changes")
    counts[who] = counts.get(who, 0) + 1
    return replace(table, seat_changes_by=tuple(counts.items()))


def _at_limit(who_has_had_what: str) -> Refusal:
    detail = f"{who_has_had_what} of seat, autopilot or pause, which is the limit at one table"
    return Refusal(Reason.RATE_LIMITED, detail, limit="seatChanges")
