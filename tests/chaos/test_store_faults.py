"""Moments in a failover or a migration that the suite would seldom hit by chance."""

import asyncio
import contextlib

import pytest
from msgspec.structs import replace
from redis import ResponseError

from cardtable.store.connection.pipeline import CommitWait
from cardtable.store.connection.urls import Address
from cardtable.store.index import list_name, position
from cardtable.store.keys import FORMAT_KEYS, SHARD_KEYS, new_table_id
from tests.chaos.play.crowd import until
from tests.store.stores import change, connected, creation
from tests.support.topologies import OPEN, SERVICE, Cluster, SentinelSet

CALM = 60_000


@pytest.fixture(scope="module")
def cluster(module_servers):
    cluster = Cluster(module_servers, patience=CALM)
    # A replica writes these before its first commit. A migrating slot refuses a key that it lacks.
    for shard, key in enumerate(FORMAT_KEYS):
        cluster.master(new_table_id(shard)).client.hset(key, "writable", 0)
    return cluster


async def test_a_migrating_slot_does_not_fail_the_commit_wait(cluster):
    async with connected(cluster.url, CommitWait.REPLICA) as store:
        staying, moving = [await store.made(creation(shard)) for shard in (0, 1)]
        assert cluster.master(staying.table_id) is cluster.master(moving.table_id)
        with cluster.migrating(moving.table_id):
            await asyncio.gather(store.made(change(staying)), store.made(change(moving)))


async def test_the_only_table_of_a_migrating_slot_is_committed_whole(cluster):
    first = creation(shard=2, claim=b"c" * 16)
    kept, old, new = (list_name(name) + position(1, first.table_id) for name in "abc")
    first = replace(first, extras=first.extras._replace(entries=[kept, old]))
    async with connected(cluster.url) as store:
        await store.made(first)
        with cluster.migrating(first.table_id):
            await store.made(change(first, entries=[new, kept]))
    entries = cluster.master(first.table_id).client.zrange(SHARD_KEYS[2].lists, 0, -1)
    assert set(entries) == {kept, new}


async def test_a_sentinel_is_followed_before_it_has_finished_a_failover(servers):
    redis = SentinelSet(servers, replicas=2, patience=CALM)
    old, *others = redis.nodes
    leader = redis.sentinels[0]
    # The failover cannot finish, since neither replica will let the other copy it.
    for node in others:
        node.ask("ACL", "SETUSER", "default", "-psync", "-sync")

    def failing_over():
        with contextlib.suppress(ResponseError):
            return leader.ask("SENTINEL", "FAILOVER", SERVICE)

    def named_port():
        return int(leader.ask("SENTINEL", "GET-MASTER-ADDR-BY-NAME", SERVICE)[1])

    def store_connections():
        return [line for line in old.client.client_list() if line["name"] == "store"]

    url = OPEN.url("+sentinel", [leader], f"/{SERVICE}", client_name="store")
    async with connected(url) as store:
        await store.made(creation())
        assert store_connections()
        await until(failing_over, "a failover to begin")
        await until(lambda: named_port() != old.port, "a promotion")
        await store.client.nodes.locate()
        assert set(store.client.nodes.addresses) == {Address("127.0.0.1", named_port())}
        await until(lambda: not store_connections(), "the old master's connection to close", 10)
