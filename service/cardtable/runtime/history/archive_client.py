"""The archive as the event loop uses it: in threads, with a limit on every wait.

Importing this loads SQLAlchemy, which a replica with no archive is spared.
"""

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from cardtable.archive.database import READERS, WRITERS, Database, DatabaseError
from cardtable.archive.tables import ArchivedTables
from cardtable.archive.urls import ArchiveUrl
from cardtable.runtime.history.lookup import ArchiveUnavailable
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.store.packed import PackedTable
from cardtable.tables.table import Table

log = logging.getLogger(__name__)

T = TypeVar("T")

PATIENCE = 3.0
PROMPT = 0.5
"""The longest that opening a table waits for the archive."""
WARNING_INTERVAL = 60.0


class ArchiveClient:
    def __init__(self, url: ArchiveUrl, clock: Clock) -> None:
        self.is_up = True
        """While it is not, calls are refused at once, so that they do not crowd out moves."""
        self._is_prompt = True
        self._clock = clock
        self._database = Database(url)
        self._tables = ArchivedTables(self._database)
        self._readers = ThreadPoolExecutor(READERS, "archive-reader")
        self._writers = ThreadPoolExecutor(WRITERS, "archive-writer")
        self._warned = -math.inf

    async def check(self) -> None:
        was_up, began = self.is_up, time.monotonic()
        try:
            await self._in_thread(self._readers, self._tables.ping)
        except ArchiveUnavailable:
            self.is_up = self._is_prompt = False
        else:
            self.is_up, self._is_prompt = True, time.monotonic() - began < PROMPT
            if not was_up:
                log.info("The archive is answering")
        metrics.ARCHIVE_UP.labels(self._database.dialect).set(self.is_up)

    async def find(
        self, table_ids: Sequence[str], *, log: bool = False, receipts: bool = False
    ) -> dict[str, PackedTable]:
        now = self._clock.settled_now()
        return await self._read(
            partial(self._tables.find, table_ids, now, log=log, receipts=receipts)
        )

    async def known(self, table_ids: Sequence[str]) -> Sequence[str]:
        return await self._read(partial(self._tables.known, table_ids))

    async def positions(
        self, names: Sequence[bytes], count: int, *, newest_first: bool, after: bytes | None
    ) -> list[bytes]:
        return await self._read(
            partial(self._tables.positions, names, count, newest_first=newest_first, after=after)
        )

    async def claimed_if_prompt(self, claims: Sequence[bytes]) -> str | None:
        """Nearly every request is new, so play does not wait for an archive that is down or slow.

        The price is that meanwhile the repeat of an archived table's request opens another table.
        """
        if self._is_prompt:
            with contextlib.suppress(ArchiveUnavailable, TimeoutError):
                async with asyncio.timeout(PROMPT):
                    now = self._clock.settled_now()
                    return await self._read(partial(self._tables.claimed, claims, now))
            self._is_prompt = False
        metrics.UNCHECKED_REQUESTS.inc()
        return None

    async def amend(
        self, expected: bytes, table: Table, change: Callable[[PackedTable], PackedTable]
    ) -> bool:
        return await self._write(partial(self._tables.amend, expected, table, change))

    async def add(self, packed: PackedTable, table: Table) -> None:
        await self._write(partial(self._tables.add, packed, table))

    async def revise(
        self, table_id: str, change: Callable[[PackedTable], PackedTable | None]
    ) -> bool:
        return await self._write(partial(self._tables.revise, table_id, change))

    async def delete(self, table: Table) -> None:
        await self._write(partial(self._tables.delete, table))

    async def erase_expired(self, most: int) -> int:
        now = self._clock.settled_now()
        return await self._write(partial(self._tables.erase_expired, now, most))

    def report_failure(self, cause: str) -> None:
        metrics.ARCHIVE_FAILURES.inc()
        if time.monotonic() - self._warned >= WARNING_INTERVAL:
            self._warned = time.monotonic()
            log.warning("The archive is failing: %s", cause)

    async def close(self) -> None:
        def finish() -> None:
            for threads in (self._readers, self._writers):
                threads.shutdown(cancel_futures=True)
            self._database.close()

        await asyncio.to_thread(finish)

    async def _read(self, work: Callable[[], T]) -> T:
        if not self.is_up:
            raise ArchiveUnavailable
        return await self._in_thread(self._readers, work)

    async def _write(self, work: Callable[[], T]) -> T:
        if not self.is_up:
            raise ArchiveUnavailable
        return await self._in_thread(self._writers, work)

    async def _in_thread(self, threads: ThreadPoolExecutor, work: Callable[[], T]) -> T:
        """Work that has begun goes on after the time is up, so a write may still be committed."""
        try:
            async with asyncio.timeout(PATIENCE):
                return await asyncio.get_running_loop().run_in_executor(threads, work)
        except (DatabaseError, TimeoutError) as error:
            self.report_failure(str(error) or "it gives no answer")
            raise ArchiveUnavailable from None
