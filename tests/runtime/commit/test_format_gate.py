"""Which format is written, whatever has become of Redis."""

from itertools import count

import pytest
from google.protobuf.empty_pb2 import Empty

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commit import format_gate
from cardtable.runtime.commit.receipts import call_key
from cardtable.store.connection import lua
from cardtable.store.keys import (
    FORMAT_KEYS,
    SHARD_KEYS,
    SHARDS,
    shard_for,
    shard_of,
)
from cardtable.tables.callers import Caller
from cardtable.wire.formats import schemas
from tests.support.errors import refused
from tests.support.formats import format_of, hold_at_format_1, recorded
from tests.support.replica import TENANT
from tests.support.tables import KING


async def migrate(replica):
    await replica.parts.migration.begin()
    for shard in SHARDS:
        await replica.parts.migration.finish_shard(shard)


def in_shard(shard):
    """A requestId with which the tests' portal opens a table in this shard."""
    caller = Caller(TENANT, is_portal=True)
    ids = (f"request {number}" for number in count())
    return next(i for i in ids if shard_for(call_key(caller, i, Empty()).id) == shard)


@pytest.fixture
def labels_are_new(monkeypatch):
    """Stands for any field that format 1 lacks."""
    outline = dict(schemas.outline_of(1))
    outline["cardtable.stored.Settings"] = set(outline["cardtable.stored.Settings"]) - {15}
    monkeypatch.setattr(schemas, "outline_of", lambda _: outline)
    schemas.schema.cache_clear()
    yield
    schemas.schema.cache_clear()


async def test_an_empty_redis_starts_at_the_newest_format_with_its_first_table(memory):
    one = await memory.replica()
    assert await one.parts.gate.allows(2, migrated=True)
    assert memory.redis.keys("*:format") == []
    assert format_of(memory.redis, await one.portal.new_table()) == 2
    assert set(recorded(memory.redis, "migrated")) == {2}


async def test_an_empty_redis_is_not_remembered_as_new_once_the_release_has_used_it(memory):
    one = await memory.replica()
    assert await one.parts.gate.allows(2)
    hold_at_format_1(memory.redis)
    assert not await one.parts.gate.allows(2)
    assert format_of(memory.redis, await one.portal.new_table()) == 1


async def test_a_call_that_needs_the_newest_format_starts_an_empty_redis(memory):
    await (await memory.replica()).parts.gate.require(2, "This call")
    assert set(recorded(memory.redis, "writable")) == {2}


async def test_one_released_table_keeps_every_shard_at_format_1_even_when_it_has_gone(memory):
    hold_at_format_1(memory.redis)
    one = await memory.replica()
    assert format_of(memory.redis, await one.portal.new_table(requestId=in_shard(0))) == 1
    memory.redis.delete(*(keys.timers for keys in SHARD_KEYS))
    two = await memory.replica()
    assert not await two.parts.gate.allows(2, 9)
    assert format_of(memory.redis, await two.portal.new_table(requestId=in_shard(9))) == 1


async def test_a_released_replica_that_gets_in_first_keeps_its_shard(memory):
    one = await memory.replica()
    looks = [one.stop_after(lua.FORMAT) for _ in range(len(SHARDS) + 1)]
    creating = one.portal.start("CreateTable", game=KING, requestId=in_shard(5))
    for look in looks:
        await look.reached()
        if look is looks[-1]:
            hold_at_format_1(memory.redis, 5)  # After every shard has been found empty.
        look.resume()
    assert format_of(memory.redis, (await creating)["table"]["id"]) == 1
    assert not await one.parts.gate.allows(2)
    await migrate(one)
    await one.parts.gate.require(2, "This call", migrated=True)


async def test_two_new_replicas_that_start_a_redis_together_agree(memory):
    one, two = await memory.replica(), await memory.replica()
    stop = one.stop_after(lua.FORMAT)
    slow = one.portal.start("CreateTable", game=KING)
    await stop.reached()
    await two.portal.new_table()
    stop.resume()
    assert format_of(memory.redis, (await slow)["table"]["id"]) == 2
    assert set(recorded(memory.redis, "migrated")) == {2}


async def test_a_master_that_is_down_may_have_released_tables(memory):
    one = await memory.replica()
    one.client.dead_shards.add(5)
    assert format_of(memory.redis, await one.portal.new_table(requestId=in_shard(0))) == 1


