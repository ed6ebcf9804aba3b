"""The lobby while released replicas may share its Redis."""

import pytest

from cardtable.store.keys import shard_of
from tests.support.errors import refused
from tests.support.formats import hold_at_format_1
from tests.support.tables import KING


@pytest.fixture
async def portal(memory):
    hold_at_format_1(memory.redis)
    return (await memory.replica()).portal


async def test_what_a_released_replica_would_drop_waits_for_the_migration(portal):
    old = await portal.new_table()
    await portal.call("CloseTable", tableId=old)
    for rpc, fields in [
        ("Rematch", {"tableId": old}),
        ("CreateTable", {"game": KING, "withJoinCode": True}),
        ("CreateTable", {"game": KING, "trackPresence": True}),
        ("QuickJoin", {"game": KING, "trackPresence": True}),
        ("QuickJoin", {"game": KING, "dealCount": 4}),
        ("QuickJoin", {"game": KING, "labels": {"stake": "5"}}),
    ]:
        with refused("MIGRATION_NEEDED"):
            await portal.acting_as("ann").call(rpc, **fields)
    assert len((await portal.call("ListTables"))["tables"]) == 1


async def test_a_pool_stays_in_the_shard_where_a_released_replica_looks(portal):
    replies = [await portal.acting_as(f"p{n}").call("QuickJoin", game=KING) for n in range(24)]
    table_ids = {reply["table"]["id"] for reply in replies}
    assert (len(table_ids), len(set(map(shard_of, table_ids)))) == (6, 1)
