"""Taking due `table.ended` webhooks from the outbox, and recording what became of each."""

import contextlib
from collections import Counter
from collections.abc import Collection
from functools import partial

from cardtable.runtime.jobs.webhooks.attempts import LEASE, Attempts, report_giving_up
from cardtable.runtime.jobs.webhooks.pacing import GIVE_UP_AFTER
from cardtable.runtime.jobs.webhooks.sender import Sender
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.tasks import Tasks
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.keys import SHARDS
from cardtable.store.webhooks.outbox import Outbox

SWEEP_INTERVAL = 0.5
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
        self._tenants = list(tenants)
        self._attempts = Attempts(tenants, sender, clock)
        self._outbox = outbox
        self._clock = clock
        self._tasks = tasks
        self._under_way: Counter[str] = Counter()
        self._steps_back_handled = [0] * len(SHARDS)

    async def sweep(self, shard: int) -> None:
        if self._steps_back_handled[shard] < self._clock.steps_back:
            await self._rewind(shard)
        while self._clock.is_set:
            now = self._clock.now()
            tenants = [t for t in self._attempts.allowed(now) if self._under_way[t] < BUSY]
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
        steps = self._clock.steps_back
        self._attempts.forget_holds()
        await self._outbox.make_all_due(shard, self._tenants, self._clock.now())
        self._steps_back_handled[shard] = steps

    async def _expire(self, shard: int, known_tenants: Collection[str]) -> None:
        now, announced = self._clock.settled_now(), await self._outbox.announced(shard)
        long_ago = now - GIVE_UP_AFTER
        unserved = {*known_tenants, *announced}.difference(self._tenants)
        tenants = [tenant for tenant in unserved if announced.get(tenant, 0) < long_ago]
        tenants += self._attempts.held_back()
        take = partial(self._outbox.take_due, shard, tenants, long_ago, long_ago + LEASE)
        while tenants and (taken := await take(EXPIRED_AT_ONCE)):
            for tenant, table_id in taken:
                why = "no replica has its address" if tenant in unserved else "held back"
                report_giving_up(tenant, table_id, error=why)
                await self._outbox.remove(tenant, table_id)
        for tenant in unserved.intersection(announced):
            if announced[tenant] < now - FORGET_TENANT_AFTER:
                await self._outbox.forget(shard, tenant)

    async def _deliver(self, tenant: str, table_id: str) -> None:
        try:
            with contextlib.suppress(StoreUnavailable):  # The lease will run out.
                pending, message_id = await self._outbox.read(table_id), f"msg_{table_id}"
                retry = pending and await self._attempts.make(tenant, table_id, message_id, pending)
                if retry:
                    await self._outbox.retry(tenant, table_id, *retry)
                else:
                    await self._outbox.remove(tenant, table_id)
        finally:
            self._under_way[tenant] -= 1
