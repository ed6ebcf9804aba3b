"""CPU and delay for a move on every path, beside the peers, in interleaved rounds."""

import contextlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from bench.load import CardtableLoad, Load
from bench.measure import STEADY_RATE, TABLES, Sample, measure, say, spread, summary
from bench.peer_load import SERVERS, peer
from bench.players import PLAYERS
from bench.servers import cardtable

BASELINE = "boardgame.io"
SASAKKI, SPREAD = "websocket_sasakki", "websocket_two_replicas"
PATHS = (*SERVERS, *PLAYERS, SASAKKI, SPREAD)

# At each table. The saturated stretch is about a deal, with its scoring and the next dealing.
WARM_UP_MOVES, SATURATED_MOVES, STEADY_MOVES = 50, 53, 8


async def compare(node: str, rounds: int, paths: Collection[str]) -> dict[str, Any]:
    saturated: dict[str, list[Sample]] = {path: [] for path in paths}
    steady: dict[str, list[Sample]] = {path: [] for path in paths}
    async with contextlib.AsyncExitStack() as processes:
        loads = {path: await _start(processes, node, path) for path in paths}
        for load in loads.values():
            await load.open(TABLES)
            await measure(load, WARM_UP_MOVES)
            await load.close()
        for number in range(rounds):
            for path in reversed(loads) if number % 2 else loads:
                load = loads[path]
                await load.open(TABLES)
                await measure(load, 4)
                saturated[path].append(flat_out := await measure(load, SATURATED_MOVES))
                steady[path].append(paced := await measure(load, STEADY_MOVES, STEADY_RATE))
                await load.close()
                say(f"Round {number + 1}, {path}: {flat_out.cpu_us:.0f} and {paced.cpu_us:.0f} µs")

    results: dict[str, Any] = {
        "saturated": {path: summary(samples) for path, samples in saturated.items()},
        "steady": {path: summary(samples) for path, samples in steady.items()},
    }
    medians = {path: figures["cpu_us"]["median"] for path, figures in results["saturated"].items()}
    results["cpu_us_per_move"] = {p: medians[p] for p in (*SERVERS, *PLAYERS) if p in medians}
    if BASELINE in paths:
        results["times_boardgame.io"] = {
            path: ratio(saturated[path], saturated[BASELINE]) for path in paths
        }
    if SPREAD in paths and "websocket" in paths:
        results["two_replicas_to_one"] = ratio(saturated[SPREAD], saturated["websocket"])
    return results


def ratio(samples: list[Sample], baseline: list[Sample]) -> dict[str, float]:
    """Of CPU a move, round by round."""
    return spread(a.cpu_us / b.cpu_us for a, b in zip(samples, baseline, strict=True))


async def _start(processes: contextlib.AsyncExitStack, node: str, path: str) -> Load:
    if path in SERVERS:
        return await processes.enter_async_context(peer(path, node))
    return await start_ours(processes, path)


async def start_ours(
    processes: contextlib.AsyncExitStack, path: str, python: Path | None = None
) -> Load:
    stack = await processes.enter_async_context(cardtable(2 if path == SPREAD else 1, python))
    game = "sasakki" if path == SASAKKI else "king"
    return CardtableLoad(stack, path if path in PLAYERS else "websocket", game)
