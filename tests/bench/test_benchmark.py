"""The benchmark's own parts. No duration is asserted."""

import asyncio
import json
import shutil
import socket

from click.testing import CliRunner

from bench.comparison import bytes_a_move
from bench.load.tables import CardtableLoad
from bench.paths import COMPACT, PATHS
from bench.report.__main__ import MARKED, main
from bench.report.tables import LABELS, MAKERS
from bench.report.targets import targets
from bench.rig.relay import counting
from bench.rig.servers import ROOT, Replica, Stack
from tests.support.replica import api_key
from tests.support.waiting import PATIENCE


async def test_its_players_follow_compact_updates_from_deal_to_deal(replicas):
    # Bytes are counted without looking at any process.
    replica = Replica(None, replicas[0].http_port, replicas[0].grpc_port, 0)
    stack = Stack([replica], None, 0, api_key())
    async with asyncio.timeout(4 * PATIENCE):
        whole, compact = [
            await bytes_a_move(CardtableLoad(stack, path, in_order=True), deals=2)
            for path in ("websocket", COMPACT)
        ]
    assert 50 < compact < whole / 2


def test_the_relay_counts_the_replies_alone():
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        counting(listener.getsockname()[1]) as relay,
        socket.create_connection(("127.0.0.1", relay.port)) as client,
        listener.accept()[0] as server,
    ):
        client.sendall(b"question")
        assert server.recv(8, socket.MSG_WAITALL) == b"question"
        server.sendall(b"reply")
        assert client.recv(5, socket.MSG_WAITALL) == b"reply"
        assert relay.reply_bytes == 5


def test_a_target_is_met_or_missed_only_if_it_was_measured():
    figures = {
        "bytes_per_move": {COMPACT: 161},
        "distant_redis_moves_a_second_to_loopback": {"median": 0.9},
        "steady_routed_to_compact": None,
    }
    met = {name: found["met"] for name, found in targets(figures).items()}
    assert met == {"bytes_per_move.websocket_compact": False, "distant_redis": True}


def test_the_page_has_a_place_for_every_table_and_takes_only_what_was_measured(tmp_path):
    page = shutil.copy(ROOT / "docs" / "performance.md", tmp_path / "performance.md")

    def places():
        return {place[2]: place[0] for place in MARKED.finditer(page.read_text("utf-8"))}

    def report(**figures):
        (tmp_path / "bench.json").write_text(json.dumps(figures))
        return CliRunner().invoke(main, [str(tmp_path / "bench.json"), f"--docs={tmp_path}"])

    before = places()
    assert (before.keys(), LABELS.keys()) == (MAKERS.keys(), set(PATHS))
    assert "from a trial" in report(tables=8, bytes_per_move={"rest": 1}).output
    assert report(tables=200, bytes_per_move={"rest": 123_456}).exit_code == 0
    assert [name for name, text in places().items() if text != before[name]] == ["bytes"]
    assert "| REST call and four SSE streams | 123,456 |" in places()["bytes"]
