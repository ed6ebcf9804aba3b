"""Packing each table some time after its end.

Only a commit in stored format 2 puts a table in the queue, so an earlier release, which would find
no events at a packed table, refuses it by its format.
"""

import asyncio
import logging
import math
import time

from cardtable.errors import Reason, Refusal
from cardtable.runtime.history.backlog import Backlog
from cardtable.runtime.history.packed_receipts import pack_receipts
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.store.packed import CommandForbidden, PackedStore, Unpacked
from cardtable.store.tables import TableStore, mark_of
from cardtable.wire import stored
from cardtable.wire.packed_log import pack_log

log = logging.getLogger(__name__)

FORBIDDEN_PAUSE = 60.0


class Packer:
    def __init__(
        self, tables: TableStore, store: PackedStore, clock: Clock, archive_after: int
    ) -> None:
        self._tables = tables
        self._store = store
        self._clock = clock
        self._backlog = Backlog(store, clock, "unpacked", archive_after)
        self._forbidden_until = -math.inf

    async def sweep(self) -> None:
        await self._backlog.work_off(self._pack, self._may_pack)

    def _may_pack(self) -> bool:
        return time.monotonic() >= self._forbidden_until

    async def _pack(self, table_id: str) -> None:
        table = await self._read(table_id)
        if table is None:
            await self._tables.erase(table_id, b"")  # It is gone, and leaves the queue too.
            return
        if b"log" not in table.fields and not _has_whole_log(table):
            again = await self._store.read_unpacked(table_id)
            if again == table:
                raise stored.DamagedTable("The log does not end where the table does")
            return  # It was packed or erased between the two reads.
        packed_log, receipts = await asyncio.to_thread(_packed, table)
        if await self._store.pack(table_id, table, packed_log, receipts, self._clock.now()):
            metrics.HISTORY_TABLES.labels("packed").inc()

    async def _read(self, table_id: str) -> Unpacked | None:
        try:
            return await self._store.read_unpacked(table_id)
        except CommandForbidden:
            if self._may_pack():
                log.warning("Ended tables are not being packed: add +hgetall to Redis's ACL user")
            self._forbidden_until = time.monotonic() + FORBIDDEN_PAUSE
            raise Refusal(Reason.STORE_UNAVAILABLE, "Redis forbids HGETALL") from None


def _has_whole_log(table: Unpacked) -> bool:
    state, entries = stored.load(table.fields[b"state"]), table.entries
    if state.table.ending is None:
        return False
    return len(entries) == state.table.version and mark_of(entries[-1]) == state.mark


def _packed(table: Unpacked) -> tuple[bytes, bytes]:
    """A table that is changed after it was packed has new receipts, but no event follows an end."""
    return (
        table.fields.get(b"log") or pack_log(table.entries),
        pack_receipts(table.receipts, table.fields.get(b"receipts", b"")),
    )
