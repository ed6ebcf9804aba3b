"""The libraries ask for compact updates, and hand their users whole tables."""

import json
import shutil
from pathlib import Path
from random import Random

import pytest

from cardtable_client import Game, Portal
from cardtable_client._changes import rebuilt
from cardtable_client.gen.session_pb2 import SessionUpdate
from cardtable_client.gen.table_pb2 import Table
from tests.clients.kit import Kit, create, run
from tests.games.matches import GAMES
from tests.support.replica import api_key
from tests.upgrades import release
from tests.wire.compact_streams import VIEWERS, Reader, follow


@pytest.fixture(scope="module")
def released(module_servers):
    return release.replica(module_servers, module_servers.redis())


def timeless(table):
    copy = Table()
    copy.CopyFrom(table)
    copy.ClearField("server_time")
    return copy


def follow_a_deal(kit, servers, game):
    """Each table that Ann's session yields is GetTable's. Returns the share of its bytes sent."""
    proxy, whole_bytes = servers.proxy(kit.port(kit.home)), 0
    with Portal(f"http://{kit.home.grpc_address}", api_key()) as portal:
        table = create(portal, game, timing={"turn_timeout": 600}, deal_count=2)
        people = [portal.act_as(seat.player_id) for seat in table.seats]
        session, _ = kit.follow(kit.player(kit.token("ann"), proxy), table)
        next(session)
        table = portal.deal(table).table
        while True:
            shown = next(session).table
            assert timeless(shown) == timeless(people[0].get_table(table))
            whole_bytes += shown.ByteSize()
            shown.Clear()  # A program may do as it likes with what it is given.
            if table.deal_results:
                return proxy.reply_bytes / whole_bytes
            mover = people[table.to_act]
            view = mover.get_table(table)
            table = mover.move(view, view.you.legal_moves[-1]).table


@pytest.mark.parametrize("game", [Game.GAME_KING, Game.GAME_SASAKKI])
def test_a_session_yields_whole_tables_for_a_fraction_of_their_bytes(kit, servers, game):
    assert follow_a_deal(kit, servers, game) < 0.7


def test_a_released_server_sends_them_whole(library, servers, released):
    kit = Kit(*library, released)
    try:
        assert follow_a_deal(kit, servers, Game.GAME_KING) > 1
    finally:
        kit.close()


def test_typescript_rebuilds_every_viewers_table(node_project, tmp_path):
    sent = []
    for number, games in enumerate(GAMES.values()):
        for game in games[0], games[-1]:
            readers = [Reader(viewer, with_json=False) for viewer in VIEWERS]
            follow(game, Random(number), readers)
            sent += [[part.hex() for part in pair] for reader in readers for pair in reader.sent]
    (tmp_path / "sent.json").write_text(json.dumps(sent))
    script = shutil.copy(Path(__file__).with_name("rebuild.mjs"), node_project)
    assert int(run("node", script, tmp_path / "sent.json")) > 500


def test_a_newer_servers_paths_clear_nothing():
    held = Table(id="t1", seats=[{"card_count": 3}], you={"hand": ["QS"]})
    paths = ["hearts.trick", "you.mood", "seats.0.avatar", "teams.1.score", "mood"]
    assert rebuilt(held, SessionUpdate(changes={}, cleared=paths)) == held
