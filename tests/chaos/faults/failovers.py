"""Faults of Sentinel and Cluster. Each first brings back any node that the last one left dead."""

import asyncio
import contextlib
import random
import time

import redis

from cardtable.store.keys import SHARDS, new_table_id
from tests.chaos.checks.journal import Failover
from tests.chaos.faults.effects import await_sign, growth, require
from tests.support.topologies import SERVICE, Cluster, SentinelSet

REPLICATION_LAG = 2.0
"""How long before a failover a move may have been made, and still be undone by it."""


async def kill_master(stage):
    """A master is killed while its replica lags"""
    crowd, resets = stage.crowd, stage.crowd.resets
    async with failover(stage) as (old, heir):
        old.ask("ACL", "SETUSER", "default", "-psync", "-sync")
        old.ask("CLIENT", "KILL", "TYPE", "replica")
        # Under a commit wait, play stops at the first commits that are not replicated.
        enough = commits(old) + (30 if stage.may_undo else 1)
        await await_sign(lambda: commits(old) >= enough, "of commits that were not replicated")
        await asyncio.sleep(0.3)
        require(heir.replication()["master_link_status"] == "down", "that the replica lagged")
        old.kill()
        await promoted(heir)
    require(crowd.resets > resets or not stage.may_undo, "that anything was undone")


async def pause_master(stage):
    """A master hangs, is replaced, and wakes up"""
    async with failover(stage) as (old, heir):
        old.pause()
        try:
            await promoted(heir)
        finally:
            old.resume()


async def switch_master(stage):
    """A master is replaced on request"""
    # A cluster holds writes back until the replica has them all. Sentinel does not.
    in_cluster = isinstance(stage.redis, Cluster)
    async with failover(stage, orderly=in_cluster) as (_, heir):

        def accepted():
            with contextlib.suppress(redis.ResponseError):
                if in_cluster:
                    return heir.ask("CLUSTER", "FAILOVER")
                return random.choice(stage.redis.sentinels).ask("SENTINEL", "FAILOVER", SERVICE)

        await await_sign(accepted, "that the request was accepted")
        await promoted(heir)


async def migrate_slot(stage):
    """A slot is migrated, a few keys at a time"""
    await restore_nodes(stage)
    cluster = stage.redis
    # Each master keeps some shards, so that a failover always has tables to harm.
    owners = {shard: cluster.master(new_table_id(shard)) for shard in SHARDS}
    fullest = max(cluster.masters(), key=list(owners.values()).count)

    def table_there():
        matches = stage.crowd.in_play
        return next((m.table_id for m in matches if cluster.master(m.table_id) is fullest), None)

    table_id = await await_sign(table_there, "of a table on the fullest master")

    def migrate():
        moved = 0
        with cluster.migrating(table_id) as move:
            deadline = time.monotonic() + stage.plan.some_time(0.5, 3)
            while time.monotonic() < deadline:
                moved += move(1)
                time.sleep(0.05)
        return moved

    require(await asyncio.to_thread(migrate), "of a key that moved")
    # The node that is asked may be a Redis replica, which hears of it by gossip.
    await await_sign(lambda: cluster.master(table_id) is not fullest, "that the slot moved")


@contextlib.asynccontextmanager
async def failover(stage, *, orderly=False):
    """Gives the busiest master and its replica, for a block in which they change places."""
    await restore_nodes(stage)
    crowd = stage.crowd
    await await_sign(lambda: crowd.in_play, "of play")
    busiest = [stage.redis.master(match.table_id) for match in crowd.in_play]
    old = max(busiest, key=busiest.count)
    (heir,) = stage.redis.replicas_of(old)
    shards = shards_at(stage, old)
    start, before = time.time() - REPLICATION_LAG, commits(heir)
    moves = growth(crowd.moves)
    yield old, heir

    if not stage.may_undo and not old.is_running():
        await asyncio.to_thread(old.start)  # Nothing is acknowledged until there is a replica.
    await await_sign(lambda: commits(heir) > before and moves(), "of a commit on the new master")
    if not stage.may_undo or orderly:
        return
    await crowd.play_resumes(recall=True)
    if old.is_running():
        await asyncio.to_thread(stage.redis.wait_settled)
    crowd.recall(start)
    await crowd.play_resumes(recall=True)
    stage.failovers.append(Failover(start, time.time(), shards))


def shards_at(stage, master):
    return {shard for shard in SHARDS if stage.redis.master(new_table_id(shard)) is master}


async def promoted(heir):
    await await_sign(lambda: heir.replication()["role"] == "master", "of a new master")


async def restore_nodes(stage):
    for node in stage.redis.nodes:
        if not node.is_running():
            await asyncio.to_thread(node.start)
    await asyncio.to_thread(stage.redis.wait_settled)
    if isinstance(stage.redis, SentinelSet):
        await await_sign(stage.redis.sentinels_know_the_roles, "that the sentinels know the roles")
    await stage.crowd.play_resumes()
    await stage.crowd.rush()


def commits(node):
    """Only the commit script calls this, and a replica is not sent the call."""
    stats = node.client.info("commandstats")
    return stats.get("cmdstat_pubsub|shardnumsub", {}).get("calls", 0)
