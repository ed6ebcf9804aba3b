"""Matches played in memory, by the same code that a server runs."""

from itertools import product
from random import Random

from cardtable.bots.registry import REPERTOIRES
from cardtable.games.seats import SEATS
from cardtable.tables import dealing, opening, playing
from cardtable.tables.callers import Caller
from cardtable.tables.events import Actor
from cardtable.tables.settings import Lifetimes, Settings
from cardtable.tables.table import Seat
from cardtable.wire.outbound.events import encode_events
from cardtable.wire.outbound.replies import ChangeReply
from cardtable.wire.outbound.views import Views
from cardtable.wire.values.cursors import Cursor

PORTAL = Caller("acme", is_portal=True)
PLAYERS = [Caller("acme", is_portal=False, player_id=name) for name in ("ann", "bob", "cem", "dua")]
ONLOOKER = Caller("acme", is_portal=False, player_id="eve")
MARK = b"12345678"


# The values of each house rule that is not a switch.
NUMBERS = {"make_king_tricks": (0, 10, 11, 12, 13)}
MOST_SETS_OF_RULES = 128


def with_every_option(game, rules):
    """No house rule first, and all of them last. Between are the other sets, or a fixed sample."""
    first, *others, last = product(*(NUMBERS.get(name, (False, True)) for name in rules._fields))
    others = Random(0).sample(others, min(len(others), MOST_SETS_OF_RULES - 2))
    return [game(rules(*options)) for options in (first, *others, last)]


GAMES = {key: with_every_option(each.game, each.rules) for key, each in REPERTOIRES.items()}


class Match:
    def __init__(self, game, rng, deal_count=1, **settings):
        self.game = game
        self.rng = rng
        self.now = 1_800_000_000_000
        self.events = []
        settings = Settings(
            game, deal_count, id="t1", tenant="acme", create_time=self.now, **settings
        )
        seats = [Seat(player.player_id, player.player_id.title()) for player in PLAYERS]
        self.commit(opening.create(PORTAL, settings, seats, rng.randbytes(32)))

    def commit(self, change):
        self.latest = encode_events(self.game, change.events, len(self.events), self.now)
        self.events += self.latest
        self.table = change.stamped(self.now, Lifetimes())
        self.now += 1001

    def deal(self, **request):
        request = dealing.DealRequest(**request)
        self.commit(dealing.deal(self.table, PORTAL, request, self.now, self.rng.randbytes(32)))

    def moves(self):
        """Every legal move of every seat, with its seat."""
        deal = self.table.deal
        return [(seat, move) for seat in SEATS for move in deal.knowledge(seat).legal_moves()]

    def move(self, seat, move, actor=Actor.PLAYER):
        self.commit(playing.make_move(self.table, seat, move, actor, self.now))

    def step(self):
        if self.table.turn:
            self.move(*self.rng.choice(self.moves()))
        else:
            self.deal(entropy=f"luck {self.now}")

    def positions(self):
        """Play at random to the end, yielding the table after each deal and move."""
        while not self.table.ending:
            self.step()
            yield self.table

    def play_until(self, condition):
        return next(table for table in self.positions() if condition(table))

    def reply(self, caller, events=None, table=None):
        """What the caller is sent about the latest change."""
        views = Views(table or self.table, Cursor(self.table.version, MARK))
        return ChangeReply(
            views, caller, self.now, self.latest if events is None else tuple(events)
        )
