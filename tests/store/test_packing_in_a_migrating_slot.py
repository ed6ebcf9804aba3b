"""While a slot migrates, a script cannot make a key there, even one that it has just removed."""

import pytest

from cardtable.server.settings.values import redis_url
from cardtable.store.connection.client import Client, StoreUnavailable
from cardtable.store.keys import SHARD_KEYS, shard_of
from cardtable.store.packed import PackedStore
from tests.store.stores import creation


@pytest.fixture
async def packed(redis):
    client = Client(redis_url(redis.url))
    yield PackedStore(client)
    await client.close()


@pytest.mark.parametrize("topology", ["cluster"], indirect=True)
async def test_packing_waits_and_loses_nothing(redis, store, packed):
    table_id = (await store.made(creation())).table_id
    keys = SHARD_KEYS[shard_of(table_id)]
    for queue in (keys.unpacked, keys.packed):
        redis.master(table_id).client.zadd(queue, {"another": 1})
    before = await packed.read_unpacked(table_id)
    with redis.migrating(table_id), pytest.raises(StoreUnavailable):
        await packed.pack(table_id, before, b"log", b"receipts", 1)
    assert await packed.read_unpacked(table_id) == before
    assert await packed.pack(table_id, before, b"log", b"receipts", 1)
