"""CPU, delay and bytes for a move on every path, beside the peers, in interleaved rounds."""

import asyncio
import contextlib
import statistics
import time
import traceback
from collections.abc import AsyncIterator, Callable
from typing import Any, TypeAlias

import redis

from bench.load.measure import STEADY_RATE, Sample, measure, say, spread, summary
from bench.load.tables import CardtableLoad, Load
from bench.paths import (
    BASELINE,
    COMPACT,
    DISTANT,
    MAIN_PATHS,
    RECOMMENDED,
    ROUTED,
    STORING_PEER,
    WAYS,
    start,
)
from bench.plan import Plan
from bench.rig.relay import counting
from bench.rig.servers import HOST

# At each table. The saturated stretch is about a deal, with its scoring and the next dealing.
WARM_UP_MOVES, SATURATED_MOVES, STEADY_MOVES = 50, 53, 6
STORING_PEERS_MOVES = 8
"""With a quarter of the tables. The usual load would take it longer than all the others do."""
COUNTED_DEALS = 19
STEP_LIMIT = 120
PINGS = 200

ByRound: TypeAlias = dict[int, Sample]


async def compare(plan: Plan, keep: Callable[[dict[str, Any]], None]) -> None:
    """Gives `keep` the figures so far after every round. A path that fails is left out."""
    comparison = Comparison(plan)
    async with contextlib.AsyncExitStack() as processes:
        for path in plan.paths:
            own = await processes.enter_async_context(contextlib.AsyncExitStack())
            await comparison.start(path, own)
        for number in range(plan.rounds):
            for path in reversed(plan.paths) if number % 2 else plan.paths:
                if path in MAIN_PATHS or number % 2 == 0:
                    await comparison.take_turn(path, number)
            keep(comparison.figures())


class Comparison:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._processes: dict[str, contextlib.AsyncExitStack] = {}
        self._loads: dict[str, Load] = {}
        self._saturated: dict[str, ByRound] = {}
        self._steady: dict[str, ByRound] = {}
        self._bytes: dict[str, float] = {}
        self._round_trips: dict[str, float] = {}
        self._failures: dict[str, str] = {}

    async def start(self, path: str, processes: contextlib.AsyncExitStack) -> None:
        self._processes[path] = processes
        async with self._surviving(path):
            load = await processes.enter_async_context(start(path, self._plan.node))
            self._bytes[path] = await bytes_a_move(load)
            say(f"{path}: {self._bytes[path]:.0f} bytes")
            if isinstance(load, CardtableLoad) and path in (COMPACT, DISTANT):
                self._round_trips[path] = _round_trip_ms(load.stack.redis_port)
            # Node compiles what it has run often. For the others, the counted match is enough.
            if path not in WAYS and path != STORING_PEER:
                await load.open(self._plan.tables)
                await measure(load, WARM_UP_MOVES)
                await load.close()
            self._loads[path] = load

    async def take_turn(self, path: str, number: int) -> None:
        if (load := self._loads.get(path)) is None:
            return
        tables, moves, settling_seconds = self._plan.tables, SATURATED_MOVES, 0.0
        if path == STORING_PEER:
            # It goes on writing after it has told the players.
            tables, moves, settling_seconds = tables // 4, STORING_PEERS_MOVES, 0.7
        async with self._surviving(path):
            await load.open(tables)
            await measure(load, 2)
            flat_out = await measure(load, moves)
            await asyncio.sleep(settling_seconds)
            paced = await measure(load, STEADY_MOVES, STEADY_RATE)
            await load.close()
            await asyncio.sleep(settling_seconds)
            self._saturated.setdefault(path, {})[number] = flat_out
            self._steady.setdefault(path, {})[number] = paced
            say(f"Round {number + 1}, {path}: {flat_out.cpu_us:.0f} and {paced.cpu_us:.0f} µs")

    def figures(self) -> dict[str, Any]:
        in_order = [path for path in self._plan.paths if path in self._saturated]
        saturated = {path: summary(self._saturated[path].values()) for path in in_order}
        return {
            "rounds": max(map(len, self._saturated.values()), default=0),
            "saturated": saturated,
            "steady": {path: summary(self._steady[path].values()) for path in in_order},
            "cpu_us_per_move": {path: saturated[path]["cpu_us"]["median"] for path in in_order},
            "bytes_per_move": self._bytes,
            "times_boardgame.io": _against(self._saturated, BASELINE),
            "steady_times_boardgame.io": _against(self._steady, BASELINE),
            "times_boardgame.io_postgresql": _against(self._saturated, STORING_PEER),
            "steady_times_boardgame.io_postgresql": _against(self._steady, STORING_PEER),
            "two_replicas_to_one": _against(self._saturated, "websocket").get(
                "websocket_two_replicas"
            ),
            "steady_routed_to_compact": _against(self._steady, COMPACT).get(ROUTED),
            "steady_haproxy_to_compact": _against(self._steady, COMPACT).get(RECOMMENDED),
            "distant_redis_moves_a_second_to_loopback": _against(
                self._saturated, COMPACT, "moves_a_second"
            ).get(DISTANT),
            "redis_round_trip_ms": self._round_trips,
            "failed_paths": self._failures,
        }

    @contextlib.asynccontextmanager
    async def _surviving(self, path: str) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(STEP_LIMIT):
                yield
        except Exception as error:
            say(f"{path} failed:\n{traceback.format_exc()}")
            self._failures[path] = repr(error)
            self._loads.pop(path, None)
            await self._processes[path].aclose()


async def bytes_a_move(load: Load, deals: int = COUNTED_DEALS) -> float:
    """All that the server sends to one table's players, through a relay, for each move of each."""
    with contextlib.ExitStack() as running:
        relays = {port: running.enter_context(counting(port)) for port in load.ports}
        await load.open(1, {port: relay.port for port, relay in relays.items()})
        before = sum(relay.reply_bytes for relay in relays.values())
        moves = await load.play_until_deal(deals + 1)
        sent = sum(relay.reply_bytes for relay in relays.values()) - before
        await load.close()
    return round(sent / moves / 4, 1)


def _against(
    samples: dict[str, ByRound], baseline: str, figure: str = "cpu_us"
) -> dict[str, dict[str, float]]:
    """Each path's ratio to the baseline, over the rounds that both were in."""
    theirs = samples.get(baseline, {})
    return {
        path: spread(getattr(ours[n], figure) / getattr(theirs[n], figure) for n in shared)
        for path, ours in samples.items()
        if (shared := ours.keys() & theirs.keys())
    }


def _round_trip_ms(port: int) -> float:
    times = []
    with redis.Redis(HOST, port) as client:
        for _ in range(PINGS):
            began = time.perf_counter()
            client.ping()
            times.append(time.perf_counter() - began)
    return round(1000 * statistics.median(times), 2)
