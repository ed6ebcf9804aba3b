"""The store's parts on one Redis URL, and commits made of plain bytes."""

import asyncio
import contextlib
import os
from typing import NamedTuple

from redis import RedisError

from cardtable.store.clock import CLOCK_KEYS
from cardtable.store.connection.client import Client
from cardtable.store.connection.pipeline import CommitWait
from cardtable.store.connection.subscriber import Subscriber
from cardtable.store.connection.urls import read_redis_url
from cardtable.store.index import Index
from cardtable.store.keys import FORMAT_KEYS, new_table_id
from cardtable.store.tables import Commit, Extras, TableStore
from cardtable.store.webhooks.outbox import Outbox
from tests.support.waiting import PATIENCE

FAR_OFF = 2**50


class Store(NamedTuple):
    client: Client
    tables: TableStore
    index: Index
    outbox: Outbox
    subscriber: Subscriber

    async def made(self, commit):
        assert await self.tables.commit(commit) is None
        return commit

    @contextlib.asynccontextmanager
    async def listening(self, *table_ids):
        """Gives a function that waits for the next ring, once every subscription stands."""
        rings = asyncio.Queue()

        async def next_ring():
            return await asyncio.wait_for(rings.get(), PATIENCE)

        for table_id in table_ids:
            self.subscriber.listen(table_id)
        task = asyncio.create_task(self.subscriber.run(lambda *ring: rings.put_nowait(ring)))
        try:
            first = {await next_ring() for _ in table_ids}
            assert first == {(table_id, None) for table_id in table_ids}
            yield next_ring
        finally:
            task.cancel()
            await asyncio.wait([task])


@contextlib.asynccontextmanager
async def connected(url, wait=CommitWait.NONE):
    client = Client(read_redis_url(url), wait)
    try:
        with contextlib.suppress(RedisError):
            await client.nodes.locate()
        subscriber = Subscriber(client.nodes)
        tables = TableStore(client, subscriber.own_suffix)
        yield Store(client, tables, Index(client), Outbox(client), subscriber)
    finally:
        await client.close()


def creation(shard=0, **fields):
    return _commit(new_table_id(shard), b"", bytes(8), **fields)


def change(earlier, **fields):
    return _commit(earlier.table_id, earlier.revision, earlier.revision, **fields)


def _commit(table_id, expected, mark, events=(b"event",), due=FAR_OFF, **extras):
    revision, receipt_id = os.urandom(8), extras.pop("receipt_id", os.urandom(16))
    state, receipt = b"state \0\xff" + revision, b"receipt" + revision
    more = Extras(**extras) if extras else None
    return Commit(table_id, expected, mark, revision, state, events, due, receipt_id, receipt, more)


def contents(redis):
    """Every key on every master, with its value, but for the records of the stored format."""
    clients = [master.client for master in redis.masters()]
    keys = [(client, key) for client in clients for key in client.scan_iter(count=1000)]
    return {key: _value(client, key) for client, key in keys if key not in FORMAT_KEYS + CLOCK_KEYS}


def _value(client, key):
    kind = client.type(key)
    if kind == b"string":
        return client.get(key)
    if kind == b"hash":
        return client.hgetall(key)
    if kind == b"zset":
        return client.zrange(key, 0, -1, withscores=True)
    return client.lrange(key, 0, -1)