async def test_a_master_that_is_down_holds_up_no_other_and_comes_back_empty_as_they_are(memory):
    await (await memory.replica()).portal.new_table(requestId=in_shard(1))
    two = await memory.replica()
    two.client.dead_shards.add(5)
    assert format_of(memory.redis, await two.portal.new_table(requestId=in_shard(0))) == 2
    assert await two.parts.gate.allows(2, 0)
    memory.redis.delete(FORMAT_KEYS[5])
    two.client.dead_shards.clear()
    assert format_of(memory.redis, await two.portal.new_table(requestId=in_shard(5))) == 2


@pytest.mark.parametrize("before", [1, 2])
async def test_a_flush_leaves_the_format_as_it_was(memory, before):
    if before == 1:
        hold_at_format_1(memory.redis)
    one = await memory.replica()
    await one.portal.new_table()
    memory.redis.flushall()
    assert format_of(memory.redis, await one.portal.new_table()) == before


async def test_a_restore_to_before_the_migration_takes_the_format_back(memory, monkeypatch):
    hold_at_format_1(memory.redis)
    one = await memory.replica()
    table_id = await one.portal.new_table()
    restore = memory.checkpoint()
    await migrate(one)
    await one.parts.gate.require(2, "This call", migrated=True)
    restore()
    await one.portal.call("Deal", tableId=table_id)
    assert format_of(memory.redis, table_id) == 1
    monkeypatch.setattr(format_gate, "TRUSTED_FOR", 0)
    assert not await one.parts.gate.allows(2, (shard_of(table_id) + 1) % len(SHARDS))


@pytest.mark.parametrize("stored_format", [1, 2])
async def test_a_move_is_one_round_trip(memory, stored_format):
    if stored_format == 1:
        hold_at_format_1(memory.redis)
    one = await memory.replica()
    table_id = await one.portal.new_table()
    one.client.sent.clear()
    await one.portal.call("Deal", tableId=table_id)
    assert one.client.sent == [lua.COMMIT.sha]


@pytest.mark.usefixtures("labels_are_new")
async def test_a_field_that_format_1_lacks_is_refused_until_the_moment_it_is_raised(memory):
    hold_at_format_1(memory.redis)
    one, command = await memory.replica(), await memory.replica()
    request = {"labels": {"room": "7"}, "requestId": "the same"}
    with refused("MIGRATION_NEEDED") as caught:
        await one.portal.new_table(**request)
    assert "`cardtable migrate`" in caught.value.detail
    assert memory.redis.keys("*:table:*") == []
    await one.portal.new_table()
    await command.parts.migration.begin()
    assert format_of(memory.redis, await one.portal.new_table(**request)) == 2


async def test_a_call_that_needs_every_table_migrated_waits_for_the_last_shard(memory):
    hold_at_format_1(memory.redis, SHARDS[-1])
    one = await memory.replica()
    gate, migration = one.parts.gate, one.parts.migration
    await migration.begin()
    await gate.require(2, "Banning")
    for shard in SHARDS:
        with pytest.raises(Refusal) as caught:
            await gate.require(2, "Listing by label", migrated=True)
        assert caught.value.reason is Reason.MIGRATION_NEEDED
        await migration.finish_shard(shard)
    await gate.require(2, "Listing by label", migrated=True)


async def test_a_commit_under_way_cannot_leave_an_old_table_behind_the_migration(memory):
    hold_at_format_1(memory.redis)
    one, command = await memory.replica(), await memory.replica()
    await one.portal.new_table(requestId=in_shard(3))
    await one.parts.gate.allows(2)
    stop = one.stop_before(lua.COMMIT)
    creating = one.portal.start("CreateTable", game=KING)
    await stop.reached()
    await migrate(command)
    stop.resume()
    assert format_of(memory.redis, (await creating)["table"]["id"]) == 2


async def test_a_replica_that_a_later_migration_left_behind_writes_nothing(memory):
    one = await memory.replica()
    table_id = await one.portal.new_table()
    for key in FORMAT_KEYS:
        memory.redis.hset(key, "writable", 3)
    for rpc, fields in [("Deal", {"tableId": table_id}), ("CreateTable", {"game": KING})]:
        with refused("STORE_UNAVAILABLE") as caught:
            await one.portal.call(rpc, **fields)
        assert "format 3" in caught.value.detail
    with pytest.raises(Refusal):
        await one.parts.migration.state()
