"""The steps of `cardtable migrate`, each raced. tests/upgrades runs the command itself."""

import asyncio

import pytest

from cardtable.errors import Refusal
from cardtable.store import probe
from cardtable.store.connection import lua
from cardtable.store.keys import SHARD_KEYS, new_table_id, shard_of
from tests.support.formats import format_of, hold_at_format_1, recorded


@pytest.fixture
async def begun(memory):
    """A replica, the command's replica, and a table of format 1 that is still to be migrated."""
    hold_at_format_1(memory.redis)
    one, command = await memory.replica(), await memory.replica()
    table_id = await one.portal.new_table()
    before_it_began = memory.checkpoint()
    await command.parts.migration.begin()
    return one, command, table_id, before_it_began


def start_shard(command, table_id):
    return asyncio.create_task(command.parts.migration.finish_shard(shard_of(table_id)))


async def test_a_move_that_gets_in_first_is_kept(memory, begun):
    one, command, table_id, _ = begun
    stop, walk = command.stop_before(lua.COMMIT), start_shard(command, table_id)
    await stop.reached()
    dealt = await one.portal.call("Deal", tableId=table_id)
    stop.resume()
    assert (await walk).changed == 0
    table = (await command.portal.call("GetTable", tableId=table_id))["table"]
    assert (table["cursor"], format_of(memory.redis, table_id)) == (dealt["table"]["cursor"], 2)


async def test_a_table_that_is_deleted_meanwhile_stays_deleted(memory, begun):
    one, command, table_id, _ = begun
    stop, walk = command.stop_before(lua.COMMIT), start_shard(command, table_id)
    await stop.reached()
    await one.portal.call("CloseTable", tableId=table_id)
    await one.portal.call("DeleteTable", tableId=table_id)
    stop.resume()
    assert (await walk).changed == 0
    assert memory.redis.keys(f"*{table_id}") == []


async def test_a_table_gets_its_index_entries_anew_even_in_the_middle_of_a_deal(memory):
    hold_at_format_1(memory.redis)
    one = await memory.replica()
    table_id = await one.portal.new_table()
    await one.portal.call("Deal", tableId=table_id)
    memory.redis.delete(SHARD_KEYS[shard_of(table_id)].lists)
    await one.parts.migration.begin()
    assert (await start_shard(one, table_id)).changed == 1
    assert [table["id"] for table in (await one.portal.call("ListTables"))["tables"]] == [table_id]


async def test_a_table_whose_migration_a_failover_undoes_is_migrated_again(memory, begun):
    _, command, table_id, _ = begun
    fail_over = memory.checkpoint()
    stop, walk = command.stop_after(lua.COMMIT), start_shard(command, table_id)
    await stop.reached()
    fail_over()
    stop.resume()
    await walk
    assert format_of(memory.redis, table_id) == 2


async def test_a_shard_that_goes_back_to_before_the_start_is_not_called_migrated(memory, begun):
    _, command, table_id, restore = begun
    restore()
    with pytest.raises(Refusal) as caught:
        await start_shard(command, table_id)
    assert "run it again" in caught.value.detail
    assert max(recorded(memory.redis, "migrated")) == 1


async def test_this_release_is_not_taken_for_an_old_one_and_no_bait_is_left(memory, monkeypatch):
    one = await memory.replica()
    memory.redis.zadd(SHARD_KEYS[0].timers, {new_table_id(0): -1000})  # Of a run that was killed.
    monkeypatch.setattr(probe, "PATIENCE", 0.1)
    looking = asyncio.create_task(one.parts.migration.finds_old_replica())
    while not looking.done():
        assert await one.parts.store.take_due(0, 2**50, 2**50, 10) == []
    assert not await looking
    assert memory.redis.keys("*:timers") == []
