"""Delivering webhooks, signed as Standard Webhooks specifies."""

import asyncio
import base64
import contextlib
import hmac
import logging
from collections import Counter
from collections.abc import Mapping

import httpx

from cardtable.runtime.access.credentials import Credentials
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.tasks import Tasks
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.outbox import Outbox, PendingWebhook

log = logging.getLogger(__name__)

SWEEP_INTERVAL = 0.5
REPLY_LIMIT = 10
LEASE = (REPLY_LIMIT + 5) * 1000
FIRST_PAUSE, LONGEST_PAUSE, GIVE_UP_AFTER = 2_000, 6 * 3_600_000, 3 * 24 * 3_600_000
BUSY = 32
"""A tenant with this many deliveries under way is given no more, and holds up no other."""
TAKEN_AT_ONCE = 4


class Webhooks:
    def __init__(
        self,
        addresses: Mapping[str, str],
        outbox: Outbox,
        credentials: Credentials,
        clock: Clock,
        tasks: Tasks,
    ) -> None:
        self._addresses = addresses
        self._outbox = outbox
        self._credentials = credentials
        self._clock = clock
        self._tasks = tasks
        self._under_way: Counter[str] = Counter()
        # One pool a tenant, which BUSY bounds. Loading the trusted certificates is slow.
        trust = httpx.create_ssl_context() if addresses else True
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=BUSY)
        self._http = {
            tenant: httpx.AsyncClient(verify=trust, limits=limits, timeout=None)
            for tenant in addresses
        }

    async def sweep(self, shard: int) -> None:
        while self._clock.is_set:
            tenants = [tenant for tenant in self._addresses if self._under_way[tenant] < BUSY]
            if not tenants:
                return
            now = self._clock.now()
            taken = await self._outbox.take_due(shard, tenants, now, now + LEASE, TAKEN_AT_ONCE)
            for tenant, table_id in taken:
                self._under_way[tenant] += 1
                self._tasks.start(self._deliver(tenant, table_id))
            if len(taken) < TAKEN_AT_ONCE:
                return

    async def close(self) -> None:
        for client in self._http.values():
            await client.aclose()

    async def _deliver(self, tenant: str, table_id: str) -> None:
        try:
            with contextlib.suppress(StoreUnavailable):  # The lease will run out.
                pending = await self._outbox.read(table_id)
                failure = pending and await self._post(tenant, table_id, pending.body)
                if pending and failure:
                    await self._give_up_or_retry(tenant, table_id, pending, failure)
                else:
                    await self._outbox.remove(tenant, table_id)
        finally:
            self._under_way[tenant] -= 1

    async def _post(self, tenant: str, table_id: str, body: bytes) -> str | None:
        """Returns what went wrong, without the address, which may hold a credential."""
        request = self._http[tenant].stream(
            "POST",
            self._addresses[tenant],
            content=body,
            headers=self._headers(tenant, table_id, body),
        )
        try:
            async with asyncio.timeout(REPLY_LIMIT), request as response:
                if not response.is_success:
                    return f"HTTP {response.status_code}"
        except (httpx.HTTPError, TimeoutError) as error:
            return type(error).__name__
        metrics.WEBHOOKS.labels("delivered").inc()
        return None

    def _headers(self, tenant: str, table_id: str, body: bytes) -> dict[str, str]:
        message_id, sent = f"msg_{table_id}", str(self._clock.now() // 1000)
        signed = f"{message_id}.{sent}.".encode() + body
        signatures = [
            "v1," + base64.b64encode(hmac.digest(secret, signed, "sha256")).decode()
            for owner, secret in self._credentials.keyring.webhook_secrets
            if owner == tenant
        ]
        return {
            "content-type": "application/json",
            "user-agent": "cardtable",
            "webhook-id": message_id,
            "webhook-timestamp": sent,
            "webhook-signature": " ".join(signatures),
        }

    async def _give_up_or_retry(
        self, tenant: str, table_id: str, pending: PendingWebhook, failure: str
    ) -> None:
        now, attempts = self._clock.now(), pending.attempts + 1
        fields = {"tenant": tenant, "tableId": table_id, "attempts": attempts, "error": failure}
        if now - pending.time >= GIVE_UP_AFTER:
            metrics.WEBHOOKS.labels("expired").inc()
            log.error("Gave up on a webhook", extra={"fields": fields})
            await self._outbox.remove(tenant, table_id)
        else:
            metrics.WEBHOOKS.labels("failed").inc()
            log.warning("A webhook was not delivered", extra={"fields": fields})
            pause = min(FIRST_PAUSE << pending.attempts, LONGEST_PAUSE)
            await self._outbox.retry(tenant, table_id, now + pause, attempts)
