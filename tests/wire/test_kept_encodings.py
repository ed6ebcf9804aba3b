"""Encodings kept from a table's earlier versions must be what a fresh start would give."""

from contextlib import suppress
from enum import Enum
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Struct
from msgspec.structs import replace

from cardtable.bots.levels import Bot
from cardtable.errors import Refusal
from cardtable.games.seats import SEATS
from cardtable.tables import ending, schedule
from cardtable.tables.events import Actor
from cardtable.tables.people import seating
from cardtable.tables.settings import Timing
from cardtable.tables.table import Ending, EndReason, Pace, Pause, Replaced
from cardtable.wire import stored
from cardtable.wire.encoding.pieces import ENCODINGS
from cardtable.wire.outbound.views import Views
from cardtable.wire.values.cursors import NOWHERE
from tests.games.matches import GAMES, MARK, ONLOOKER, PLAYERS, PORTAL, Match

pytestmark = pytest.mark.parametrize("games", GAMES.values(), ids=GAMES)

# Another value for each field whose own value does not show what else it could be.
OTHER_VALUES = {
    "reserved_for": "eve",
    "seat_changes_by": ((b"12345678", 3),),
    "auto_deal": 700,
    "bot_fill": 900,
    "wait_for_players": 1_100,
    "window_end": 1_800_000_500_000,
    "pool": "evening",
    "webhook_events": ("player.left",),
    "labels": (("round", "2"), ("stake", "5")),
    "bot": Bot.EXPERT,
    "ending": Ending(1_800_000_900_000, EndReason.CLOSED, (0, 2), "A forfeit"),
    "pause": Pause.BY_PLAYER,
    "pace": Pace(0, 0),
    "replaced": (Replaced(b"12345678", 2, 1),),
    "turn_timeout": 14 * 24 * 3_600_000,
}


def seen(views):
    callers = [*PLAYERS, PORTAL, ONLOOKER]
    return [views.piece(encoding, caller, 0) for encoding in ENCODINGS for caller in callers]


class Replicas:
    """One replica that makes each change, and another that only reads what was stored."""

    def __init__(self):
        self.made = self.made_views = self.heard = self.heard_views = None

    def check(self, table, change="", hears=True):
        self.made = stored.prepare(table, MARK, self.made)
        self.made_views = Views(table, NOWHERE, self.made_views)
        state, fresh = stored.dump(self.made), seen(Views(table, NOWHERE))
        assert state == stored.dump(stored.prepare(table, MARK)), change
        assert stored.load(state).table == table, change
        assert seen(self.made_views) == fresh, change
        if hears:
            self.heard = stored.load(state, self.heard)
            self.heard_views = Views(self.heard.table, NOWHERE, self.heard_views)
            assert self.heard.table == table, change
            assert seen(self.heard_views) == fresh, change


def single_changes(value, name, games):
    """Each way to change one field, however deep it lies, with the field's path."""
    if name in OTHER_VALUES and value != OTHER_VALUES[name]:
        yield name, OTHER_VALUES[name]
    elif name == "game":
        yield name, next(game for game in games if game != value)
    elif name == "deal":
        yield name, None
        yield name, replace(value, hands=value.hands[::-1])
        yield name, replace(value, dealt=value.dealt[::-1])
    elif name == "results":
        first = value[0]
        scores = tuple(score + 1 for score in first.scores)
        yield "an earlier score line", (with_field(first, "scores", scores), *value[1:])
        yield "a score line less", value[1:]
    elif names := getattr(value, "__struct_fields__", None) or getattr(value, "_fields", None):
        for field in names:
            for path, other in single_changes(getattr(value, field), field, games):
                yield f"{name}.{path}", with_field(value, field, other)
    elif isinstance(value, tuple) and value:
        for at, item in enumerate(value):
            for path, other in single_changes(item, f"{name}[{at}]", games):
                yield path, (*value[:at], other, *value[at + 1 :])
    else:
        yield name, other_value(value, name)


def with_field(value, field, other):
    change = replace if isinstance(value, Struct) else type(value)._replace
    return change(value, **{field: other})


def other_value(value, name):
    match value:
        case Enum():
            return next(member for member in type(value) if member is not value)
        case bool():
            return not value
        case int():
            return value + 1
        case str():
            return value + "x"
        case bytes():
            return value + b"x"
    pytest.fail(f"Give OTHER_VALUES a value for the field {name}")


def test_a_change_to_any_field_is_stored_and_shown(games):
    match = Match(games[0], Random(1), deal_count=4)
    table = match.play_until(lambda table: len(table.results) == 2 and table.turn)
    replicas = Replicas()
    for path, changed in single_changes(table, "table", games):
        assert changed != table, path
        if changed.deal and changed.settings.game != table.settings.game:
            # A board is stored without its rules, and takes them from the settings.
            board = replace(changed.deal.board, rules=changed.settings.game.rules)
            changed = replace(changed, deal=replace(changed.deal, board=board))
        replicas.check(table, f"undoing the change before {path}")
        replicas.check(changed, path)


def any_command(match, rng):
    table, now, player = match.table, match.now, rng.choice(PLAYERS)
    commands = [
        lambda: seating.leave(table, player, now),
        lambda: seating.join(table, player, seating.Join(display_name="Again"), now),
        lambda: seating.join(table, PORTAL, seating.Join(bot=Bot.RANDOM), now),
        lambda: seating.set_autopilot(table, player, rng.random() < 0.5),
    ]
    if table.turn:
        commands += [
            lambda: schedule.restart_clock(table, now),
            lambda: schedule.decline_offer(table),
        ]
    return rng.choice(commands)()


@settings(max_examples=6)
@given(rng=st.integers(0, 2**32).map(Random))
def test_after_any_command_the_kept_bytes_are_the_fresh_ones(games, rng):
    match = Match(rng.choice(games), rng, deal_count=2, timing=Timing(auto_deal=500))
    replicas = Replicas()
    while not match.table.ending:
        chance = rng.random()
        with suppress(Refusal):
            if chance < 0.005:
                match.commit(ending.close(match.table, PORTAL, match.now))
            elif chance < (0.1 if match.table.deal else 0.8):
                match.commit(any_command(match, rng))
            elif match.table.turn:
                match.move(*rng.choice(match.moves()), actor=rng.choice(list(Actor)))
            elif any(match.table.seats[seat].is_open for seat in SEATS):
                match.commit(seating.fill_with_bots(match.table, match.now))
            else:
                match.deal()
        replicas.check(match.table, hears=rng.random() < 0.7)
