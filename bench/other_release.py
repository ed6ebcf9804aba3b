"""CPU for a move, side by side with another release of cardtable."""

import contextlib
from pathlib import Path
from typing import Any

from bench.comparison import SATURATED_MOVES
from bench.load.measure import Sample, measure, ratio, say, spread
from bench.paths import WAYS, start_ours
from bench.plan import Plan


async def against(python: Path, plan: Plan) -> dict[str, Any]:
    """`python` has the other release installed. Release 0.1 sends whole tables on every path."""
    return {path: await _path(python, plan, path) for path in plan.paths if path in WAYS}


async def _path(python: Path, plan: Plan, path: str) -> dict[str, Any]:
    async with contextlib.AsyncExitStack() as processes:
        loads = [await processes.enter_async_context(start_ours(path, p)) for p in (None, python)]
        samples: list[list[Sample]] = [[], []]
        for load in loads:
            await load.open(plan.tables)
            await measure(load, 10)
        # The machine's speed drifts, so the two take short turns, and each goes first as often.
        for number in range(2 * plan.rounds):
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
