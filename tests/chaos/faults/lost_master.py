"""A Cluster whose masters have no replicas, so that nothing takes over from one that dies."""

import asyncio
import time
import uuid
from functools import partial

from cardtable.store.keys import SHARDS, shard_of
from tests.chaos.faults.effects import await_sign, growth, require
from tests.chaos.faults.failovers import restore_nodes, shards_at
from tests.chaos.faults.hostile_player import Player
from tests.chaos.play.crowd import PATIENCE
from tests.chaos.transports.http_client import Failure
from tests.support.topologies import Cluster

BareCluster = partial(Cluster, replicas=0, options=["--cluster-require-full-coverage", "no"])
NEWCOMERS = 12


async def lose_master(stage):
    """A master with no replica is killed, and comes back later (the stall is that of its tables)"""
    await restore_nodes(stage)
    crowd = stage.crowd
    # In turn, beginning with the master of the first shard, whose clock the replicas go by.
    victim = stage.redis.nodes[stage.times_done % len(stage.redis.nodes)]
    spared = set(SHARDS) - shards_at(stage, victim)
    refused = growth(crowd.refusals, "STORE_UNAVAILABLE")

    def is_played_there():
        return any(shard_of(match.table_id) not in spared for match in crowd.in_play)

    await await_sign(is_played_there, "of a table on that master")
    victim.kill()
    await await_sign(refused, "of STORE_UNAVAILABLE")
    for replica in stage.replicas:
        await _until_noticed(stage, replica, len(spared))
        if not await asyncio.to_thread(replica.is_ready):
            crowd.spoil("a replica is unready, though most shards answer")
    await crowd.play_resumes(shards=spared)
    await asyncio.gather(*(_newcomer(stage, number) for number in range(NEWCOMERS)))
    await asyncio.to_thread(victim.start)
    await restore_nodes(stage)


async def _until_noticed(stage, replica, count):
    deadline = time.monotonic() + PATIENCE
    while await stage.metric(replica, "cardtable_shards_up") != count:
        require(time.monotonic() < deadline, "that a replica noticed")
        await asyncio.sleep(0.2)


async def _newcomer(stage, number):
    player = await Player.new(stage)
    pool = {"pool": uuid.uuid4().hex} if number % 2 else {}
    # A CreateTable with a requestId is bound to one shard, where a repeat can find the first.
    for path, request in (("tables", {"requestId": ""}), ("quick-join", pool)):
        reply = await player.insist(path, {"game": "GAME_KING"} | request)
        if isinstance(reply, Failure):
            stage.crowd.spoil(f"a newcomer's {path} got {reply.reason} while one master was dead")
