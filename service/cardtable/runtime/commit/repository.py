"""Tables as Redis or the archive has them, with a cache of guesses in front."""

from collections.abc import Sequence
from typing import NamedTuple

from cardtable.runtime.commit.cache import SnapshotCache
from cardtable.runtime.commit.drafts import Drafter
from cardtable.runtime.commit.format_gate import FormatGate
from cardtable.runtime.commit.listeners import CommitListeners
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.snapshots import Committed, Snapshot, snapshot_of
from cardtable.runtime.history.lookup import ArchiveLookup, unpacked
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import report_error
from cardtable.runtime.support.pacer import Pacer
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.keys import TABLE_ID, shard_of
from cardtable.store.notices import Notice
from cardtable.store.tables import Claimed, Extras, Found, TableStore, WrongFormat
from cardtable.tables.table import Change, Table
from cardtable.wire import stored
from cardtable.wire.values.cursors import Cursor


class Reading(NamedTuple):
    snapshot: Snapshot | None
    receipt: bytes | None = None
    entries: Sequence[bytes] = ()


class TableRepository:
    def __init__(
        self,
        store: TableStore,
        archive: ArchiveLookup,
        gate: FormatGate,
        drafter: Drafter,
        clock: Clock,
        cache: SnapshotCache,
        listeners: CommitListeners,
        pacer: Pacer,
    ) -> None:
        self._store = store
        self._archive = archive
        self._gate = gate
        self._drafter = drafter
        self._cache = cache
        self._listeners = listeners
        self._pacer = pacer
        self._clock = clock

    async def read(
        self, table_id: str, receipt_id: bytes = b"", versions: range = range(0)
    ) -> Reading:
        await self._clock.ensure_set()
        if not TABLE_ID.fullmatch(table_id):
            return Reading(None)
        guess = self._cache.get(table_id)
        known = guess.revision if guess else b""
        found = await self._store.read(
            table_id, known=known, receipt_id=receipt_id, versions=versions
        )
        if found.revision is None:
            (found,) = await self._archive.complete(
                [table_id], [found], log=bool(versions), receipts=bool(receipt_id)
            )
        return self._reading(table_id, await unpacked(found, receipt_id, versions), guess)

    async def read_log(self, table: Table) -> Found:
        """Its entries up to this version, and the packed log if they come from one."""
        table_id, versions = table.settings.id, range(1, table.version + 1)
        found = await self._store.read(table_id, versions=versions)
        (found,) = await self._archive.complete([table_id], [found], log=True)
        return await unpacked(found, b"", versions)

    async def read_many(self, table_ids: Sequence[str]) -> list[Snapshot]:
        """Those of these tables that exist and that this replica can read, in the same order."""
        await self._clock.ensure_set()
        table_ids = list(filter(TABLE_ID.fullmatch, table_ids))
        guesses = list(map(self._cache.get, table_ids))
        known = [guess.revision if guess else b"" for guess in guesses]
        in_redis = await self._store.read_many(table_ids, known)
        found = await self._archive.complete(table_ids, in_redis)
        snapshots = await self._pacer.collect(map(self._if_readable, table_ids, found, guesses))
        return list(filter(None, snapshots))

    async def commit(
        self,
        before: Snapshot | None,
        change: Change,
        now: int,
        key: IdempotencyKey,
        extras: Extras | None = None,
    ) -> Committed | Reading | Claimed:
        """Store the change, or else return what Redis has instead of `before`."""
        draft = await self._drafter.draft(before, change, now, key, extras)
        commit, committed = draft.commit, draft.if_stored
        table_id, table = commit.table_id, committed.snapshot.table
        try:
            obstacle = await self._store.commit(commit)
        except BaseException as error:
            if isinstance(error, StoreUnavailable):
                self._listeners.unreachable.tell(shard_of(table_id))
            self._listeners.in_doubt.tell(table_id)
            raise
        finally:
            if draft.seats_people:
                self._listeners.seated.tell(table)

        has_left_redis = isinstance(obstacle, Found) and obstacle.revision is None
        if has_left_redis and before and before.table.ending:
            if not await self._archive.amend(commit, table):
                return await self.read(table_id, key.id)
            obstacle = None
        if obstacle is None:
            self._cache.put(committed.snapshot)
            self._listeners.committed.tell(committed)
            return committed
        if isinstance(obstacle, WrongFormat):
            await self._gate.correct(shard_of(table_id))
            return await self.commit(before, change, now, key, extras)
        metrics.CONFLICTS.inc()
        if isinstance(obstacle, Claimed) or obstacle.receipt:
            # It may be this very commit, sent again after its reply was lost.
            self._listeners.in_doubt.tell(table_id)
        if isinstance(obstacle, Claimed):
            return obstacle
        reading = self._reading(table_id, obstacle, before)
        if reading.snapshot and reading.snapshot.table.ending and not reading.receipt:
            return await self.read(table_id, key.id)  # The commit does not see packed receipts.
        return reading

    async def has_receipt(self, table_id: str, key: IdempotencyKey) -> bool:
        return (await self.read(table_id, key.id)).receipt is not None

    async def claimed(self, shard: int, claim: bytes) -> str | None:
        """The table that answered a request which named none, if one did."""
        return await self._store.claimed(shard, claim)

    async def delete(self, snapshot: Snapshot) -> bool:
        """Remove an ended table from everywhere. False if it has changed."""
        await self._archive.delete(snapshot.table)
        return await self.erase(snapshot.table.settings.id, snapshot.revision)

    async def erase(self, table_id: str, revision: bytes) -> bool:
        self._cache.drop(table_id)
        return await self._store.erase(table_id, revision)

    def absorb(self, table_id: str, notice: Notice) -> Committed:
        """Learn of a commit from its notice."""
        snapshot = guess = self._cache.get(table_id)
        if snapshot is None or snapshot.revision != notice.revision:
            snapshot = self._decode(table_id, notice.revision, notice.state, guess)
            if guess is None or guess.table.version <= snapshot.table.version:
                self._cache.put(snapshot)
        previous = Cursor(snapshot.table.version - len(notice.events), notice.previous_mark)
        return Committed(previous, snapshot, notice.events)

    def _reading(self, table_id: str, found: Found, guess: Snapshot | None) -> Reading:
        if found.revision is None:
            self._cache.drop(table_id)
            return Reading(None)
        if guess is None or guess.revision != found.revision:
            self._cache.drop(table_id)
            guess = self._decode(table_id, found.revision, found.state or b"", guess)
            self._cache.put(guess)
        return Reading(guess, found.receipt, found.entries)

    def _if_readable(self, table_id: str, found: Found, guess: Snapshot | None) -> Snapshot | None:
        try:
            return self._reading(table_id, found, guess).snapshot
        except Exception as error:
            report_error(error)
            return None

    def _decode(
        self, table_id: str, revision: bytes, state: bytes, similar: Snapshot | None
    ) -> Snapshot:
        try:
            loaded = stored.load(state, similar.stored if similar else None)
        except Exception as error:
            error.add_note(f"while reading table {table_id}")
            raise
        return snapshot_of(revision, loaded, similar)
