"""Working through a queue of ended tables.

One table is worked on at a time, so that a long backlog takes little from play. A table that is
taken is only leased: if this replica dies it comes up again, and each step is safe to do twice.
"""

import contextlib
from collections.abc import Awaitable, Callable

from cardtable.errors import Refusal
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import report_error
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.keys import SHARDS
from cardtable.store.packed import PackedStore, Queue

BATCH = 10
LEASE = 5_000
FAULTY_TABLE_PAUSE = 600_000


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

    async def work_off(
        self, step: Callable[[str], Awaitable[None]], can_work: Callable[[], bool]
    ) -> None:
        """Until nothing is due. The shards take turns, and one that fails is left for next time."""
        await self._clock.ensure_set()
        shards = list(SHARDS)
        while shards:
            shard = shards.pop(0)
            with contextlib.suppress(StoreUnavailable):
                if await self._has_due(shard) and can_work() and await self._batch(shard, step):
                    shards.append(shard)

    async def _has_due(self, shard: int) -> bool:
        oldest = await self._store.oldest(shard, self._queue)
        overdue = -1 if oldest is None else self._due_by() - oldest
        self._overdue[shard] = max(0, overdue)
        metrics.HISTORY_BACKLOG.labels(self._queue).set(max(self._overdue) / 1000)
        return overdue >= 0

    async def _batch(self, shard: int, step: Callable[[str], Awaitable[None]]) -> bool:
        """Whether all went well."""
        due_by, went_well = self._due_by(), True
        for table_id in await self._store.take(shard, self._queue, due_by, due_by + LEASE, BATCH):
            try:
                await step(table_id)
            except StoreUnavailable:
                raise
            except Refusal:
                went_well = False  # The archive has refused it, or it is for a newer replica.
            except Exception as error:
                error.add_note(f"while packing or archiving table {table_id}")
                report_error(error)
                await self._store.postpone(table_id, self._queue, due_by + FAULTY_TABLE_PAUSE)
        return went_well

    def _due_by(self) -> int:
        return self._clock.settled_now() - self._wait
