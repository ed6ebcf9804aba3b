"""The table that a reader rebuilds from compact updates is the one that it would have been sent."""

import json
from random import Random

import pytest

from cardtable.tables.people import seating
from cardtable.wire.encoding.pieces import BINARY
from cardtable.wire.outbound.compact import Compactor
from cardtable.wire.outbound.replies import Update
from cardtable.wire.outbound.views import Views
from cardtable.wire.values.cursors import Cursor
from tests.games.matches import GAMES, ONLOOKER, PLAYERS, PORTAL, Match
from tests.wire.changing import changed_tables
from tests.wire.compact_streams import VIEWERS, Reader, follow

each_game = pytest.mark.parametrize("games", GAMES.values(), ids=GAMES)


@each_game
@pytest.mark.parametrize("random_seed", range(3))
def test_every_viewer_rebuilds_the_table_through_delays_resumes_and_resets(games, random_seed):
    rng = Random(random_seed)
    follow(games[-random_seed], rng, [Reader(viewer) for viewer in VIEWERS])


@pytest.mark.slow
@each_game
def test_under_every_set_of_house_rules(games):
    rng = Random(3)
    for game in games:
        follow(game, rng, [Reader(rng.choice(VIEWERS), with_json=False)])


@each_game
def test_a_change_to_any_field_of_the_state_reaches_the_reader(games):
    readers = [Reader(PLAYERS[0]), Reader(VIEWERS[-1])]
    views = None
    for path, table, changed in changed_tables(games):
        for each in (table, changed):
            views = Views(each, Cursor(each.version, bytes(8)), views)
            for reader in readers:
                reader.read(views, 1_800_000_000_001, change=path)


def test_a_renewal_that_changes_the_viewer_takes_the_hand_and_the_code_away():
    match = Match(GAMES["king"][0], Random(0), join_code="ABCD2345")
    match.commit(seating.leave(match.table, PLAYERS[1], match.now))
    views, reader = Views(match.table, Cursor(1, bytes(8))), Reader(PLAYERS[0])
    reader.read(views, match.now)
    assert (reader.binary.join_code, reader.binary.HasField("you")) == ("ABCD2345", True)
    reader.caller = ONLOOKER
    reader.read(views, match.now)
    assert (reader.binary.join_code, reader.binary.HasField("you")) == ("", False)


def test_a_whole_update_names_no_compact_field():
    match = Match(GAMES["king"][0], Random(0))
    update = Update(Views(match.table, Cursor(1, bytes(8))), PORTAL, match.now, (), False)
    assert json.loads(update.json()).keys() == {"table", "events", "reset"}


def test_a_move_in_king_costs_a_player_at_most_160_bytes():
    match = Match(GAMES["king"][0], Random(0), 20)
    compactors = [Compactor() for _ in PLAYERS]
    views, sizes, moves = None, [], 0
    while not match.table.ending:
        mover, time = match.table.to_act, match.now
        moves += mover is not None
        match.move(*match.rng.choice(match.moves())) if match.table.turn else match.deal()
        views = Views(match.table, Cursor(match.table.version, match.rng.randbytes(8)), views)
        for seat, compactor in enumerate(compactors):
            update = compactor.update(views, PLAYERS[seat], time, match.latest, False)
            sizes.append(len(update.in_session(BINARY, ["sixteen-letters."] * (seat == mover))))
    framed = sum(size + (2 if size < 126 else 4) for size in sizes[len(PLAYERS) :])
    assert framed / len(PLAYERS) / moves <= 160
