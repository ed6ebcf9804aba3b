"""ListTables with `label`."""

import pytest

from cardtable.store.keys import SHARD_KEYS, SHARDS
from tests.support.errors import refused
from tests.support.formats import hold_at_format_1
from tests.support.replica import OTHER_TENANT
from tests.support.tables import SASAKKI

GOLD = {"league": "gold"}


@pytest.fixture
async def portal(memory):
    return (await memory.replica()).portal


async def walk(portal, **filters):
    """The ids on each page."""
    pages, token = [], ""
    while token or not pages:
        page = await portal.call("ListTables", pageToken=token, **filters)
        pages.append([table["id"] for table in page["tables"]])
        token = page["nextPageToken"]
    return pages


async def listed(portal, **filters):
    return sorted(table_id for page in await walk(portal, **filters) for table_id in page)


def entry_count(memory):
    return sum(memory.redis.zcard(keys.lists) for keys in SHARD_KEYS)


async def test_pages_are_full_however_many_tables_lack_the_label(portal):
    wanted = []
    for _ in range(5):
        wanted.append(await portal.new_table(labels=GOLD | {"round": str(len(wanted))}))
        await portal.new_table(labels={"league": "silver"})
        await portal.new_table()
    await portal.replica.caller(OTHER_TENANT).new_table(labels=GOLD)
    assert list(map(len, await walk(portal, label="league=gold", pageSize=2))) == [2, 2, 1]
    assert await listed(portal, label="league=gold", pageSize=2) == sorted(wanted)
    assert await listed(portal, label="round=3") == [wanted[3]]


async def test_it_combines_with_the_other_filters_and_follows_a_table_to_its_end(portal, memory):
    king = await portal.new_table(seats=["ann"], labels=GOLD)
    sasakki = await portal.new_table(SASAKKI, ["bob"], labels=GOLD)
    before = entry_count(memory)
    await portal.new_table(seats=["bob"])
    unlabelled = entry_count(memory) - before
    await portal.call("CloseTable", tableId=king)
    for filters, found in [
        ({"game": SASAKKI}, sasakki),
        ({"playerId": "bob"}, sasakki),
        ({"status": "TABLE_STATUS_WAITING"}, sasakki),
        ({"status": "TABLE_STATUS_ABANDONED"}, king),
        ({"endedAfter": "2000-01-01T00:00:00Z"}, king),
    ]:
        assert await listed(portal, label="league=gold", **filters) == [found]
    await portal.call("CloseTable", tableId=sasakki)
    for table_id in (king, sasakki):
        await portal.call("DeleteTable", tableId=table_id)
    assert entry_count(memory) == unlabelled


async def test_a_label_is_matched_exactly_and_stays_text(portal):
    labels = [{"a": "b=c"}, {"a": ""}, {"a": "B"}, {"a": "b"}, {"a": "b "}, {"Şehir": "*\0%"}]
    table_ids = [await portal.new_table(labels=each) for each in labels]
    for each, table_id in zip(labels, table_ids, strict=True):
        assert await listed(portal, label="=".join(*each.items())) == [table_id]


@pytest.mark.parametrize(
    "label", ["league", "league:gold", "=gold", "k" * 64 + "=", "k=" + "v" * 256]
)
async def test_a_malformed_label_is_refused(portal, label):
    assert await portal.attempt("ListTables", label=label) == "INVALID_REQUEST"


async def test_a_page_token_is_tied_to_its_label(portal):
    for _ in range(2):
        await portal.new_table(labels=GOLD)
    token = (await portal.call("ListTables", label="league=gold", pageSize=1))["nextPageToken"]
    for label in ("", "league=silver"):
        with refused("INVALID_REQUEST"):
            await portal.call("ListTables", label=label, pageToken=token)


async def test_a_token_cannot_learn_labels_by_guessing(portal):
    table_id = await portal.new_table(labels=GOLD)
    for fields in ({}, {"tableId": table_id}):
        ann = await portal.with_token("ann", **fields)
        assert await ann.attempt("ListTables", label="league=gold") == "PORTAL_ONLY"
    assert await listed(portal.acting_as("ann"), label="league=gold") == [table_id]


async def test_earlier_tables_are_found_once_the_migration_is_complete(memory):
    hold_at_format_1(memory.redis)
    replica = await memory.replica()
    portal, migration = replica.portal, replica.parts.migration
    table_ids = [await portal.new_table(labels=GOLD) for _ in range(3)]
    await portal.call("Deal", tableId=table_ids[0])
    await portal.call("CloseTable", tableId=table_ids[1])
    before = entry_count(memory)
    await migration.begin()
    for shard in SHARDS:
        assert await portal.attempt("ListTables", label="league=gold") == "MIGRATION_NEEDED"
        await migration.finish_shard(shard)
    assert await listed(portal, label="league=gold") == sorted(table_ids)
    # One entry for each table, and one by its end for the table that has ended.
    assert entry_count(memory) == before + 4
