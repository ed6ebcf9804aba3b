"""Faults of the network, for a plan whose servers each have a host."""

import asyncio
import contextlib

from tests.chaos.faults.effects import await_sign, growth, require
from tests.chaos.faults.failovers import commits, failover, promoted, restore_nodes
from tests.chaos.faults.replicas import make_busy
from tests.chaos.play.tables import BOTS


async def cut_replica_from_redis(stage):
    """A replica is cut off from Redis, while its clients still reach it"""
    await restore_nodes(stage)
    replica = await make_busy(stage, stage.next_replica())
    refused = growth(stage.crowd.refusals, "STORE_UNAVAILABLE")
    async with _dropping(stage, stage.servers.cut, [replica.host], _redis_hosts(stage)):
        await await_sign(refused, "of STORE_UNAVAILABLE")
        await _until_balancer_shuns(stage, replica)
        await asyncio.sleep(stage.plan.some_time(0, 2))


async def cut_off_replica(stage):
    """A replica is cut off from everything"""
    await restore_nodes(stage)
    replica, network = await make_busy(stage, stage.next_replica()), stage.servers
    others = [host for host in (network.own_host, *network.hosts) if host != replica.host]
    async with _dropping(stage, network.cut, [replica.host], others):
        await _until_balancer_shuns(stage, replica)
        await asyncio.sleep(stage.plan.some_time(0, 2))


async def split_brain(stage):
    """A master and one replica are cut off from the other servers, and clients reach both sides"""
    network, crowd, resets = stage.servers, stage.crowd, stage.crowd.resets
    async with failover(stage) as (old, heir):
        replica = await make_busy(stage, stage.next_replica())
        witness = await _bots_at(stage, replica, old)
        minority = [old.host, replica.host]
        majority = [host for host in network.hosts if host not in minority]
        async with _dropping(stage, network.cut, minority, majority):
            before = commits(heir)
            await promoted(heir)
            # Under a commit wait the new master has no replica, and soon stops committing.
            await await_sign(lambda: commits(heir) > before, "of a commit on the new master")
            await asyncio.sleep(stage.plan.some_time(0, 2))
    await crowd.close_table(witness)
    require(crowd.resets > resets or not stage.may_undo, "that anything was undone")


async def lose_packets(stage):
    """One packet in fifty is lost"""
    await restore_nodes(stage)
    # Sentinel and Cluster give up on a master so soon that lost packets could start a failover.
    replicas = [replica.host for replica in stage.replicas]
    async with _dropping(stage, stage.servers.lose, replicas, 2):
        await asyncio.sleep(stage.plan.some_time(2, 5))


async def _bots_at(stage, replica, master):
    """A table that goes on with only these two servers, as few tables of the crowd can."""
    crowd, timing = stage.crowd, {"botDelay": "0.1s"}
    request = {"game": "GAME_KING", "seats": [BOTS[1]] * 4, "timing": timing}
    while stage.redis.master((match := await crowd.create(request)).table_id) is not master:
        await crowd.close_table(match)
    watcher = match.add(route=match.route_to(replica))
    await await_sign(lambda: watcher.is_connected, "of a stream")
    # The replica that deals is the one that moves for the bots.
    await crowd.call(f"/v1/tables/{match.table_id}/deal", {"requestId": "deal"}, at=replica)
    return match


@contextlib.asynccontextmanager
async def _dropping(stage, start, *arguments):
    await asyncio.to_thread(start, *arguments)
    yield
    require(await asyncio.to_thread(stage.servers.heal), "of a dropped packet")


async def _until_balancer_shuns(stage, replica):
    at = stage.replicas.index(replica)
    await await_sign(
        lambda: stage.balancer.servers()[at]["status"].startswith("DOWN"), "that HAProxy noticed"
    )


def _redis_hosts(stage):
    return [node.host for node in (*stage.redis.nodes, *getattr(stage.redis, "sentinels", ()))]
