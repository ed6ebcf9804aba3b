"""What happens when a replica stalls, stops or is killed."""

import statistics
import time
from functools import partial

import pytest

from cardtable.runtime.jobs.timers import SWEEP_INTERVAL
from cardtable.runtime.jobs.uptime import LONGEST_GAP
from tests.support.caller import PROTOCOLS
from tests.support.errors import refused
from tests.support.positions import KING_HANDS, LONG, hold, king_lead, sasakki_lead
from tests.support.tables import KING, SASAKKI, STEADY, kinds, new_table, of_kind, seconds
from tests.support.waiting import at_once, wait_until


@pytest.fixture(scope="module")
def redis(module_servers):
    return module_servers.redis()


@pytest.fixture(scope="module")
def survivor(module_servers, redis):
    return module_servers.replica(redis)


@pytest.fixture
def victim(servers, redis, survivor):
    return servers.replica(redis)


def test_an_absent_person_and_three_bots_finish_both_games_after_a_kill(victim, survivor):
    timing = {"turnTimeout": "0.5s", "autoDeal": "0s", "interruptWindow": "0.002s"}
    seats = ["ann", STEADY, STEADY, {"bot": "BOT_RANDOM"}]
    tables = [new_table(victim.caller(), game, seats, timing) for game in (KING, SASAKKI)]
    victim.kill()
    for table in tables:
        # Nobody calls or watches: the survivor must find the tables by itself.
        portal = survivor.caller()

        def finished(table=table, portal=portal):
            listed = portal.call("ListTables", status="TABLE_STATUS_FINISHED")["tables"]
            return next((view for view in listed if view["id"] == table.id), None)

        view = wait_until(finished, timeout=120, interval=0.1)
        assert len(view["dealResults"]) == view["dealCount"]
        assert sum(view["result"]["scores"]) == 0
        moves = of_kind("moved", table.at(survivor).events())
        actors = [move["actor"] for move in moves if move["seat"] == 0]
        assert actors == ["ACTOR_CLOCK"] * 2 + ["ACTOR_BOT"] * (len(actors) - 2)
        assert view["seats"][0]["botMoveCount"] == len(actors)


def test_each_timer_of_a_killed_replica_fires_once_and_on_time(victim, survivor):
    portal = victim.caller()
    clock = new_table(portal, timing={"turnTimeout": "1.5s"})
    bot = new_table(portal, seats=[STEADY, "bob", "cem", "dua"], timing={"botDelay": "1.5s"})
    for table in (clock, bot):
        table.deal(*KING_HANDS)
    deal = new_table(portal, timing={"autoDeal": "1.5s"})
    fill = new_table(portal, seats=["ann", "bob", "cem"], timing={"botFill": "1.5s"})
    victim.kill()

    lateness = []
    for table, version, expected in [
        (clock, 6, "moved"),
        (bot, 6, "moved"),
        (deal, 5, "dealt"),
        (fill, 4, "playerJoined"),
    ]:
        table.at(survivor).wait_for(lambda view, version=version: view["version"] > version)
        cause, effect = table.at(survivor).events()[version - 1 : version + 1]
        assert kinds([effect]) == [expected]
        lateness.append(seconds(effect["time"]) - seconds(cause["time"]) - 1.5)
    assert min(lateness) > -0.002
    assert statistics.median(lateness) < 2
    assert [table.at(survivor).view()["version"] for table in (deal, fill)] == [6, 5]


def test_a_killed_replica_loses_no_move_and_its_held_move_is_not_made(victim, survivor):
    table = sasakki_lead(victim.caller(), timing={"interruptWindow": LONG})
    made = table.play(0, "8C", requestId="r")
    held = hold(table, 1, "Play", cards=["KC", "KD", "KH"])
    victim.kill()
    assert held.exception()
    table = table.at(survivor)
    again = table.play(0, "8C", requestId="r")
    assert (again["events"], again["table"]["cursor"]) == (made["events"], made["table"]["cursor"])


def test_a_stopping_replica_sends_its_callers_elsewhere(victim, survivor):
    tables = [
        sasakki_lead(victim.caller(protocol), timing={"interruptWindow": LONG})
        for protocol in PROTOCOLS
    ]
    with tables[0].watch() as rest, tables[1].watch() as grpc:
        for table in tables:
            table.play(0, "8C")
        held = [hold(table, 1, "Pass") for table in tables]
        assert victim.stop() == 0
        for table, watch, future in zip(tables, (rest, grpc), held, strict=True):
            with refused("SHUTTING_DOWN"):
                watch.until_end()
            outcome = future.result()
            assert (
                outcome == "SHUTTING_DOWN" or outcome["events"] == table.at(survivor).events()[7:]
            )
            with table.at(survivor).watch(cursor=watch.table["cursor"]) as resumed:
                assert watch.events + resumed.events == table.at(survivor).events()[6:]
    assert "Traceback" not in victim.logs()


def test_a_watch_that_falls_behind_gets_fewer_and_larger_messages(victim, survivor):
    table = king_lead(survivor.caller())
    callers = [victim.caller(protocol) for protocol in PROTOCOLS]
    rest, grpc = at_once(partial(caller.watch, table.id) for caller in callers)
    with rest, grpc:
        victim.pause()
        view = table.play_deal()
        victim.resume()
        for watch in (rest, grpc):
            watch.until_version(view["version"])
            assert watch.events == table.events()[7:]
            assert len(watch.messages) < 10


def test_an_outage_longer_than_a_turn_times_nobody_out(servers):
    # One service loses its Redis, and the other its only replica.
    stores = [servers.redis(), servers.redis()]
    replicas = [servers.replica(redis, wait=False) for redis in stores]
    tables = [
        new_table(one.wait_ready().caller(), timing={"turnTimeout": "2s"}) for one in replicas
    ]
    deadlines = []
    for table, failure in zip(tables, [stores[0].kill, replicas[1].pause], strict=True):
        dealt = table.deal(*KING_HANDS)["table"]
        failure()
        deadlines.append(seconds(dealt["deadline"]))
    # A break shorter than this is not taken for an outage.
    long_enough = time.time() + LONGEST_GAP / 1000 + SWEEP_INTERVAL
    wait_until(lambda: time.time() > max(*deadlines, long_enough), "both turns to run out")
    stores[0].start()
    replicas[1].resume()
    for table, replica in zip(tables, replicas, strict=True):
        replica.wait_ready()
        table.wait_for(lambda view: view["version"] > dealt["version"])
        event = table.events()[dealt["version"]]
        assert kinds([event]) == ["clockRestarted"]
        assert event["clockRestarted"]["seat"] == 0
        full_turn = seconds(event["clockRestarted"]["deadline"]) - seconds(event["time"])
        assert full_turn == pytest.approx(2, abs=0.002)
