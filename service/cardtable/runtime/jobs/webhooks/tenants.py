"""Which tenants have a webhook, by the settings of any replica.

While a setting is rolled out, only some replicas have it. Those announce the tenant in Redis, so
that the others also store a webhook when they end one of its tables.
"""

import asyncio
import contextlib
import itertools
from collections.abc import Collection

from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.tasks import Tasks
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.keys import SHARDS
from cardtable.store.webhooks.outbox import Outbox

READ_INTERVAL = 0.25
ANNOUNCE_INTERVAL = 60_000
ANNOUNCEMENT_LASTS = 3_600_000


class WebhookTenants:
    def __init__(self, own: Collection[str], outbox: Outbox, clock: Clock) -> None:
        self._own = own
        self._outbox = outbox
        self._clock = clock
        self._announced: dict[int, dict[str, int]] = {}
        """What each shard last said. Every shard has a copy, so that any of them may be down."""

    def __contains__(self, tenant: object) -> bool:
        # Before Redis has answered, a needless webhook is better than a missing one.
        if tenant in self._own or not self._announced:
            return True
        since = self._clock.now() - ANNOUNCEMENT_LASTS
        return isinstance(tenant, str) and any(
            times.get(tenant, since) > since for times in self._announced.values()
        )

    async def follow(self, tasks: Tasks) -> None:
        """Visit all the shards at once, and from then on one at a time."""
        for shard in SHARDS:
            tasks.start(self.visit(shard))
        for shard in itertools.cycle(SHARDS):
            await asyncio.sleep(READ_INTERVAL)
            tasks.start(self.visit(shard))

    async def visit(self, shard: int) -> None:
        """Read the shard's announcements, and renew this replica's own."""
        if not self._clock.is_set:
            return
        with contextlib.suppress(StoreUnavailable):
            times = self._announced[shard] = await self._outbox.announced(shard)
            now = self._clock.now()
            if stale := [t for t in self._own if abs(now - times.get(t, 0)) > ANNOUNCE_INTERVAL]:
                await self._outbox.announce(shard, stale, now)
