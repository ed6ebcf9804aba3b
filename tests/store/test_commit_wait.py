"""--commit-wait: nobody learns of a move before it is safe."""

import asyncio

import pytest

from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.connection.pipeline import CommitWait
from cardtable.store.keys import SHARDS, table_keys
from tests.store.stores import change, connected, creation
from tests.support.errors import refused
from tests.support.tables import new_table
from tests.support.topologies import Cluster, SentinelSet, Single, embedded_server
from tests.support.waiting import at_once, wait_until


def test_nothing_is_acknowledged_or_shown_until_a_redis_replica_has_it(servers):
    redis = SentinelSet(servers, patience=60_000)
    master, standby = redis.nodes
    first, second = servers.replicas(redis, COMMIT_WAIT="replica")
    table = new_table(first.caller())
    before = table.view()["version"]
    log = table_keys(table.id).log
    assert standby.client.llen(log) == before

    def refusal(action):
        def attempt():
            with refused("STORE_UNAVAILABLE"):
                action()

        return attempt

    with table.watch(0) as near, table.at(second).watch(1) as far:
        standby.pause()
        refusal(lambda: table.deal(requestId="r"))()
        assert master.client.llen(log) > before
        elsewhere = table.at(second)
        at_once(
            refusal(action)
            for action in (
                table.view,
                elsewhere.events,
                lambda: elsewhere.deal(requestId="r"),
                elsewhere.deal,  # WRONG_PHASE would give the deal away.
                lambda: elsewhere.portal.call("ListTables"),
            )
        )
        for watch in (near, far):
            with pytest.raises(TimeoutError):
                watch.next(timeout=0.01)

        standby.resume()
        wait_until(lambda: standby.client.llen(log) > before)
        dealt = table.deal(requestId="r")["events"]
        assert len(dealt) == 1
        for watch in (near, far):
            watch.until_version(before + 1)
            assert watch.events == dealt


async def test_in_a_cluster_each_shard_waits_for_its_own_masters_replica(servers):
    redis = Cluster(servers, patience=60_000)
    async with connected(redis.url, CommitWait.REPLICA) as store:
        firsts = await asyncio.gather(*(store.made(creation(shard)) for shard in SHARDS))
        lonely = redis.master(firsts[0].table_id)
        expected = [redis.master(first.table_id) is lonely for first in firsts]
        redis.replicas_of(lonely)[0].pause()
        commits = [store.tables.commit(change(first)) for first in firsts]
        results = await asyncio.gather(*commits, return_exceptions=True)
    assert [isinstance(result, StoreUnavailable) for result in results] == expected
    assert results.count(None) == expected.count(False) > 0


async def test_nothing_is_acknowledged_or_shown_until_the_file_is_synced(servers):
    redis = Single(servers, options=["--appendfsync", "always"], program=embedded_server())
    url, config = redis.url, redis.master().client.config_set
    async with connected(url, CommitWait.AOF) as store, connected(url, CommitWait.AOF) as other:
        assert await store.client.examine() == ([], [])
        first = await store.made(creation())
        async with other.listening(first.table_id) as next_ring:
            config("appendfsync", "no")
            second = change(first)
            with pytest.raises(StoreUnavailable):
                await store.tables.commit(second)
            assert await next_ring() == (first.table_id, None)
        with pytest.raises(StoreUnavailable):
            await other.tables.read(first.table_id)
        config("appendfsync", "always")
        assert (await other.tables.commit(second)).receipt == second.receipt
