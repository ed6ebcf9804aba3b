"""Turning a change into all that its commit must write."""

from collections.abc import Container
from random import Random

from msgspec import Struct

from cardtable.runtime.access.bans import Bans
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.event_webhooks import EventWebhookWriter
from cardtable.runtime.commit.format_gate import FormatGate
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.snapshots import Committed, Snapshot, snapshot_of
from cardtable.store.keys import shard_of
from cardtable.store.tables import Commit, Extras, Webhook
from cardtable.tables.people.removal import newcomers
from cardtable.tables.settings import Lifetimes
from cardtable.tables.table import Change
from cardtable.wire import stored
from cardtable.wire.formats.schemas import NEWEST_FORMAT
from cardtable.wire.outbound.events import encode_events
from cardtable.wire.outbound.webhooks import table_ended_body
from cardtable.wire.values.cursors import MARK_SIZE, NOWHERE

PACKING_FORMAT = 2


class Draft(Struct, frozen=True, gc=False):
    commit: Commit
    if_stored: Committed
    seats_people: bool


class Drafter:
    def __init__(
        self,
        gate: FormatGate,
        bans: Bans,
        lifetimes: Lifetimes,
        webhook_tenants: Container[str],
        event_webhooks: EventWebhookWriter,
    ) -> None:
        self._gate = gate
        self._bans = bans
        self._lifetimes = lifetimes
        self._webhook_tenants = webhook_tenants
        self._event_webhooks = event_webhooks
        # Revisions need to be unique but not secret, and this spares each move a system call.
        self._new_revision = Random().randbytes

    async def draft(
        self,
        before: Snapshot | None,
        change: Change,
        now: int,
        key: IdempotencyKey,
        extras: Extras | None,
    ) -> Draft:
        """Refuses what the stored format cannot hold, and a seat for a banned player."""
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
            return await self.draft(before, change, now, key, extras)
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
        return Draft(commit, Committed(previous, snapshot, events), seats_people)

    def _with_lists_and_webhook(self, extras: Extras, snapshot: Snapshot, news: bool) -> Extras:
        table = snapshot.table
        tenant = table.settings.tenant
        if news and table.ending and tenant in self._webhook_tenants:
            body = table_ended_body(snapshot.views)
            extras = extras._replace(webhook=Webhook(tenant, body, table.ending.time))
        if table.ending and snapshot.stored.format >= PACKING_FORMAT:
            extras = extras._replace(end_time=table.ending.time)
        return extras._replace(entries=index_entries.entries(table, snapshot.stored.format))
