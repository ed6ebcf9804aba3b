"""Webhooks other than `table.ended` that are still to be delivered.

They have keys of their own, so that no number of them stands in the way of an ending. A tenant has
three in each shard: the names of its webhooks by when each is due, the same names from the newest
to the oldest, and a hash with four fields for each name. commit.lua adds to them.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cardtable.store.connection import lua
from cardtable.store.connection.client import Client
from cardtable.store.keys import TABLE_ID_SIZE, digest, key, shard_of
from cardtable.store.webhooks.outbox import PendingWebhook


class EventKeys(NamedTuple):
    due: bytes
    ages: bytes
    """Scored by the negative of the time, so that what is over the limit comes last."""
    contents: bytes


class EventWebhook(NamedTuple):
    name: str
    """Begins with the table's id. A turn's is that alone, so a table never has two waiting."""
    id: str
    body: bytes


class EventWebhooks(NamedTuple):
    """What one commit does to its tenant's outbox."""

    tenant: str
    added: Sequence[EventWebhook]
    time: int
    withdraws_turn: bool
    most: int
    """Beyond this many in the shard, the oldest are dropped."""


def event_keys(shard: int, tenant: str) -> EventKeys:
    owner = digest(tenant, size=8).hex()
    return EventKeys(*(key(shard, f"event-outbox-{name}:{owner}") for name in EventKeys._fields))


def table_of(name: str) -> str:
    return name[:TABLE_ID_SIZE]


class EventOutbox:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def take_due(
        self, shard: int, tenants: Sequence[str], now: int, lease_end: int
    ) -> dict[str, str]:
        """The name of one webhook, for each of the tenants that has any due."""
        keys = [event_keys(shard, tenant).due for tenant in tenants]
        taken = await self._client.script(shard, lua.TAKE_DUE, keys, (now, lease_end, 1))
        return {t: names[0].decode() for t, names in zip(tenants, taken, strict=True) if names}

    async def make_all_due(self, shard: int, tenants: Sequence[str], now: int) -> None:
        keys = [event_keys(shard, tenant).due for tenant in tenants]
        await self._client.script(shard, lua.TAKE_DUE, keys, ("+inf", now, -1))

    async def made_before(self, shard: int, tenant: str, time: int | None = None) -> list[str]:
        """The names of the webhooks that are older than that, or of all."""
        ages, least = event_keys(shard, tenant).ages, "-inf" if time is None else -time
        names = await self._client.call(shard, ("ZRANGEBYSCORE", ages, least, "+inf"))
        return list(map(bytes.decode, names))

    async def read(self, tenant: str, name: str) -> tuple[str, PendingWebhook] | None:
        """The webhook's id, and the webhook."""
        shard, fields = shard_of(name), (name, f"{name} id", f"{name} time", f"{name} attempts")
        command = ("HMGET", event_keys(shard, tenant).contents, *fields)
        body, message_id, time, attempts = await self._client.call(shard, command, confirmed=True)
        if body is None:
            return None
        return message_id.decode(), PendingWebhook(body, int(time), int(attempts or 0))

    async def rewrite(self, tenant: str, name: str, change: Callable[[bytes], bytes]) -> None:
        """Change the body of a webhook, if it is still pending."""
        shard = shard_of(name)
        keys = (event_keys(shard, tenant).contents,)
        while found := await self.read(tenant, name):
            old = found[1].body
            if (new := change(old)) == old:
                return
            bodies = (name, old, new)
            await self._client.script(shard, lua.REWRITE_WEBHOOK, keys, bodies, confirmed=True)

    async def settle(self, tenant: str, name: str, message_id: str, *retry: int) -> int:
        """Remove the webhook or, given a time and a count of attempts, put it off.

        Returns how many of the tenant's the shard has dropped for want of room, since it last said.
        """
        shard = shard_of(name)
        keys = event_keys(shard, tenant)
        return int(
            await self._client.script(shard, lua.SETTLE_EVENT, keys, (name, message_id, *retry))
        )
