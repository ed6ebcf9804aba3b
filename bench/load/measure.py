"""One measurement of a load, and the summary of several."""

import asyncio
import gc
import statistics
import sys
import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from bench.load.tables import Load

STEADY_RATE = 400
PLAY_LIMIT = 120


class Sample(NamedTuple):
    cpu_us: float
    """A move, in the server's processes, its store and its balancer together."""
    redis_us: float
    """In the store, which for one peer is PostgreSQL."""
    balancer_us: float
    moves_a_second: float
    p50_ms: float
    p99_ms: float


async def measure(load: Load, moves: int, rate: int = 0) -> Sample:
    # A pause of the load's own would count as the server's delay.
    gc.collect()
    gc.disable()
    try:
        before = load.cpu()
        start = time.perf_counter()
        async with asyncio.timeout(PLAY_LIMIT):
            delays = await load.play(moves, rate)
        seconds = time.perf_counter() - start
        servers, store, balancer = (
            now - then for now, then in zip(load.cpu(), before, strict=True)
        )
    finally:
        gc.enable()
    percentiles = statistics.quantiles(delays, n=100)
    return Sample(
        1e6 * (servers + store + balancer) / len(delays),
        1e6 * store / len(delays),
        1e6 * balancer / len(delays),
        len(delays) / seconds,
        1e3 * percentiles[49],
        1e3 * percentiles[98],
    )


def spread(values: Iterable[float]) -> dict[str, float]:
    found = sorted(values)
    figures = {"median": statistics.median(found), "min": found[0], "max": found[-1]}
    return {name: round(value, 3) for name, value in figures.items()}


def ratio(samples: list[Sample], baseline: list[Sample]) -> dict[str, float]:
    """Of CPU a move, round by round."""
    return spread(a.cpu_us / b.cpu_us for a, b in zip(samples, baseline, strict=True))


def summary(samples: Collection[Sample]) -> dict[str, dict[str, float]]:
    return {name: spread(getattr(sample, name) for sample in samples) for name in Sample._fields}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
