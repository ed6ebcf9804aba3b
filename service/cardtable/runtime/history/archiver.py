"""Moving packed tables from Redis to the archive, and erasing them there when their time is up.

A table leaves Redis only once the archive has committed it. So it is always in one or both, and a
reader that looks in Redis first cannot miss it.
"""

import logging

from cardtable.runtime.history.archive_client import ArchiveClient, Arrival
from cardtable.runtime.history.backlog import Backlog
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.store.packed import PackedStore
from cardtable.store.tables import TableStore
from cardtable.wire import stored

log = logging.getLogger(__name__)

ERASING_BATCH = 50


class Archiver:
    def __init__(
        self, tables: TableStore, store: PackedStore, archive: ArchiveClient, clock: Clock
    ) -> None:
        self._tables = tables
        self._store = store
        self._archive = archive
        self._clock = clock
        self._backlog = Backlog(store, clock, "packed")

    async def sweep(self) -> None:
        await self._backlog.work_off(self._move, lambda: self._archive.is_up)

    async def erase_expired(self) -> None:
        await self._clock.ensure_set()
        while erased := await self._archive.erase_expired(ERASING_BATCH):
            metrics.HISTORY_TABLES.labels("expired").inc(erased)

    async def _move(self, table_id: str) -> None:
        packed = await self._store.read_packed(table_id)
        if packed is None:
            await self._tables.erase(table_id, b"")  # If it is gone, so is its place in the queue.
            return
        arrival = await self._archive.add(packed, stored.load(packed.state).table)
        if arrival is Arrival.ADDED:
            metrics.HISTORY_TABLES.labels("archived").inc()
        elif arrival is Arrival.DIFFERENT:
            metrics.HISTORY_TABLES.labels("ended_twice").inc()
            log.warning(
                "A table that Redis got back has ended a second time. The first ending stands",
                extra={"fields": {"tableId": table_id}},
            )
        await self._tables.erase(table_id, packed.revision, archived=True)
