"""Faults of a single Redis, and of the way to it."""

import asyncio
import contextlib
import random

import redis

from cardtable.store.connection import lua
from cardtable.store.keys import SHARD_KEYS, table_keys
from tests.chaos.faults.effects import await_sign, growth, require
from tests.chaos.play.tables import PLAYERS
from tests.chaos.transports.http_client import Failure

# With a new revision, or a replica that has the table cached would write over the damage unseen.
SWAP_STATE = """
local old = redis.call('HMGET', KEYS[1], 'revision', 'state')
local state = old[2]:sub(1, 39) .. string.char(255 - old[2]:byte(40)) .. old[2]:sub(41)
redis.call('HSET', KEYS[1], 'revision', 'damaged!', 'state', state)
return old
"""


async def kill_redis(stage):
    """Redis is killed, and restarted on its append-only file"""
    node = stage.redis.master()
    require(node.client.config_get("appendfsync") == {"appendfsync": "always"}, "of fsync always")
    refused = growth(stage.crowd.refusals, "STORE_UNAVAILABLE")
    node.kill()
    await await_sign(refused, "of STORE_UNAVAILABLE")
    await asyncio.sleep(stage.plan.some_time(0, 2))
    await asyncio.to_thread(node.start)


async def flush_scripts(stage):
    """Redis's scripts are flushed"""
    nodes = stage.redis.masters()
    before = errors(nodes, "NOSCRIPT")
    for node in nodes:
        node.client.script_flush()
    await await_sign(lambda: errors(nodes, "NOSCRIPT") > before, "of NOSCRIPT")


async def delay_replies(stage):
    """Redis's replies are delayed"""
    # The longer delay is past the replica's own limit, so it sends again what Redis has done.
    usual = stage.proxy.delay
    for delay in (0.2, 1.7):
        delayed = growth(stage.proxy.delayed, delay)
        stage.proxy.delay = delay
        await await_sign(delayed, "of a slow reply")
        await asyncio.sleep(stage.plan.some_time(0, 1))
    stage.proxy.delay = usual


async def drop_replies(stage):
    """Redis's replies to commits are dropped"""
    for _ in range(10):
        dropped = stage.proxy.drop_reply(lua.COMMIT.sha)
        await await_sign(dropped.is_set, "of a dropped reply")


async def fill_memory(stage):
    """Redis's memory is filled"""
    client = stage.redis.master().client
    refused = growth(stage.crowd.refusals, "STORE_UNAVAILABLE")
    before = errors(stage.redis.nodes, "OOM")

    def is_felt():
        # Memory hovers at the limit, so some commits get through between those that are refused.
        with contextlib.suppress(redis.OutOfMemoryError):
            while True:
                client.rpush("filler", bytes(1 << 16))
        return refused() >= 10

    client.config_set("maxmemory", client.info("memory")["used_memory"] + (1 << 20))
    await await_sign(is_felt, "of STORE_UNAVAILABLE")
    await asyncio.sleep(stage.plan.some_time(0, 2))
    require(errors(stage.redis.nodes, "OOM") > before, "of OOM")
    client.config_set("maxmemory", 0)
    client.delete("filler")


async def damage_table(stage):
    """One table's stored state is damaged, and later restored"""
    crowd, client = stage.crowd, stage.redis.master().client
    seats = [{"playerId": name} for name in PLAYERS]
    timing = {"turnTimeout": "0s", "autoDeal": "0s"}
    match = await crowd.create(
        {"game": "GAME_KING", "seats": seats, "timing": timing, "dealCount": 2}
    )
    match.is_damaged = True
    stage.damaged_tables.append(match.table_id)
    match.seat_players(crowd.tokens)
    turn = random.randint(2, 10)
    await await_sign(lambda: match.turn_number >= turn, "of play", interval=0.002)

    shard, key, *_ = table_keys(match.table_id)
    revision, state = client.eval(SWAP_STATE, 1, key)
    try:
        await crowd.call(f"/v1/tables/{match.table_id}")
    except Failure as failure:
        require(failure.reason == "INTERNAL", "of INTERNAL")
    else:
        require(False, "that the damage was noticed")
    await crowd.play_resumes()
    await crowd.call("/v1/tables?pageSize=200")
    if client.hget(key, "revision") != b"damaged!":
        crowd.surprise(match.table_id, "the damaged state was written over")
    client.hset(key, mapping={"revision": revision, "state": state})
    client.zadd(SHARD_KEYS[shard].timers, {match.table_id: 0})


def errors(nodes, code):
    counts = (node.client.info("errorstats").get(f"errorstat_{code}", {}) for node in nodes)
    return sum(count.get("count", 0) for count in counts)
