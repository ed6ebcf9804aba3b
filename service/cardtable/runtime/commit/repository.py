"""Tables as Redis or the archive has them, with a cache of guesses in front."""

from collections.abc import Container, Sequence
from random import Random
from typing import NamedTuple

from cardtable.runtime.access.bans import Bans
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.cache import SnapshotCache
from cardtable.runtime.commit.event_webhooks import EventWebhookWriter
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
from cardtable.store.tables import Claimed, Commit, Extras, Found, TableStore, Webhook, WrongFormat
from cardtable.tables.removal import newcomers
from cardtable.tables.settings import Lifetimes
from cardtable.tables.table import Change, Table
from cardtable.wire import stored
from cardtable.wire.formats.schemas import NEWEST_FORMAT
from cardtable.wire.outbound.events import encode_events
from cardtable.wire.outbound.webhooks import table_ended_body
from cardtable.wire.values.cursors import MARK_SIZE, NOWHERE, Cursor

PACKING_FORMAT = 2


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
        bans: Bans,
        clock: Clock,
        cache: SnapshotCache,
        listeners: CommitListeners,
        pacer: Pacer,
        lifetimes: Lifetimes,
        webhook_tenants: Container[str],
        event_webhooks: EventWebhookWriter,
    ) -> None:
        self._store = store
        self._archive = archive
        self._gate = gate
        self._bans = bans
        self._cache = cache
        self._listeners = listeners
        self._pacer = pacer
        self._clock = clock
        # Revisions need to be unique but not secret, and this spares each move a system call.
        self._new_revision = Random().randbytes
        self._lifetimes = lifetimes
        self._webhook_tenants = webhook_tenants
        self._event_webhooks = event_webhooks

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
        table = change.stamped(now, self._lifetimes)
        table_id, previous = table.settings.id, before.cursor if before else NOWHERE
        revision = self._new_revision(MARK_SIZE)
        mark = revision if change.events else previous.mark
        shard = shard_of(table_id)
        stored_format = self._gate.guess(shard)
        prepared = stored.prepare(table, mark, before.stored if before else None, stored_format)
        snapshot = snapshot_of(revision, prepared, before)
        events = encode_events(table.settings.game, change.events, previous.version, now)
        state = stored.dump(prepared)
        if stored_format < NEWEST_FORMAT and not stored.fits_its_format(prepared, state, events):
            await self._gate.require(NEWEST_FORMAT, "This call", shard)
            return await self.commit(before, change, now, key, extras)
        all_extras, seats_people = extras, False
        # A table that changes format gets everything that the new one keeps beside it.
        if (
            before is None
            or before.stored.format != stored_format
            or index_entries.may_differ(before.table, table)
        ):
            all_extras = self._with_lists_and_webhook(extras or Extras(), snapshot, bool(events))
            people = newcomers(before.table if before else None, table)
            await self._bans.require_unbanned(table.settings.tenant, people)
            seats_people = bool(people)
        if table.settings.webhook_events and before:
            all_extras = self._event_webhooks.add_to(all_extras, before, snapshot, change, now)
        commit = Commit(
            table_id,
            before.revision if before else b"",
            previous.mark,
            revision,
            state,
            events,
            snapshot.due.time,
            key.id,
            key.receipt(previous.version, len(events)),
            all_extras,
            stored_format,
        )
        try:
            obstacle = await self._store.commit(commit)
        except BaseException as error:
            if isinstance(error, StoreUnavailable):
                self._listeners.unreachable.tell(shard)
            self._listeners.in_doubt.tell(table_id)
            raise
        finally:
            if seats_people:
                self._listeners.seated.tell(table)

        has_left_redis = isinstance(obstacle, Found) and obstacle.revision is None
        if has_left_redis and before and before.table.ending:
            if not await self._archive.amend(commit, table):
                return await self.read(table_id, key.id)
            obstacle = None
        if obstacle is None:
            self._cache.put(snapshot)
            committed = Committed(previous, snapshot, events)
            self._listeners.committed.tell(committed)
            return committed
        if isinstance(obstacle, WrongFormat):
            await self._gate.correct(shard)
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

    def _with_lists_and_webhook(self, extras: Extras, snapshot: Snapshot, news: bool) -> Extras:
        table = snapshot.table
        tenant = table.settings.tenant
        if news and table.ending and tenant in self._webhook_tenants:
            body = table_ended_body(snapshot.views)
            extras = extras._replace(webhook=Webhook(tenant, body, table.ending.time))
        if table.ending and snapshot.stored.format >= PACKING_FORMAT:
            extras = extras._replace(end_time=table.ending.time)
        return extras._replace(entries=index_entries.entries(table, snapshot.stored.format))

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
