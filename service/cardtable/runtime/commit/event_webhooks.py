"""The webhooks that a commit stores for a table that asked for `webhookEvents`."""

from collections.abc import Container

from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.store.keys import SHARDS
from cardtable.store.tables import Extras
from cardtable.store.webhooks.event_outbox import EventWebhook, EventWebhooks
from cardtable.tables.table import Change
from cardtable.tables.webhook_events import TURN_STARTED, turn_has_passed, webhook_events
from cardtable.wire.outbound.webhooks import webhook_body


class EventWebhookWriter:
    def __init__(self, tenants: Container[str], backlog: int) -> None:
        """`tenants` are those with an address. Each may have `backlog` webhooks waiting."""
        self._tenants = tenants
        self._most_in_a_shard = backlog // len(SHARDS)

    def add_to(
        self, extras: Extras | None, before: Snapshot, after: Snapshot, change: Change, now: int
    ) -> Extras | None:
        settings, added = after.table.settings, []
        events = webhook_events(before.table, change) if settings.tenant in self._tenants else []
        for number, event in enumerate(events):
            # Revisions are random, so what is played again after a failover gets another id.
            unique = f"{settings.id}_{after.revision.hex()}{number}"
            name = settings.id if event.kind == TURN_STARTED else unique
            added.append(EventWebhook(name, f"msg_{unique}", webhook_body(after.views, event, now)))
        withdraws = turn_has_passed(before.table, after.table)
        if not (added or withdraws):
            return extras
        webhooks = EventWebhooks(settings.tenant, added, now, withdraws, self._most_in_a_shard)
        return (extras or Extras())._replace(event_webhooks=webhooks)
