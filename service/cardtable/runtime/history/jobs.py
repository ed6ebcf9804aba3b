"""The jobs that look after ended tables: packing, archiving, and erasing from the archive.

Only a commit in stored format 2 queues a table for packing. So an earlier release, which would find
no events at a packed table, refuses the table by its format.
"""

import logging
import math
import time
from typing import TYPE_CHECKING

from cardtable.runtime.history.backlog import Backlog
from cardtable.runtime.history.steps import Result, StepRunner
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.store.packed import PackedStore

if TYPE_CHECKING:
    from cardtable.runtime.history.archive_client import ArchiveClient

log = logging.getLogger(__name__)

FORBIDDEN_PAUSE = 60.0
ERASING_BATCH = 50


class Packer:
    def __init__(
        self, steps: StepRunner, store: PackedStore, clock: Clock, archive_after: int
    ) -> None:
        self._steps = steps
        self._clock = clock
        self._backlog = Backlog(store, clock, "unpacked", archive_after)
        self._forbidden_until = -math.inf

    async def sweep(self) -> None:
        await self._backlog.work_off(self._pack, self._may_pack)

    def _may_pack(self) -> bool:
        return time.monotonic() >= self._forbidden_until

    async def _pack(self, table_id: str) -> Result:
        result, _ = await self._steps.pack(table_id, self._clock.settled_now())
        if result is Result.REDIS_FORBIDS:
            log.warning("Ended tables are not being packed: add +hgetall to Redis's ACL user")
            self._forbidden_until = time.monotonic() + FORBIDDEN_PAUSE
        return result


class Archiver:
    def __init__(
        self, steps: StepRunner, store: PackedStore, archive: "ArchiveClient", clock: Clock
    ) -> None:
        self._steps = steps
        self._archive = archive
        self._clock = clock
        self._backlog = Backlog(store, clock, "packed")

    async def sweep(self) -> None:
        await self._backlog.work_off(self._move, lambda: self._archive.is_up)

    async def erase_expired(self) -> None:
        await self._clock.ensure_set()
        while erased := await self._archive.erase_expired(ERASING_BATCH):
            metrics.HISTORY_TABLES.labels("expired").inc(erased)

    async def _move(self, table_id: str) -> Result:
        result, cause = await self._steps.move(table_id)
        if result is Result.ARCHIVE_FAILED:
            self._archive.report_failure(cause)
        elif result is Result.ENDED_TWICE:
            log.warning(
                "A table that Redis got back has ended a second time. The first ending stands",
                extra={"fields": {"tableId": table_id}},
            )
        return result
