"""Whether bots slow down people at other tables."""

import asyncio
import random
import re
import time
from typing import Any

import httpx

from bench.load import bare_http
from bench.load.measure import STEADY_RATE, measure, say, spread
from bench.load.tables import CALLS_AT_ONCE, CardtableLoad, as_portal
from bench.paths import COMPACT
from bench.plan import Plan
from bench.rig.servers import HOST, Stack, cardtable

MOVES = 8
DEFAULT_BOT_DELAY = 1.0


async def beside_experts(plan: Plan) -> dict[str, Any]:
    async with cardtable() as stack:
        # The wait lets the queue of searches reach its lasting length.
        figures = await _beside(stack, plan, "expert", plan.tables // 4, plan.fewer_rounds, 4)
        figures["p99_ms_beside_experts"] = figures.pop("p99_ms_beside")
        return figures | {"expert_choices": await _expert_choices(stack)}


async def beside_strong_bots(plan: Plan) -> dict[str, Any]:
    async with cardtable() as stack:
        # A replica loads the bot when it first needs it, which is no part of a usual round.
        first_tables = await _open_tables(stack, "strong", 2)
        await asyncio.sleep(3 * DEFAULT_BOT_DELAY)
        await _close(stack, first_tables)
        return await _beside(stack, plan, "strong", plan.tables, plan.rounds, DEFAULT_BOT_DELAY)


async def _beside(
    stack: Stack, plan: Plan, level: str, count: int, rounds: int, settling_seconds: float
) -> dict[str, Any]:
    alone, beside, rates = [], [], []
    people = CardtableLoad(stack, COMPACT)
    await people.open(plan.tables)
    await measure(people, 4)
    for number in range(rounds):
        alone.append((await measure(people, MOVES, STEADY_RATE)).p99_ms)
        table_ids = await _open_tables(stack, level, count)
        opened = time.perf_counter()
        await asyncio.sleep(settling_seconds)
        beside.append((await measure(people, MOVES, STEADY_RATE)).p99_ms)
        rates.append(await _close(stack, table_ids) / (time.perf_counter() - opened))
        await asyncio.sleep(0.5)
        say(f"Round {number + 1}: p99 {alone[-1]:.1f} ms, and {beside[-1]:.1f} beside {level} bots")
    await people.close()
    return {
        "bot_tables": count,
        "bot_turns_a_second": spread(rates),
        "p99_ms_alone": spread(alone),
        "p99_ms_beside": spread(beside),
        "p99_ratio": spread(b / a for a, b in zip(alone, beside, strict=True)),
    }


async def _open_tables(stack: Stack, level: str, count: int) -> list[str]:
    """Half of each game, with four bots and the default timing."""
    table_ids: list[str] = []
    games = iter(["king", "sasakki"] * count)
    # Real tables do not move in step with each other, so these start all through one botDelay.
    mean_pause = DEFAULT_BOT_DELAY * min(1, CALLS_AT_ONCE / count)

    async def open_one(portal: bare_http.Connection) -> None:
        table = {"game": next(games), "seats": [{"bot": level}] * 4, "timing": {"autoDeal": "0s"}}
        await asyncio.sleep(2 * mean_pause * random.random())
        table_ids.append((await portal.request("POST", "/v1/tables", table))["table"]["id"])

    await as_portal(stack, count, open_one)
    return table_ids


async def _close(stack: Stack, table_ids: list[str]) -> int:
    """Returns how many turns were taken at those tables."""
    turns = []

    async def close_one(portal: bare_http.Connection) -> None:
        closed = await portal.request("POST", f"/v1/tables/{table_ids.pop()}/close")
        turns.append(closed["table"]["turnNumber"] - 1)

    await as_portal(stack, len(table_ids), close_one)
    return sum(turns)


async def _expert_choices(stack: Stack) -> dict[str, int]:
    """How many were searched, and how many left to a quicker bot."""
    async with httpx.AsyncClient(trust_env=False) as client:
        page = await client.get(f"http://{HOST}:{stack.replicas[0].metrics_port}/metrics")
    counts = re.findall(r'cardtable_expert_moves_total\{result="(\w+)"\} (\S+)', page.text)
    return {result: round(float(count)) for result, count in counts}
