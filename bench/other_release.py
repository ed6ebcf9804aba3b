"""CPU for a move, side by side with another release of cardtable."""

import contextlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from bench.comparison import SASAKKI, SATURATED_MOVES, SPREAD, WARM_UP_MOVES, ratio, start_ours
from bench.measure import TABLES, Sample, measure, say, spread
from bench.players import PLAYERS

OWN_PATHS = (*PLAYERS, SASAKKI, SPREAD)


async def against(python: Path, rounds: int, paths: Collection[str]) -> dict[str, Any]:
    """`python` has the other release installed."""
    return {path: await _path(python, rounds, path) for path in OWN_PATHS if path in paths}


async def _path(python: Path, rounds: int, path: str) -> dict[str, Any]:
    async with contextlib.AsyncExitStack() as processes:
        loads = [await start_ours(processes, path), await start_ours(processes, path, python)]
        samples: list[list[Sample]] = [[], []]
        for load in loads:
            await load.open(TABLES)
            await measure(load, WARM_UP_MOVES)
        # The machine's speed drifts, so the two take short turns, and each goes first as often.
        for number in range(2 * rounds):
            for side in (0, 1) if number % 2 else (1, 0):
                samples[side].append(await measure(loads[side], SATURATED_MOVES // 2))
        for load in loads:
            await load.close()
    ours, theirs = samples
    say(f"{path}: {ratio(ours, theirs)}")
    return {
        "cpu_us": spread(sample.cpu_us for sample in ours),
        "other_cpu_us": spread(sample.cpu_us for sample in theirs),
        "times_the_other": ratio(ours, theirs),
    }
