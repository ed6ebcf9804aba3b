"""A finished match's size in each place, how fast it gets there, and what people feel of that."""

import asyncio
import time
from collections.abc import Sequence
from itertools import islice
from typing import Any

import redis

from bench.history.matches import Match, copies, play_a_match, queue_for_packing, store_in_redis
from bench.load.measure import PLAY_LIMIT, STEADY_RATE, measure, say, spread
from bench.load.tables import CardtableLoad
from bench.paths import COMPACT
from bench.plan import Plan
from bench.rig.postgres import Postgres, postgres
from bench.rig.servers import HOST, Stack, cardtable, cpu_seconds
from cardtable.store.keys import SHARD_KEYS

SIZED_MATCHES = 200
MOVES = 6


async def archiving(plan: Plan) -> dict[str, Any]:
    """The plan's backlog is the matches that each round archives. It should outlast the round."""
    match = play_a_match("bench")
    async with cardtable(ARCHIVE_AFTER="0s") as stack:
        figures = await _sizes_in_redis(stack, match, min(plan.backlog, SIZED_MATCHES))
    with postgres() as database:
        url = database.new_database("archive")
        async with cardtable(ARCHIVE_AFTER="0s", ARCHIVE_URL=url) as stack:
            figures |= await _beside_people(stack, database, match, plan)
        figures["database_kb_per_match"] = _kilobytes_a_match(database)
    return {"moves_in_the_match": match.table.turn_number - len(match.table.results)} | figures


async def _sizes_in_redis(stack: Stack, match: Match, count: int) -> dict[str, Any]:
    with redis.Redis(HOST, stack.redis_port) as client:
        client.config_set("appendonly", "no")
        await _work_off(client, _stock(client, match, 1), "unpacked")  # Loads the scripts.
        empty = _data_bytes(client)
        table_ids = _stock(client, match, count)
        live = _data_bytes(client)
        await _work_off(client, table_ids, "unpacked")
        await asyncio.sleep(1)  # Redis frees large values in the background.
        packed = _data_bytes(client)
    return {
        "redis_kb_per_match": round((live - empty) / count / 1000, 1),
        "redis_kb_per_packed_match": round((packed - empty) / count / 1000, 1),
    }


async def _beside_people(
    stack: Stack, database: Postgres, match: Match, plan: Plan
) -> dict[str, Any]:
    backlog = plan.backlog
    people = CardtableLoad(stack, COMPACT)
    await people.open(plan.tables)
    await measure(people, 4)
    alone, beside, rates, service_ms, store_ms = [], [], [], [], []
    with redis.Redis(HOST, stack.redis_port) as client, database.connect("archive") as connection:
        # Stocking writes hours of play in seconds. A rewrite of the file would fall in one half.
        client.config_set("auto-aof-rewrite-percentage", 0)
        await _work_off(client, _stock(client, match, 10), "unpacked", "packed")
        # The worker only hands out ids, and its idling would be counted with them.
        packing = stack.servers[0].children()

        def archived() -> int:
            return int(connection.execute("SELECT count(*) FROM matches").fetchall()[0][0])

        for number in range(plan.fewer_rounds):
            table_ids = _stock(client, match, backlog)
            await asyncio.sleep(1)
            alone.append((await measure(people, MOVES, STEADY_RATE)).p99_ms)
            start = archived()
            queue_for_packing(client, table_ids)
            while archived() == start:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            first, began = archived(), time.perf_counter()
            beside.append((await measure(people, MOVES, STEADY_RATE)).p99_ms)
            rates.append((archived() - first) / (time.perf_counter() - began))
            if archived() == start + backlog:
                say("The backlog ran out before the round did, so its figures are too low")
            await _work_off(client, [], "unpacked", "packed")

            table_ids = _stock(client, match, backlog // 4)
            service, stores = (
                cpu_seconds(packing),
                cpu_seconds([stack.redis]) + database.cpu_seconds(),
            )
            await _work_off(client, table_ids, "unpacked", "packed")
            service_ms.append(1000 * (cpu_seconds(packing) - service) / len(table_ids))
            stores = cpu_seconds([stack.redis]) + database.cpu_seconds() - stores
            store_ms.append(1000 * stores / len(table_ids))
            say(
                f"Round {number + 1}: p99 {alone[-1]:.1f} ms, and {beside[-1]:.1f} beside "
                f"{rates[-1]:.0f} matches a second"
            )
    await people.close()
    return {
        "packing_process_cpu_ms_per_match": spread(service_ms),
        "redis_and_database_cpu_ms_per_match": spread(store_ms),
        "matches_a_second_beside_people": spread(rates),
        "p99_ms_alone": spread(alone),
        "p99_ms_beside_archiving": spread(beside),
        "p99_ratio": spread(b / a for a, b in zip(alone, beside, strict=True)),
    }


def _stock(client: redis.Redis, match: Match, count: int) -> list[str]:
    matches = list(islice(copies(match), count))
    store_in_redis(client, matches)
    return [each.id for each in matches]


async def _work_off(client: redis.Redis, table_ids: Sequence[str], *queues: str) -> None:
    """Have these tables packed, and wait until these queues are empty."""
    queue_for_packing(client, table_ids)
    keys = [getattr(shard, queue) for shard in SHARD_KEYS for queue in queues]
    async with asyncio.timeout(PLAY_LIMIT):
        while client.exists(*keys):  # noqa: ASYNC110
            await asyncio.sleep(0.05)


def _data_bytes(client: redis.Redis) -> int:
    memory: Any = client.info("memory")
    return int(memory["used_memory"] - memory["mem_clients_normal"] - memory["mem_aof_buffer"])


def _kilobytes_a_match(database: Postgres) -> float:
    with database.connect("archive") as connection:
        ((size, count),) = connection.execute(
            "SELECT sum(pg_total_relation_size(relid)), (SELECT count(*) FROM matches) "
            "FROM pg_stat_user_tables"
        ).fetchall()
    return round(float(size) / int(count) / 1000, 1)
