"""Webhooks that are still to be delivered. Each tenant has its own queue in each shard."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cardtable.store.connection import lua
from cardtable.store.connection.client import Client
from cardtable.store.keys import key, outbox_key, shard_of, webhook_key


class PendingWebhook(NamedTuple):
    body: bytes
    time: int
    attempts: int


class Outbox:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def take_due(
        self, shard: int, tenants: Sequence[str], now: int, lease_end: int, most: int
    ) -> list[tuple[str, str]]:
        """Up to `most` for each tenant, as pairs of the tenant and the table's id."""
        keys = [outbox_key(shard, tenant) for tenant in tenants]
        taken = await self._client.script(shard, lua.TAKE_DUE, keys, (now, lease_end, most))
        return [
            (tenant, table_id.decode())
            for tenant, table_ids in zip(tenants, taken, strict=True)
            for table_id in table_ids
        ]

    async def make_all_due(self, shard: int, tenants: Sequence[str], now: int) -> None:
        keys = [outbox_key(shard, tenant) for tenant in tenants]
        await self._client.script(shard, lua.TAKE_DUE, keys, ("+inf", now, -1))

    async def read(self, table_id: str) -> PendingWebhook | None:
        command = ("HMGET", webhook_key(table_id), "body", "time", "attempts")
        body, time, attempts = await self._client.call(shard_of(table_id), command, confirmed=True)
        return PendingWebhook(body, int(time), int(attempts or 0)) if body else None

    async def retry(self, tenant: str, table_id: str, time: int, attempts: int) -> None:
        await self._settle(tenant, table_id, time, attempts)

    async def remove(self, tenant: str, table_id: str) -> None:
        await self._settle(tenant, table_id)

    async def pending(self, shard: int, tenant: str) -> list[str]:
        """The tables' ids. They are read at one go, since a retry could move one between pages."""
        command = ("ZRANGEBYSCORE", outbox_key(shard, tenant), "-inf", "+inf")
        return [table_id.decode() for table_id in await self._client.call(shard, command)]

    async def rewrite(self, table_id: str, change: Callable[[bytes], bytes]) -> None:
        """Change the body of a table's webhook, if it is still pending."""
        shard, keys = shard_of(table_id), (webhook_key(table_id),)
        while (old := await self.read(table_id)) and (body := change(old.body)) != old.body:
            bodies = ("body", old.body, body)
            await self._client.script(shard, lua.REWRITE_WEBHOOK, keys, bodies, confirmed=True)

    async def announced(self, shard: int) -> dict[str, int]:
        """The tenants that some replica has had an address for, and when it last said so."""
        command = ("ZRANGEBYSCORE", _tenants_key(shard), "-inf", "+inf", "WITHSCORES")
        found = await self._client.call(shard, command)
        pairs = zip(found[::2], found[1::2], strict=True)
        return {tenant.decode(): int(float(time)) for tenant, time in pairs}

    async def announce(self, shard: int, tenants: Sequence[str], now: int) -> None:
        pairs = [word for tenant in tenants for word in (str(now), tenant)]
        await self._client.call(shard, ("ZADD", _tenants_key(shard), *pairs))

    async def forget(self, shard: int, tenant: str) -> None:
        await self._client.call(shard, ("ZREM", _tenants_key(shard), tenant))

    async def _settle(self, tenant: str, table_id: str, *retry: int) -> None:
        shard = shard_of(table_id)
        keys = (outbox_key(shard, tenant), webhook_key(table_id))
        await self._client.script(shard, lua.SETTLE_WEBHOOK, keys, (table_id, *retry))


def _tenants_key(shard: int) -> bytes:
    return key(shard, "webhook-tenants")
