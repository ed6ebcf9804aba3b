"""Packing one table, and moving one to the archive. Each is safe to cut short, and to do twice.

These block for milliseconds, and on the database for longer, so they have a process of their own.
"""

from collections.abc import Awaitable
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, Protocol

from cardtable.errors import Refusal
from cardtable.runtime.history.packed_receipts import pack_receipts
from cardtable.store.connection.client import Client, StoreUnavailable
from cardtable.store.packed import CommandForbidden, PackedStore
from cardtable.store.tables import TableStore, mark_of
from cardtable.wire import stored
from cardtable.wire.packed_log import pack_log

if TYPE_CHECKING:
    from cardtable.archive.urls import ArchiveUrl


class Result(Enum):
    PACKED = auto()
    ARCHIVED = auto()
    ENDED_TWICE = auto()
    """The archive had the table with another ending, and has kept that."""
    NOT_NEEDED = auto()
    """Another replica was first, or the table has changed or gone."""
    FOR_A_NEWER_REPLICA = auto()
    REDIS_FAILED = auto()
    REDIS_FORBIDS = auto()
    ARCHIVE_FAILED = auto()
    INTERRUPTED = auto()


class Report(NamedTuple):
    result: Result
    cause: str = ""


class StepRunner(Protocol):
    def pack(self, table_id: str, now: int) -> Awaitable[Report]: ...

    def move(self, table_id: str) -> Awaitable[Report]: ...

    async def close(self) -> None: ...


class Steps:
    def __init__(self, client: Client, archive: "ArchiveUrl | None") -> None:
        self._tables = TableStore(client, b"")
        self._store = PackedStore(client)
        self._database = None
        if archive:
            from cardtable.archive.database import Database
            from cardtable.archive.tables import ArchivedTables

            self._database = Database(archive)
            self._archive = ArchivedTables(self._database)

    def pack(self, table_id: str, now: int) -> Awaitable[Report]:
        return _reported(self._pack(table_id, now))

    def move(self, table_id: str) -> Awaitable[Report]:
        return _reported(self._move(table_id))

    async def close(self) -> None:
        if self._database:
            self._database.close()

    async def _pack(self, table_id: str, now: int) -> Report:
        table = await self._store.read_unpacked(table_id)
        if table is None:
            return await self._leave_the_queue_if_gone(table_id)
        # One that has changed since it was packed has new receipts, but no event follows an end.
        log = table.fields.get(b"log")
        if log is None:
            state, entries = stored.load(table.fields[b"state"]), table.entries
            if len(entries) != state.table.version or mark_of(entries[-1]) != state.mark:
                if await self._store.read_unpacked(table_id) == table:
                    raise stored.DamagedTable("The log does not end where the table does")
                return Report(Result.NOT_NEEDED)
            if not state.table.ending:
                return Report(Result.NOT_NEEDED)  # A failover has just undone its ending.
            log = pack_log(entries)
        receipts = pack_receipts(table.receipts, table.fields.get(b"receipts", b""))
        is_first = await self._store.pack(table_id, table, log, receipts, now)
        return Report(Result.PACKED if is_first else Result.NOT_NEEDED)

    async def _move(self, table_id: str) -> Report:
        """The table leaves Redis only once the archive has committed it. So it is always in one or
        both, and a reader that looks in Redis first cannot miss it."""
        from cardtable.archive.database import DatabaseError
        from cardtable.archive.tables import Arrival

        packed = await self._store.read_packed(table_id)
        if packed is None:
            return await self._leave_the_queue_if_gone(table_id)
        try:
            arrival = self._archive.add(packed, stored.load(packed.state).table)
        except DatabaseError as error:
            return Report(Result.ARCHIVE_FAILED, str(error))
        await self._tables.erase(table_id, packed.revision, archived=True)
        if arrival is Arrival.KNOWN:
            return Report(Result.NOT_NEEDED)
        return Report(Result.ARCHIVED if arrival is Arrival.ADDED else Result.ENDED_TWICE)

    async def _leave_the_queue_if_gone(self, table_id: str) -> Report:
        await self._tables.erase(table_id, b"")
        return Report(Result.NOT_NEEDED)


async def _reported(step: Awaitable[Report]) -> Report:
    try:
        return await step
    except CommandForbidden:
        return Report(Result.REDIS_FORBIDS)
    except StoreUnavailable:
        return Report(Result.REDIS_FAILED)
    except Refusal:
        return Report(Result.FOR_A_NEWER_REPLICA)
