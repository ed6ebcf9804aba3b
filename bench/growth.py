"""How the costs grow: with the length of a match, with connected tables and with stored ones."""

import asyncio
from itertools import islice
from typing import Any

import redis

from bench.history.matches import copies, play_a_match, store_in_redis
from bench.load import bare_http
from bench.load.measure import Sample, measure, ratio, say, spread
from bench.load.peers import SERVERS, peer
from bench.load.tables import CardtableLoad, Load, as_portal
from bench.plan import Plan
from bench.rig.servers import HOST, Stack, cardtable, cpu_seconds

# As multiples of the usual 200 tables: 2,000 connected, and 1,000 and 100,000 stored.
MANY_CONNECTED, FEW_STORED, MANY_STORED = 10, 5, 500
PAGE, PAGES_A_ROUND = 50, 100
IDLE_SECONDS = 10


async def match_length(plan: Plan) -> dict[str, Any]:
    """The last deal of a King match against the first."""
    ratios: dict[str, Any] = {}
    async with cardtable() as stack:
        # In order of legal moves the first deal is No Tricks and the last eight are trumps, so each
        # of those has thirteen tricks.
        late = CardtableLoad(stack, "websocket", in_order=True)
        await late.open(plan.tables // 2)
        say("Playing to the last deal")
        await late.play_until_deal(20)
        early = CardtableLoad(stack, "websocket", in_order=True)
        await early.open(plan.tables // 2)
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
        await late.close()
    return {"last_deal_to_first": ratios}


async def connected_tables(plan: Plan) -> dict[str, Any]:
    kilobytes = {}
    for name in SERVERS:
        async with peer(name, plan.node) as peer_load:
            kilobytes[name] = await _kilobytes_a_table(peer_load, plan.tables)
    async with cardtable() as small, cardtable() as large:
        few, many = CardtableLoad(small, "websocket"), CardtableLoad(large, "websocket")
        kilobytes["websocket"] = await _kilobytes_a_table(many, plan.tables)
        await few.open(plan.tables)
        await measure(few, 10)
        rounds = range(plan.fewer_rounds)
        samples = [(await measure(few, 25), await measure(many, 5)) for _ in rounds]
        await few.close()
        await many.disconnect()
    return {
        "process_kb_per_table": kilobytes,
        "2000_tables_to_200": spread(at_many.cpu_us / at_few.cpu_us for at_few, at_many in samples),
    }


async def stored_tables(plan: Plan) -> dict[str, Any]:
    async with cardtable() as small, cardtable() as large:
        for stack, times in ((small, FEW_STORED), (large, MANY_STORED)):
            count = times * plan.tables
            say(f"Storing {count:,} tables")
            await _store(stack, count)
        await asyncio.sleep(2)
        before = cpu_seconds(large.servers)
        await asyncio.sleep(IDLE_SECONDS)
        idle = (cpu_seconds(large.servers) - before) / IDLE_SECONDS
        pages = [(await _page_ms(small), await _page_ms(large)) for _ in range(plan.rounds)]
    return {
        "idle_percent_of_a_core": round(100 * idle, 2),
        "list_page_cpu_ms": spread(many for _, many in pages),
        "list_page_100000_to_1000": spread(many / few for few, many in pages),
    }


async def _kilobytes_a_table(load: Load, tables: int) -> float:
    """The growth of resident memory from 200 tables in play to 2,000."""
    resident, added = [], (MANY_CONNECTED - 1) * tables
    for count in (tables, added):
        await load.open(count)
        await measure(load, 6)
        resident.append(sum(server.memory_info().rss for server in load.servers))
    return round((resident[1] - resident[0]) / added / 1000, 1)


async def _store(stack: Stack, count: int) -> None:
    """Copies of a full table that waits for its first deal. CreateTable would take far longer."""
    portal = await bare_http.connect(stack.replicas[0].http_port, stack.api_key)
    # An empty Redis gets the newest stored format, so the replica must have seen it empty.
    await portal.request("POST", "/v1/tables", {"game": "king"})
    portal.close()
    tables = islice(copies(play_a_match("bench", only_seated=True)), count - 1)
    with redis.Redis(HOST, stack.redis_port) as client:
        await asyncio.to_thread(store_in_redis, client, tables)
    portal = await bare_http.connect(stack.replicas[0].http_port, stack.api_key)
    page = await portal.request("GET", "/v1/tables")
    portal.close()
    if len(page["tables"]) < min(count, PAGE):
        raise RuntimeError("The replica does not list the tables that were stored")


async def _page_ms(stack: Stack) -> float:
    """The CPU of the replica and Redis for a page of 50."""
    processes = [*stack.servers, stack.redis]
    before = cpu_seconds(processes)
    await as_portal(stack, PAGES_A_ROUND, lambda portal: portal.request("GET", "/v1/tables"))
    return 1000 * (cpu_seconds(processes) - before) / PAGES_A_ROUND
