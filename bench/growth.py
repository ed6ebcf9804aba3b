"""How the costs grow: with the length of a match, with connected tables and with stored ones."""

import asyncio
import contextlib
from typing import Any

import redis.asyncio

from bench import bare_http
from bench.comparison import ratio
from bench.load import CardtableLoad, Load, as_portal, new_seats
from bench.measure import TABLES, Sample, measure, say, spread
from bench.peer_load import SERVERS, peer
from bench.servers import HOST, Stack, cardtable, cpu_seconds

MANY_TABLES = 2_000
FEW_STORED, MANY_STORED = 1_000, 100_000
PAGES_A_ROUND = 100
IDLE_SECONDS = 30
MOVES_IN_A_FULL_DEAL = 53


async def match_length() -> dict[str, Any]:
    """The last deal of a King match against the first, and a finished match in Redis."""
    ratios: dict[str, Any] = {}
    async with cardtable() as stack:
        empty = await _redis_bytes(stack)
        # In order of legal moves the first deal is No Tricks and the last eight are trumps, so each
        # of those has thirteen tricks.
        late = CardtableLoad(stack, "websocket", in_order=True)
        await late.open(TABLES)
        say("Playing to the last deal")
        await late.play_until_deal(20)
        early = CardtableLoad(stack, "websocket", in_order=True)
        await early.open(TABLES)
        burst = 8
        for path in ("websocket", "rest"):
            samples: dict[CardtableLoad, list[Sample]] = {early: [], late: []}
            for load in samples:
                await load.switch_to(path)
            for _ in range(3):
                for load, taken in samples.items():
                    taken.append(await measure(load, burst))
            ratios[path] = ratio(samples[late], samples[early])
        await early.close()
        await late.play(MOVES_IN_A_FULL_DEAL - 6 * burst)
        for table in late.tables:
            await table.disconnect()
        await asyncio.sleep(5)  # For Redis to shrink its clients' buffers.
        kilobytes = (await _redis_bytes(stack) - empty) / TABLES / 1000
    return {"last_deal_to_first": ratios, "redis_kb_per_finished_match": round(kilobytes, 1)}


async def connected_tables(node: str, rounds: int) -> dict[str, Any]:
    kilobytes = {}
    for name in SERVERS:
        async with peer(name, node) as peer_load:
            kilobytes[name] = await _kilobytes_a_table(peer_load)
    async with cardtable() as small, cardtable() as large:
        few, many = CardtableLoad(small, "websocket"), CardtableLoad(large, "websocket")
        kilobytes["websocket"] = await _kilobytes_a_table(many)
        await few.open(TABLES)
        await measure(few, 10)
        samples = [(await measure(few, 50), await measure(many, 10)) for _ in range(rounds)]
    return {
        "process_kb_per_table": kilobytes,
        "2000_tables_to_200": spread(at_many.cpu_us / at_few.cpu_us for at_few, at_many in samples),
    }


async def stored_tables(rounds: int) -> dict[str, Any]:
    async with cardtable() as small, cardtable() as large:
        for stack, count in ((small, FEW_STORED), (large, MANY_STORED)):
            say(f"Storing {count:,} tables")
            await as_portal(stack, count, _store_one)
        await asyncio.sleep(5)
        before = cpu_seconds(large.servers)
        await asyncio.sleep(IDLE_SECONDS)
        idle = (cpu_seconds(large.servers) - before) / IDLE_SECONDS
        pages = [(await _page_ms(small), await _page_ms(large)) for _ in range(rounds)]
    return {
        "idle_percent_of_a_core": round(100 * idle, 2),
        "list_page_cpu_ms": spread(many for _, many in pages),
        "list_page_100000_to_1000": spread(many / few for few, many in pages),
    }


async def _kilobytes_a_table(load: Load) -> float:
    """The growth of resident memory from 200 tables in play to 2,000."""
    resident = []
    for count in (TABLES, MANY_TABLES - TABLES):
        await load.open(count)
        await measure(load, 12)
        resident.append(sum(server.memory_info().rss for server in load.servers))
    return round((resident[1] - resident[0]) / (MANY_TABLES - TABLES) / 1000, 1)


async def _store_one(portal: bare_http.Connection) -> None:
    await portal.request("POST", "/v1/tables", {"game": "king", "seats": new_seats()})


async def _page_ms(stack: Stack) -> float:
    """The CPU of the replica and Redis for a page of 50."""
    processes = [*stack.servers, stack.redis]
    before = cpu_seconds(processes)
    await as_portal(stack, PAGES_A_ROUND, lambda portal: portal.request("GET", "/v1/tables"))
    return 1000 * (cpu_seconds(processes) - before) / PAGES_A_ROUND


async def _redis_bytes(stack: Stack) -> int:
    async with contextlib.aclosing(redis.asyncio.Redis(host=HOST, port=stack.redis_port)) as client:
        memory = await client.info("memory")
    return int(memory["used_memory"]) - int(memory["mem_not_counted_for_evict"])
