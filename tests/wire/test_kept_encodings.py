"""Encodings kept from a table's earlier versions must be what a fresh start would give."""

from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardtable.bots.levels import Bot
from cardtable.errors import Refusal
from cardtable.games.seats import SEATS
from cardtable.tables import ending
from cardtable.tables.events import Actor
from cardtable.tables.people import seating
from cardtable.tables.settings import Timing
from cardtable.wire import stored
from cardtable.wire.encoding.pieces import ENCODINGS
from cardtable.wire.outbound.views import Views
from cardtable.wire.values.cursors import NOWHERE
from tests.games.matches import GAMES, MARK, ONLOOKER, PLAYERS, PORTAL, Match
from tests.wire.changing import any_command, changed_tables

pytestmark = pytest.mark.parametrize("games", GAMES.values(), ids=GAMES)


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


def test_a_change_to_any_field_is_stored_and_shown(games):
    replicas = Replicas()
    for path, table, changed in changed_tables(games):
        replicas.check(table, f"undoing the change before {path}")
        replicas.check(changed, path)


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
                match.commit(seating.fill_with_bots(match.table, Bot.STRONG, match.now))
            else:
                match.deal()
        replicas.check(match.table, hears=rng.random() < 0.7)
