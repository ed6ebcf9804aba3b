"""Delivering the webhooks that tables ask for with `webhookEvents`.

A tenant is sent one at a time from each shard. So a flood of them takes few of a receiver's
connections, and no shard waits for another.
"""

import contextlib
import logging
from collections.abc import Collection

from cardtable.runtime.jobs.webhooks.attempts import LEASE, Attempts, report_giving_up
from cardtable.runtime.jobs.webhooks.pacing import GIVE_UP_AFTER
from cardtable.runtime.jobs.webhooks.sender import Sender
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.tasks import Tasks
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.keys import SHARDS
from cardtable.store.webhooks.event_outbox import EventOutbox, table_of
from cardtable.store.webhooks.outbox import Outbox

log = logging.getLogger(__name__)


class EventDeliveries:
    def __init__(
        self,
        tenants: Collection[str],
        sender: Sender,
        outbox: EventOutbox,
        announcements: Outbox,
        clock: Clock,
        tasks: Tasks,
    ) -> None:
        """`tenants` are those whose address the sender has."""
        self._tenants = list(tenants)
        self._attempts = Attempts(tenants, sender, clock)
        self._outbox = outbox
        self._announcements = announcements
        self._clock = clock
        self._tasks = tasks
        self._draining: set[tuple[int, str]] = set()
        self._steps_back_handled = [0] * len(SHARDS)

    async def sweep(self, shard: int) -> None:
        if not self._clock.is_set:
            return
        if self._steps_back_handled[shard] < (steps := self._clock.steps_back):
            self._attempts.forget_holds()
            await self._outbox.make_all_due(shard, self._tenants, self._clock.now())
            self._steps_back_handled[shard] = steps
        idle = [tenant for tenant in self._tenants if (shard, tenant) not in self._draining]
        for tenant, name in (await self._take(shard, idle)).items():
            self._draining.add((shard, tenant))
            self._tasks.start(self._drain(shard, tenant, name))

    async def expire(self, known_tenants: Collection[str]) -> None:
        """Give up on what is too old, even if nobody tries it."""
        for shard in SHARDS if self._clock.is_set else ():
            with contextlib.suppress(StoreUnavailable):
                for tenant in {*known_tenants, *await self._announcements.announced(shard)}:
                    await self._expire(shard, tenant)

    async def _expire(self, shard: int, tenant: str) -> None:
        long_ago = self._clock.settled_now() - GIVE_UP_AFTER
        for name in await self._outbox.made_before(shard, tenant, long_ago):
            found = await self._outbox.read(tenant, name)
            if found and found[1].time <= long_ago:
                report_giving_up(tenant, table_of(name), webhookId=found[0], error="too old")
                await self._settle(tenant, name, found[0])

    async def _take(self, shard: int, tenants: Collection[str]) -> dict[str, str]:
        now = self._clock.now()
        allowed = [tenant for tenant in self._attempts.allowed(now) if tenant in tenants]
        return await self._outbox.take_due(shard, allowed, now, now + LEASE) if allowed else {}

    async def _drain(self, shard: int, tenant: str, name: str | None) -> None:
        try:
            with contextlib.suppress(StoreUnavailable):  # The lease will run out.
                while name:
                    await self._deliver(tenant, name)
                    name = (await self._take(shard, [tenant])).get(tenant)
        finally:
            self._draining.remove((shard, tenant))

    async def _deliver(self, tenant: str, name: str) -> None:
        if found := await self._outbox.read(tenant, name):
            retry = await self._attempts.make(tenant, table_of(name), *found)
            await self._settle(tenant, name, found[0], *retry or ())
        else:
            await self._settle(tenant, name, "")

    async def _settle(self, tenant: str, name: str, message_id: str, *retry: int) -> None:
        if dropped := await self._outbox.settle(tenant, name, message_id, *retry):
            metrics.WEBHOOKS.labels("dropped").inc(dropped)
            fields = {"tenant": tenant, "count": dropped}
            log.error("Dropped the oldest webhooks: the backlog is full", extra={"fields": fields})
