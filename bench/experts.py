"""Whether expert bots slow down people at other tables."""

import asyncio
import random
import re
from typing import Any

import httpx

from bench import bare_http
from bench.load import CardtableLoad, as_portal
from bench.measure import STEADY_RATE, TABLES, measure, say, spread
from bench.servers import HOST, Stack, cardtable

EXPERT_TABLES = 50
MOVES = 20
SETTLING_SECONDS = 6


async def beside_experts(rounds: int) -> dict[str, Any]:
    alone, beside = [], []
    async with cardtable() as stack:
        people = CardtableLoad(stack, "websocket")
        await people.open(TABLES)
        await measure(people, 10)
        for number in range(rounds):
            alone.append((await measure(people, MOVES, STEADY_RATE)).p99_ms)
            tables = await _open_expert_tables(stack)
            await asyncio.sleep(SETTLING_SECONDS)
            beside.append((await measure(people, MOVES, STEADY_RATE)).p99_ms)
            await _close(stack, tables)
            await asyncio.sleep(1)
            say(f"Round {number + 1}: p99 {alone[-1]:.1f} ms, and {beside[-1]:.1f} beside experts")
        choices = await _expert_choices(stack)
    return {
        "p99_ms_alone": spread(alone),
        "p99_ms_beside_experts": spread(beside),
        "p99_ratio": spread(b / a for a, b in zip(alone, beside, strict=True)),
        "expert_choices": choices,
    }


async def _open_expert_tables(stack: Stack) -> list[str]:
    """Half of each game, with four experts and the default timing."""
    table_ids: list[str] = []
    games = iter(["king", "sasakki"] * EXPERT_TABLES)

    async def open_one(portal: bare_http.Connection) -> None:
        table = {
            "game": next(games),
            "seats": [{"bot": "expert"}] * 4,
            "timing": {"autoDeal": "0s"},
        }
        await asyncio.sleep(random.random())  # Real tables do not move in step with each other.
        table_ids.append((await portal.request("POST", "/v1/tables", table))["table"]["id"])

    await as_portal(stack, EXPERT_TABLES, open_one)
    return table_ids


async def _close(stack: Stack, table_ids: list[str]) -> None:
    await as_portal(
        stack,
        len(table_ids),
        lambda portal: portal.request("POST", f"/v1/tables/{table_ids.pop()}/close"),
    )


async def _expert_choices(stack: Stack) -> dict[str, int]:
    """How many were searched, and how many left to steady."""
    async with httpx.AsyncClient(trust_env=False) as client:
        page = await client.get(f"http://{HOST}:{stack.replicas[0].metrics_port}/metrics")
    counts = re.findall(r'cardtable_expert_moves_total\{result="(\w+)"\} (\S+)', page.text)
    return {result: round(float(count)) for result, count in counts}
