"""Readers of compact streams, which check each table that they rebuild against the whole one."""

import json
from contextlib import suppress

from google.protobuf import json_format
from msgspec.structs import replace

from cardtable.bots.levels import Bot
from cardtable.errors import Refusal
from cardtable.games.seats import SEATS
from cardtable.tables import ending
from cardtable.tables.events import Actor
from cardtable.tables.people import seating
from cardtable.tables.settings import Timing
from cardtable.wire.outbound.compact import FRESH, Compactor
from cardtable.wire.outbound.replies import Update
from cardtable.wire.outbound.views import Views
from cardtable.wire.values.cursors import Cursor
from cardtable_client._changes import rebuilt
from cardtable_client.gen import service_pb2 as client_pb
from cardtable_client.gen.table_pb2 import Table
from tests.games.matches import ONLOOKER, PLAYERS, PORTAL, Match
from tests.support.compact import rebuilt_json
from tests.wire.changing import any_command

VIEWERS = (*PLAYERS, PORTAL, ONLOOKER, replace(PORTAL, player_id="ann"))


class Reader:
    """Follows one stream in binary, as plain JSON, and as JSON read into protobuf's classes."""

    def __init__(self, caller, with_json=True):
        self.caller, self.with_json = caller, with_json
        self.events = ()
        self.sent = []
        """Each update in binary, with the whole table that it stands for."""
        self.connect()

    def connect(self):
        self.compactor = Compactor()
        self.binary, self.plain, self.parsed = Table(), None, Table()

    def read(self, views, now, reset=False, change=""):
        events, self.events = () if reset else self.events, ()
        update = self.compactor.update(views, self.caller, now, events, reset)
        assert abs(now - update.now) <= FRESH
        whole = Update(Views(views.table, views.cursor), self.caller, update.now, events, reset)
        expected = client_pb.WatchTableResponse.FromString(whole.binary())
        message = client_pb.WatchTableResponse.FromString(update.binary())
        assert message.HasField("table") == (reset or not self.binary.id)
        assert (message.events, message.reset) == (expected.events, expected.reset)
        self.sent.append((update.binary(), expected.table.SerializeToString()))
        self.binary = rebuilt(self.binary, message)
        assert self.binary == expected.table, change
        if self.with_json:
            self.plain = rebuilt_json(self.plain, json.loads(update.json()))
            assert self.plain == json.loads(whole.json())["table"], change
            parsed = json_format.Parse(update.json(), client_pb.WatchTableResponse())
            self.parsed = rebuilt(self.parsed, parsed)
            assert self.parsed == expected.table, change


def step(match, rng):
    chance = rng.random()
    with suppress(Refusal):
        if chance < 0.003:
            match.commit(ending.close(match.table, PORTAL, match.now))
        elif chance < (0.1 if match.table.deal else 0.7):
            match.commit(any_command(match, rng))
        elif match.table.turn:
            match.move(*rng.choice(match.moves()), actor=rng.choice(list(Actor)))
        elif any(match.table.seats[seat].is_open for seat in SEATS):
            match.commit(seating.fill_with_bots(match.table, Bot.STEADY, match.now))
        else:
            match.deal()


def follow(game, rng, readers):
    timing = rng.choice([Timing(auto_deal=500), Timing(turn_timeout=0, interrupt_window=0)])
    match = Match(
        game,
        rng,
        2,
        timing=timing,
        hide_proofs=rng.random() < 0.7,
        labels=(("stake", "5"),),
        join_code="ABCD2345",
    )
    views, seen = None, len(match.events)
    while not match.table.ending:
        match.now += rng.choice([0, 3, -match.now % 1000])
        time = match.now
        step(match, rng)
        events, seen = tuple(match.events[seen:]), len(match.events)
        mark = rng.randbytes(8) if events or not views else views.cursor.mark
        views = Views(
            match.table, Cursor(match.table.version, mark), rng.choice([views] * 9 + [None])
        )
        for reader in readers:
            reader.events += events
            chance = rng.random()
            if chance < 0.02:
                reader.connect()
            if chance < 0.85 or match.table.ending:  # Otherwise it falls behind.
                delay = rng.choice([0, 0, 1, FRESH, FRESH + 1, -time % 1000])
                reader.read(views, time + delay, reset=0.02 < chance < 0.04)
