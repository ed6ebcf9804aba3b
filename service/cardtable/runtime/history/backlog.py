"""Working through a queue of ended tables.

A table that is taken is only leased: if this replica dies, it comes up again for another.
"""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from cardtable.runtime.history.steps import Result
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import report_error
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.keys import SHARDS
from cardtable.store.packed import PackedStore, Queue

Step: TypeAlias = Callable[[str], Awaitable[Result]]

BATCH = 10
LEASE = 5_000
FAULTY_TABLE_PAUSE = 600_000
MOST_A_SECOND = 64
"""Over ten times what a worker's own play can finish. Faster, Redis would keep moves waiting."""
COUNTED = (Result.PACKED, Result.ARCHIVED, Result.ENDED_TWICE)


def sweep_interval(archive_after: int) -> float:
    """Seconds between sweeps: seldom, unless the operator wants tables packed at once."""
    return min(max(archive_after / 1000, 0.2), 5.0)


class Backlog:
    def __init__(self, store: PackedStore, clock: Clock, queue: Queue, wait: int = 0) -> None:
        """A table is due `wait` after its time in the queue."""
        self._store = store
        self._clock = clock
        self._queue = queue
        self._wait = wait
        self._overdue = [0] * len(SHARDS)
        self._next_step = 0.0

    async def work_off(self, step: Step, can_work: Callable[[], bool]) -> None:
        """Until nothing is due. The shards take turns, and one that fails is left for next time."""
        await self._clock.ensure_set()
        shards = list(SHARDS)
        while shards:
            shard = shards.pop(0)
            with contextlib.suppress(StoreUnavailable):
                if await self._has_due(shard) and await self._batch(shard, step, can_work):
                    shards.append(shard)

    async def _has_due(self, shard: int) -> bool:
        oldest = await self._store.oldest(shard, self._queue)
        overdue = -1 if oldest is None else self._due_by() - oldest
        self._overdue[shard] = max(0, overdue)
        metrics.HISTORY_BACKLOG.labels(self._queue).set(max(self._overdue) / 1000)
        return overdue >= 0

    async def _batch(self, shard: int, step: Step, can_work: Callable[[], bool]) -> bool:
        """Whether all went well."""
        if not can_work():
            return False
        due_by, went_well = self._due_by(), True
        for table_id in await self._store.take(shard, self._queue, due_by, due_by + LEASE, BATCH):
            await self._keep_pace()
            try:
                result = await step(table_id)
            except Exception as error:
                error.add_note(f"while packing or archiving table {table_id}")
                report_error(error)
                await self._store.postpone(table_id, self._queue, due_by + FAULTY_TABLE_PAUSE)
                continue
            if result in COUNTED:
                metrics.HISTORY_TABLES.labels(result.name.lower()).inc()
            elif result in (Result.REDIS_FAILED, Result.INTERRUPTED) or not can_work():
                return False
            elif result is not Result.NOT_NEEDED:
                went_well = False  # The cause may lie in this one table, so the others are tried.
        return went_well

    async def _keep_pace(self) -> None:
        now = time.monotonic()
        self._next_step = max(self._next_step + 1 / MOST_A_SECOND, now)
        await asyncio.sleep(self._next_step - now)

    def _due_by(self) -> int:
        return self._clock.settled_now() - self._wait
