"""Many short-lived tables with stream churn, and whether the replicas let go of them all."""

import asyncio
import random
import time
import uuid
from typing import NamedTuple

import psutil

from cardtable.runtime.watching.streams import TICK
from cardtable.server.wiring import CACHE_AGE
from cardtable.store.clock import CLOCK_KEYS
from cardtable.store.keys import FORMAT_KEYS
from tests.chaos.checks.checker import Finding
from tests.chaos.play.crowd import PATIENCE, until
from tests.chaos.play.tables import PLAYERS, random_table
from tests.chaos.running import audit_surprises, audit_table, perform
from tests.chaos.stage import Stage
from tests.support.topologies import Single

AT_ONCE = 50
PLAYED_OUT_ONE_IN = 50
MOST_BYTES_A_TABLE = 500
"""Summed over the replicas. A leaked stream or cached table would hold several times as much."""


class Soak(NamedTuple):
    tables: int
    warm_up: int
    """Tables before the baseline. They fill the bounded caches, and the allocator's pools."""
    retention: str


FULL_SOAK = Soak(10_000, 6_000, "30s")
"""Even at full speed, the warm-up must outlast two ageings of the caches."""
SHORT_SOAK = Soak(30, 0, "8s")
"""With no warm-up, memory and sockets are not judged."""


def run_soak(servers, soak, say=print):
    stage = Stage(servers, Single(servers), RETENTION=soak.retention)
    return perform(stage, lambda outcome: _run(stage, soak, outcome, say))


async def _run(stage, soak, outcome, say):
    async with stage.open() as crowd:
        await crowd.arrive(0, 0)
        await asyncio.sleep(TICK)  # The count of tasks is first taken before they have all begun.
        idle = await _held(stage)
        if not soak.warm_up:
            del idle["sockets"]  # HAProxy takes half a minute to close its spare ones.
        say(f"At the start: {idle}, {_in_megabytes(_memory(stage))}")
        memory = []
        for tables in filter(None, (soak.warm_up, soak.tables)):
            outcome.counts.clear()
            crowd.moves.clear()
            stage.doing, numbers = f"{tables:,} tables", iter(range(tables))
            await asyncio.gather(*(_host(stage, numbers, outcome) for _ in range(AT_ONCE)))
            outcome.moves, outcome.counts["streams cut"] = crowd.moves, crowd.stream_ends.total()
            crowd.stream_ends.clear()
            if soak.warm_up:
                await asyncio.sleep(2 * CACHE_AGE + 5)
            held = await _least_held(stage, idle)
            memory.append(_memory(stage))
            say(f"After {stage.doing}: {held}, {_in_megabytes(memory[-1])}")
            for name in idle:
                if held[name] > idle[name]:
                    detail = f"{name} went from {idle[name]} to {held[name]}"
                    outcome.findings.append(Finding("leak", "", detail))
        audit_surprises(stage, outcome)
    if soak.warm_up:
        growth = round((sum(memory[1]) - sum(memory[0])) / soak.tables)
        say(f"Memory grew by {growth:,} bytes a table")
        if growth > MOST_BYTES_A_TABLE:
            outcome.findings.append(Finding("leak", "", f"{growth:,} bytes a table"))


async def _host(stage, numbers, outcome):
    crowd = stage.crowd
    for number in numbers:
        request, newcomer = random_table(1), uuid.uuid4().hex
        request["seats"] = [
            {"playerId": newcomer} if seat.get("playerId") == PLAYERS[0] else seat
            for seat in request["seats"]
        ]
        match = await crowd.create(request)
        match.seat_players(crowd.tokens | {newcomer: await crowd.token(newcomer)})
        clients = list(match.tasks)
        await _past_turn(match, 1)
        for client in random.sample(clients, 2):
            client.hang_up()
        if number % PLAYED_OUT_ONE_IN:
            await _past_turn(match, 3)
            await crowd.close_table(match)
        await until(lambda: match.is_over, f"{match.table_id} to end")  # noqa: B023
        await match.close()
        await audit_table(stage, match, outcome)
        crowd.matches.remove(match)


async def _past_turn(match, number):
    await until(lambda: match.turn_number > number, f"play at {match.table_id}", interval=0.01)


async def _least_held(stage, goal):
    """The lowest of each count, since health checks and sweeps come and go."""
    least, deadline = {}, time.monotonic() + 2 * PATIENCE
    while time.monotonic() < deadline:
        for name, count in (await _held(stage)).items():
            least[name] = min(count, least.get(name, count))
        if all(least[name] <= goal[name] for name in goal):
            break
        await asyncio.sleep(0.25)
    return least


async def _held(stage):
    redis = stage.redis.master().client
    keys = redis.dbsize() - redis.exists(*CLOCK_KEYS, *FORMAT_KEYS)
    counts = {"subscriptions": len(redis.pubsub_shardchannels()), "keys": keys}
    for name in ("tasks", "streams", "watched_tables"):
        values = [await stage.metric(replica, f"cardtable_{name}") for replica in stage.replicas]
        counts[name] = int(sum(values))
    counts["sockets"] = sum(len(_clients_of(replica)) for replica in stage.replicas)
    return counts


def _clients_of(replica):
    ports = (replica.http_port, replica.grpc_port)
    found = psutil.Process(replica.pid).net_connections()
    return [line for line in found if line.laddr.port in ports and line.raddr]


def _memory(stage):
    return [psutil.Process(replica.pid).memory_info().rss for replica in stage.replicas]


def _in_megabytes(sizes):
    return "resident MB " + " + ".join(f"{size / 1e6:.1f}" for size in sizes)
