"""Expert bots in a real replica: they search elsewhere, and strong stands in when they cannot."""

import re

import httpx
import psutil
import pytest

from cardtable.runtime.bot_turns.bot_moves import LONGEST_WAIT
from tests.support.ports import free_port
from tests.support.tables import GAMES, KING, SASAKKI, new_table, of_kind, seconds
from tests.support.waiting import wait_until

EXPERT = {"bot": "BOT_EXPERT"}


class Watched:
    def __init__(self, servers, **settings):
        self._metrics_port = free_port()
        self.replica = servers.replica(servers.redis(), METRICS_PORT=self._metrics_port, **settings)
        self.portal = self.replica.caller()

    def count(self, result):
        page = httpx.get(f"http://127.0.0.1:{self._metrics_port}/metrics", trust_env=False).text
        found = re.search(rf'cardtable_expert_moves_total{{result="{result}"}} (\S+)', page)
        return float(found[1]) if found else 0

    def searchers(self):
        children = psutil.Process(self.replica.pid).children()
        alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
        return [child for child in alive if "spawn_main" in " ".join(child.cmdline())]

    def playing(self, game=KING, timing=None, **fields):
        timing = {"autoDeal": "0s"} | (timing or {})
        return new_table(self.portal, game, [EXPERT] * 4, timing, **fields)

    def close(self, table):
        table.call(None, "CloseTable")


@pytest.fixture(scope="module")
def watched(module_servers):
    return Watched(module_servers)


def test_no_search_process_runs_until_an_expert_sits_down(servers):
    watched = Watched(servers)
    new_table(watched.portal, KING).deal()
    assert watched.searchers() == []

    new_table(watched.portal, KING, ["ann", EXPERT])
    (searcher,) = wait_until(watched.searchers)
    wait_until(lambda: searcher.nice() == 19)

    watched.replica.signal(9)
    wait_until(lambda: not searcher.is_running() or searcher.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize("game", GAMES)
def test_experts_search_and_move(watched, game):
    before = watched.count("searched")
    table = watched.playing(game)
    wait_until(lambda: watched.count("searched") >= before + 3, timeout=120, interval=0.2)
    watched.close(table)
    assert {moved["actor"] for moved in of_kind("moved", table.events())} == {"ACTOR_BOT"}


def test_strong_moves_when_a_search_process_dies_and_a_new_one_takes_over(watched):
    table = watched.playing()
    (first,) = wait_until(watched.searchers)
    first.kill()
    wait_until(lambda: watched.count("worker_died"), interval=0.2)

    searched = watched.count("searched")
    wait_until(lambda: watched.count("searched") > searched, timeout=120, interval=0.2)
    assert first not in watched.searchers()
    watched.close(table)


def test_a_hung_search_delays_no_interrupt_past_its_window(watched):
    table = new_table(
        watched.portal, SASAKKI, ["ann", EXPERT, "cem", "dua"], {"interruptWindow": "3s"}
    )
    (searcher,) = wait_until(watched.searchers)
    searcher.suspend()
    try:
        late = watched.count("late")
        table.deal("5C", "5D 5H 5S", firstSeat=0)
        window = table.play(0, "5C")["table"]["window"]
        table.wait_for(lambda view: view["turnNumber"] > 2)
    finally:
        searcher.resume()
    event = next(e for e in table.events() if e.get("moved", {}).get("seat") == 1)
    assert event["moved"]["move"]["kind"] == "MOVE_KIND_INTERRUPT"
    assert watched.count("late") > late
    # It waited for the search for as long as it could: the offer was due at once.
    assert seconds(event["time"]) > seconds(window["endTime"]) - 1
    watched.close(table)


def test_a_full_pool_leaves_moves_to_strong(watched):
    watched.close(watched.playing())
    (searcher,) = wait_until(watched.searchers)
    searcher.suspend()
    try:
        tables = [watched.playing(timing={"botDelay": "2s"}) for _ in range(40)]
        wait_until(lambda: watched.count("pool_full"), interval=0.2)
        for table in tables:
            table.wait_for(lambda view: "contract" in view.get("king", {}))
            watched.close(table)
    finally:
        searcher.resume()


@pytest.mark.parametrize("game", GAMES)
def test_with_no_search_workers_experts_play_as_strong(servers, game):
    watched = Watched(servers, SEARCH_WORKERS=0)
    table = watched.playing(game, dealCount=1)
    assert table.wait_for(lambda view: "result" in view)["status"] == "TABLE_STATUS_FINISHED"
    assert watched.count("pool_full") > 0
    assert watched.searchers() == []


def test_with_an_ordinary_delay_a_hung_search_makes_no_move_late(watched):
    table = new_table(watched.portal, KING, [EXPERT, "bob", "cem", "dua"], {"botDelay": "0.3s"})
    (searcher,) = wait_until(watched.searchers)
    searcher.suspend()
    try:
        table.deal(firstSeat=0)
        table.wait_for(lambda view: view["toAct"] == 1)
    finally:
        searcher.resume()
    dealt, declared, led = (seconds(event["time"]) for event in table.events()[-3:])
    assert min(declared - dealt, led - declared) < LONGEST_WAIT / 1000
