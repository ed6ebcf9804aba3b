"""Taking due webhooks from the outbox, and recording what became of each."""

import contextlib
import logging
from collections import Counter
from collections.abc import Collection
from functools import partial
from http import HTTPStatus

from cardtable.runtime.jobs.webhooks.pacing import GIVE_UP_AFTER, Throttle, retry_pause
from cardtable.runtime.jobs.webhooks.sender import REPLY_LIMIT, Failure, Sender
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.tasks import Tasks
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.keys import SHARDS
from cardtable.store.outbox import Outbox, PendingWebhook

log = logging.getLogger(__name__)

SWEEP_INTERVAL = 0.5
LEASE = (REPLY_LIMIT + 5) * 1000
BUSY = 32
"""A tenant with this many deliveries under way is given no more, and holds up no other."""
TAKEN_AT_ONCE = 4
EXPIRY_INTERVAL = 600.0
EXPIRED_AT_ONCE = 100
FORGET_TENANT_AFTER = 2 * GIVE_UP_AFTER
"""By then, the last webhook that was stored for it has expired."""


class Deliveries:
    def __init__(
        self, tenants: Collection[str], sender: Sender, outbox: Outbox, clock: Clock, tasks: Tasks
    ) -> None:
        """`tenants` are those whose address the sender has."""
        self._sender = sender
        self._outbox = outbox
        self._clock = clock
        self._tasks = tasks
        self._throttles = {tenant: Throttle() for tenant in tenants}
        self._under_way: Counter[str] = Counter()
        self._steps_back_handled = [0] * len(SHARDS)

    async def sweep(self, shard: int) -> None:
        if self._steps_back_handled[shard] < self._clock.steps_back:
            await self._rewind(shard)
        while self._clock.is_set:
            now = self._clock.now()
            tenants = [
                tenant
                for tenant, throttle in self._throttles.items()
                if self._under_way[tenant] < BUSY and throttle.allows(now)
            ]
            if not tenants:
                return
            taken = await self._outbox.take_due(shard, tenants, now, now + LEASE, TAKEN_AT_ONCE)
            for tenant, table_id in taken:
                self._under_way[tenant] += 1
                self._tasks.start(self._deliver(tenant, table_id))
            if len(taken) < TAKEN_AT_ONCE:
                return

    async def expire(self, known_tenants: Collection[str]) -> None:
        """Give up on what nobody tries: its tenant is held back, or no replica has its address."""
        for shard in SHARDS if self._clock.is_set else ():
            with contextlib.suppress(StoreUnavailable):
                await self._expire(shard, known_tenants)

    async def _rewind(self, shard: int) -> None:
        """Make every webhook due, or each would wait for as long as the time has stepped back."""
        steps, tenants = self._clock.steps_back, list(self._throttles)
        self._throttles = {tenant: Throttle() for tenant in tenants}
        await self._outbox.make_all_due(shard, tenants, self._clock.now())
        self._steps_back_handled[shard] = steps

    async def _expire(self, shard: int, known_tenants: Collection[str]) -> None:
        now, announced = self._clock.settled_now(), await self._outbox.announced(shard)
        long_ago = now - GIVE_UP_AFTER
        unserved = {*known_tenants, *announced} - self._throttles.keys()
        tenants = [tenant for tenant in unserved if announced.get(tenant, 0) < long_ago]
        tenants += [tenant for tenant, throttle in self._throttles.items() if throttle.is_engaged]
        take = partial(self._outbox.take_due, shard, tenants, long_ago, long_ago + LEASE)
        while tenants and (taken := await take(EXPIRED_AT_ONCE)):
            for tenant, table_id in taken:
                why = "no replica has its address" if tenant in unserved else "held back"
                await self._give_up(tenant, table_id, error=why)
        for tenant in unserved.intersection(announced):
            if announced[tenant] < now - FORGET_TENANT_AFTER:
                await self._outbox.forget(shard, tenant)

    async def _deliver(self, tenant: str, table_id: str) -> None:
        try:
            with contextlib.suppress(StoreUnavailable):  # The lease will run out.
                if pending := await self._outbox.read(table_id):
                    await self._attempt(tenant, table_id, pending)
                else:
                    await self._outbox.remove(tenant, table_id)
        finally:
            self._under_way[tenant] -= 1

    async def _attempt(self, tenant: str, table_id: str, pending: PendingWebhook) -> None:
        now = self._clock.now()
        if failure := await self._sender.send(tenant, f"msg_{table_id}", pending.body, now):
            await self._failed(tenant, table_id, pending, failure)
        else:
            metrics.WEBHOOKS.labels("delivered").inc()
            self._throttles[tenant].succeeded()
            await self._outbox.remove(tenant, table_id)

    async def _failed(
        self, tenant: str, table_id: str, pending: PendingWebhook, failure: Failure
    ) -> None:
        now, attempts, cause = self._clock.now(), pending.attempts + 1, failure.cause
        self._throttles[tenant].failed(failure, now)
        if self._clock.settled_now() - pending.time >= GIVE_UP_AFTER:
            await self._give_up(tenant, table_id, attempts=attempts, error=cause)
            return
        fields = {"tenant": tenant, "tableId": table_id, "attempts": attempts, "error": cause}
        if failure.status == HTTPStatus.GONE:
            metrics.WEBHOOKS.labels("gone").inc()
            log.error("A webhook's address is gone: its webhooks wait", extra={"fields": fields})
        else:
            metrics.WEBHOOKS.labels("failed").inc()
            log.warning("A webhook was not delivered", extra={"fields": fields})
        pause = retry_pause(failure, pending.attempts)
        await self._outbox.retry(tenant, table_id, now + pause, attempts)

    async def _give_up(self, tenant: str, table_id: str, **why: object) -> None:
        metrics.WEBHOOKS.labels("expired").inc()
        fields = {"tenant": tenant, "tableId": table_id, **why}
        log.error("Gave up on a webhook", extra={"fields": fields})
        await self._outbox.remove(tenant, table_id)
