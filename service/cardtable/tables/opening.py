"""Opening a table."""

from collections.abc import Sequence

from cardtable.errors import Reason, Refusal
from cardtable.games.game import Event, Game
from cardtable.games.seats import SEATS, BySeat, with_seat
from cardtable.tables.callers import Caller
from cardtable.tables.events import PlayerJoined, TableCreated
from cardtable.tables.settings import Settings, Timing, Visibility
from cardtable.tables.table import Change, Seat, Table

# Quicker bots would let any player keep a replica busy.
SHORTEST_BOT_DELAY_FOR_TOKENS = 300
QUICK_JOIN_TIMING = Timing(auto_deal=5_000, bot_fill=20_000)


def create(
    caller: Caller, settings: Settings, seats: Sequence[Seat], shuffle_seed: bytes
) -> Change:
    filled = (*seats, *[Seat()] * (len(SEATS) - len(seats)))
    if not caller.is_portal:
        _check_settings_for_token(caller, settings)
        filled = _seating_the_caller(caller, filled)
    events: list[Event] = [TableCreated()]
    events += (
        PlayerJoined(number, seat.player_id, seat.bot)
        for number, seat in enumerate(filled)
        if not seat.is_open
    )
    next_seed = b"" if settings.boards else shuffle_seed
    return Change(Table(settings, next_seed, filled, ready_time=settings.create_time), events)


def quick_join_settings(game: Game, pool: str) -> Settings:
    return Settings(game, game.default_deal_count, QUICK_JOIN_TIMING, Visibility.PUBLIC, pool=pool)


def _check_settings_for_token(caller: Caller, settings: Settings) -> None:
    caller.require_every_table()
    if settings.labels:
        caller.require_portal("set labels")
    if settings.managed:
        caller.require_portal("create a managed table")
    if settings.boards:
        caller.require_portal("set boards")
    if settings.hide_proofs:
        caller.require_portal("hide proofs")
    if settings.timing.bot_delay < SHORTEST_BOT_DELAY_FOR_TOKENS:
        caller.require_portal(f"set botDelay under {SHORTEST_BOT_DELAY_FOR_TOKENS / 1000}s")


def _seating_the_caller(caller: Caller, seats: BySeat[Seat]) -> BySeat[Seat]:
    player_id = caller.require_player()
    if any(seat.player_id not in ("", player_id) for seat in seats):
        caller.require_portal("seat other people")
    places = [n for n in SEATS if seats[n].player_id] or [n for n in SEATS if seats[n].is_open]
    if not places:
        raise Refusal(Reason.PORTAL_ONLY, "A player's table must seat them: leave a seat for you")
    name = caller.display_name or seats[places[0]].display_name
    return with_seat(seats, places[0], Seat(player_id, name))
