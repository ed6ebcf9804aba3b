"""`cardtable reseed`."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cardtable.records.faults import Fault
from cardtable.records.record import read_record, write_record
from cardtable.records.replay import verify
from cardtable.store.keys import FORMAT_KEYS
from tests.support.replica import DEFAULT_SETTINGS, environment
from tests.support.tables import SASAKKI, STEADY, kinds, new_table, of_kind
from tests.support.waiting import PATIENCE


def run_reseed(redis, *, check=True):
    env = environment(**DEFAULT_SETTINGS, REDIS_URL=redis.url)
    command = [sys.executable, "-m", "cardtable", "reseed"]
    return subprocess.run(
        command, env=env, capture_output=True, text=True, check=check, timeout=2 * PATIENCE
    )


def verified(table, events=None):
    return verify(read_record(write_record(table.view(), events or table.events())))


@pytest.fixture(scope="module")
def redis(module_servers):
    return module_servers.redis()


@pytest.fixture(scope="module")
def replica(module_servers, redis):
    return module_servers.replica(redis)


@pytest.fixture
def portal(replica, redis):
    redis.client.flushall()
    return replica.caller()


def test_watchers_learn_the_commitment_that_the_next_deal_keeps(portal, redis):
    waiting, ready = new_table(portal, seats=["ann"]), new_table(portal, dealCount=1)
    playing, last_deal = new_table(portal), new_table(portal, dealCount=1)
    ended = new_table(portal)
    ended.call(None, "CloseTable")
    playing.deal()
    last_deal.deal()
    reseeded, spared = [waiting, ready, playing], [last_deal, ended]
    before = {table.id: table.view(0) for table in reseeded + spared}

    with ready.watch() as watch:
        result = run_reseed(redis)
        update = watch.next()
    assert sorted(result.stdout.split()) == sorted([playing.id, last_deal.id])
    assert "3 with a new shuffle seed, 2 in the middle of a deal" in result.stderr
    commitment = update["table"]["nextCommitment"]
    assert of_kind("reseeded", update["events"]) == [{"nextCommitment": commitment}]
    assert not update["reset"]
    for table in reseeded:
        old, new = before[table.id], table.view(0)
        changed = {name for name in old if old[name] != new[name]}
        assert changed == {"nextCommitment", "version", "cursor", "serverTime"}
    assert all(table.view()["cursor"] == before[table.id]["cursor"] for table in spared)

    assert ready.deal()["table"]["commitment"] == commitment
    assert len(verified(ready)) == len(verified(playing)) == 1
    events = ready.events()
    of_kind("reseeded", events)[0]["nextCommitment"] = before[ready.id]["nextCommitment"]
    with pytest.raises(Fault, match="not the one that event 6 announced"):
        verified(ready, events)


def test_two_runs_during_play_leave_records_that_verify(portal, redis):
    timing = {"botDelay": "0.01s", "autoDeal": "0s"}
    tables = [new_table(portal, SASAKKI, [STEADY] * 4, timing, dealCount=50) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(run_reseed, [redis] * 2))
    for table in tables:
        deal = table.view()["dealNumber"]
        table.wait_for(lambda view, deal=deal: view["dealNumber"] > deal)
        table.call(None, "CloseTable")
        assert kinds(table.events()).count("reseeded") == 2
        assert all(checked.has_proof for checked in verified(table))


def test_before_a_migration_there_is_no_event_that_an_old_replica_would_not_know(portal, redis):
    for key in FORMAT_KEYS:
        redis.client.hset(key, mapping={"writable": 1, "migrated": 1})
    table = new_table(portal)
    old = table.view()
    assert "cardtable migrate" in run_reseed(redis).stderr
    new = table.view()
    assert new["cursor"] == old["cursor"]
    assert old["nextCommitment"] != new["nextCommitment"] == table.deal()["table"]["commitment"]


def test_a_redis_that_is_down_is_an_error(servers, redis):
    proxy = servers.proxy(redis)
    proxy.cut()
    result = run_reseed(proxy, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "Run this again" in result.stderr
