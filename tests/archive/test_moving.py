"""Nothing is lost, and nothing comes back: each step of the move is cut, raced and undone."""

import asyncio
import logging
import re
from unittest import mock

import pytest

from cardtable.archive import tables as archived_tables
from cardtable.archive.database import DatabaseError
from cardtable.runtime.support.clock import Clock
from cardtable.store.connection import lua
from cardtable.store.keys import FORMAT_KEYS, table_keys
from cardtable.store.packed import PackedStore
from tests.support import recipes
from tests.support.in_memory import eventually
from tests.support.tables import KING

DAY = 86_400_000
LONG_AGO = "2020-01-01T00:00:00Z"


async def ended_table(portal, **fields):
    table_id = await portal.new_table(labels={"stake": "10"}, **fields)
    await portal.call("Deal", tableId=table_id, requestId="deal")
    await portal.call("CloseTable", tableId=table_id, requestId="close")
    return table_id


async def record(portal, table_id):
    table = (await portal.call("GetTable", tableId=table_id))["table"]
    events = (await portal.call("ListEvents", tableId=table_id))["events"]
    repeat = (await portal.call("Deal", tableId=table_id, requestId="deal"))["events"]
    listed = [each["id"] for each in (await portal.call("ListTables"))["tables"]]
    return table | {"serverTime": None}, events, repeat, listed


def traces_in_redis(memory, table_id):
    redis, wanted = memory.redis, table_id.encode()

    def contents(key):
        match redis.type(key):
            case b"zset":
                return redis.zrange(key, 0, -1)
            case b"hash":
                return redis.hvals(key)
        return []

    return [key for key in redis.scan_iter() if wanted in b"".join([key, *contents(key)])]


@pytest.fixture
def days_pass(monkeypatch):
    def days_pass(count):
        now = Clock.now
        monkeypatch.setattr(Clock, "now", lambda clock: now(clock) + int(count * DAY))

    return days_pass


async def test_a_table_is_packed_only_when_its_time_has_come(memory, start, archive, days_pass):
    replica = await start(archive, ARCHIVE_AFTER="1d")
    table_id, playing = await ended_table(replica.portal), await replica.portal.new_table()
    days_pass(0.9)
    await replica.archive_all()
    assert memory.redis.exists(table_keys(table_id).log)
    days_pass(0.2)
    await replica.archive_all()
    assert (traces_in_redis(memory, table_id), archive.table_ids()) == ([], [table_id])
    assert memory.redis.exists(table_keys(playing).log)


async def test_a_replica_dies_at_each_step_in_turn(memory, start, archive):
    doomed, other = await start(archive), await start(archive)
    for script in (lua.TAKE_DUE, lua.PACK, lua.ERASE):
        for stop_at in (doomed.stop_before, doomed.stop_after):
            table_id = await ended_table(other.portal)
            before = await record(other.portal, table_id)
            stop, job = stop_at(script), asyncio.create_task(doomed.archive_all())
            await stop.reached()
            job.cancel()
            assert await record(other.portal, table_id) == before
            await other.archive_all()
            assert await record(other.portal, table_id) == before
            assert traces_in_redis(memory, table_id) == []
    assert (archive.row_counts()["matches"], archive.row_counts()["seats"]) == (6, 24)


async def test_a_table_stays_in_redis_until_the_archive_has_committed_it(memory, start, archive):
    replica = await start(archive)
    table_id = await ended_table(replica.portal)
    before = await record(replica.portal, table_id)
    insert_rows = archived_tables._for_each

    def fail_on_the_last_rows(connection, statement, rows):
        if statement.table.name == "claims":
            raise DatabaseError("the disk is full")
        insert_rows(connection, statement, rows)

    with mock.patch.object(archived_tables, "_for_each", fail_on_the_last_rows):
        await replica.archive_all()
    assert archive.row_counts() == {}
    assert await record(replica.portal, table_id) == before
    await replica.move()
    assert (traces_in_redis(memory, table_id), archive.table_ids()) == ([], [table_id])


async def test_replicas_race_over_the_same_tables(memory, start, archive, caplog):
    replicas = [await start(archive) for _ in range(3)]
    portal = replicas[0].portal
    table_ids = [await ended_table(portal) for _ in range(8)]
    before = [await record(portal, table_id) for table_id in table_ids[:2]]
    await asyncio.gather(*(replica.archive_all() for replica in replicas))
    assert archive.table_ids() == sorted(table_ids)
    assert [await record(portal, table_id) for table_id in table_ids[:2]] == before
    assert not [line for line in caplog.records if line.levelno >= logging.WARNING]


async def test_a_slow_packer_cannot_bring_back_a_deleted_table(memory, start):
    replica = await start()
    table_id = await ended_table(replica.portal)
    stop, packing = replica.stop_before(lua.PACK), asyncio.create_task(replica.pack())
    await stop.reached()
    await replica.portal.call("DeleteTable", tableId=table_id)
    stop.resume()
    await packing
    assert traces_in_redis(memory, table_id) == []


@pytest.mark.parametrize("moment", ["before the insert", "after the insert", "after the move"])
async def test_delete_table_wins_against_the_move(memory, start, archive, moment):
    mover, other = await start(archive), await start(archive)
    table_id = await ended_table(other.portal, requestId="create")
    await mover.pack()
    stop = mover.stop_before(lua.ERASE)
    read_packed = PackedStore.read_packed

    async def delete_if(now):
        if now == moment:
            assert await other.portal.call("DeleteTable", tableId=table_id) == {}

    async def read_and_dawdle(*arguments):
        packed = await read_packed(*arguments)
        await delete_if("before the insert")
        return packed

    with mock.patch.object(PackedStore, "read_packed", read_and_dawdle):
        moving = asyncio.create_task(mover.move())
        await stop.reached()
    await delete_if("after the insert")
    stop.resume()
    await moving
    await delete_if("after the move")
    for rpc in ("GetTable", "DeleteTable"):
        assert await other.portal.attempt(rpc, tableId=table_id) == "TABLE_NOT_FOUND"
    assert traces_in_redis(memory, table_id) == []
    assert archive.row_counts() == {"packed_tables": 1}
    assert archive.query("SELECT state, log, receipts FROM packed_tables") == [(None, None, None)]
    assert await ended_table(other.portal, requestId="create") != table_id


async def test_only_its_portal_deletes_an_archived_table(start, archive):
    replica = await start(archive)
    table_id = await ended_table(replica.portal)
    await replica.archive_all()
    ann, stranger = await replica.portal.with_token("ann"), replica.caller("globex")
    assert await ann.attempt("DeleteTable", tableId=table_id) == "PORTAL_ONLY"
    assert await stranger.attempt("DeleteTable", tableId=table_id) == "TABLE_NOT_FOUND"
    assert archive.table_ids() == [table_id]


async def test_retention_reaches_the_archive(memory, start, archive, days_pass):
    replica, keeper = await start(archive), await start(archive, RETENTION="forever")
    portal = replica.portal
    kept = await ended_table(keeper.portal)
    await replica.archive_all()
    rows_of_one = archive.row_counts()
    archived, deleted = await ended_table(portal, requestId="1"), await ended_table(portal)
    await replica.archive_all()
    await portal.call("DeleteTable", tableId=deleted)
    late = await ended_table(portal)

    days_pass(6.9)
    await replica.history.archiver.erase_expired()
    assert archive.table_ids() == sorted([kept, archived])
    days_pass(3000)
    await replica.archive_all()  # This one arrives after its time.
    for table_id in (archived, late):
        assert await portal.attempt("GetTable", tableId=table_id) == "TABLE_NOT_FOUND"
    assert [table["id"] for table in (await portal.call("ListTables"))["tables"]] == [kept]
    await replica.history.archiver.erase_expired()
    assert archive.row_counts() == rows_of_one


async def test_retention_erases_a_packed_table(memory, start, days_pass):
    replica = await start()
    table_id = await ended_table(replica.portal, requestId="create")
    await replica.pack()
    assert not memory.redis.exists(table_keys(table_id).log)
    days_pass(8)
    await start(jobs=True)

    async def is_erased():
        return await replica.portal.attempt("GetTable", tableId=table_id) == "TABLE_NOT_FOUND"

    await eventually(is_erased)
    assert traces_in_redis(memory, table_id) == []


async def test_retention_waits_for_a_jump_of_the_clock_to_last(start, archive, days_pass):
    replica = await start(archive)
    table_id = await ended_table(replica.portal)
    await replica.archive_all()
    days_pass(8)
    with mock.patch.object(Clock, "settled_now", lambda clock: clock.now() - 8 * DAY):
        await replica.history.archiver.erase_expired()
        assert (await replica.portal.call("GetTable", tableId=table_id))["table"]["id"] == table_id


@pytest.mark.parametrize("taken", ["at the end", "once packed"])
async def test_redis_is_restored_to_before_the_move(memory, start, archive, taken):
    replica = await start(archive)
    table_id, deleted = await ended_table(replica.portal), await ended_table(replica.portal)
    if taken == "once packed":
        await replica.pack()
    restore = memory.checkpoint()
    await replica.archive_all()
    await replica.portal.call("DeleteTable", tableId=deleted)
    before, rows = await record(replica.portal, table_id), archive.row_counts()
    restore()
    assert sorted((await record(replica.portal, table_id))[-1]) == sorted([table_id, deleted])
    await replica.archive_all()
    assert (await record(replica.portal, table_id), archive.row_counts()) == (before, rows)
    assert traces_in_redis(memory, table_id) == traces_in_redis(memory, deleted) == []


async def test_a_restored_table_that_ends_again_keeps_its_first_ending(
    memory, start, archive, caplog
):
    replica = await start(archive)
    portal = replica.portal
    table_id = await portal.new_table()
    restore = memory.checkpoint()
    await portal.call("Deal", tableId=table_id, requestId="deal")
    await portal.call("CloseTable", tableId=table_id)
    first = await record(portal, table_id)
    await replica.archive_all()
    restore()
    assert [t["status"] for t in (await portal.call("ListTables"))["tables"]] == [
        "TABLE_STATUS_READY"
    ]
    assert (await portal.call("ListTables", endedAfter=LONG_AGO))["tables"] == []
    await portal.call("CloseTable", tableId=table_id)
    assert len((await portal.call("ListTables", endedAfter=LONG_AGO))["tables"]) == 1
    await replica.archive_all()
    assert await record(portal, table_id) == first
    assert "The first ending stands" in caplog.text


@pytest.mark.parametrize("wanted", [{}, {"endedAfter": LONG_AGO}], ids=["by creation", "by end"])
async def test_a_walk_misses_none_and_repeats_none_while_tables_move(start, archive, wanted):
    reader, mover = await start(archive), await start(archive)
    portal = reader.portal
    for _ in range(4):
        await ended_table(portal)
        await portal.new_table()

    async def ids(**fields):
        page = await portal.call("ListTables", **wanted, **fields)
        return [table["id"] for table in page["tables"]], page["nextPageToken"]

    # The tables move before the index is read, after that, and before or after they are read.
    for script in (lua.SCAN, lua.READ):
        for stop_at in (reader.stop_before, reader.stop_after):
            for _ in range(4):
                await ended_table(portal)
            expected, _ = await ids()
            found, token = await ids(pageSize=2)
            stop, page = stop_at(script), asyncio.create_task(ids(pageSize=30, pageToken=token))
            await stop.reached()
            await mover.archive_all()
            stop.resume()
            assert found + (await page)[0] == expected
    assert len(archive.table_ids()) == 20


async def test_a_repeat_reaches_a_replica_that_remembers_the_table_in_play(start, archive):
    stale, other = await start(archive), await start(archive)
    for step in (other.pack, other.archive_all):
        table_id = await stale.portal.new_table()
        dealt = await stale.portal.call("Deal", tableId=table_id, requestId="deal")
        closed = await other.portal.call("CloseTable", tableId=table_id, requestId="close")
        await step()
        again = await stale.portal.call("CloseTable", tableId=table_id, requestId="close")
        assert again["events"] == closed["events"] != dealt["events"]


async def test_a_replica_with_no_archive_does_not_deny_what_others_archived(start, archive):
    without, mover = await start(), await start(archive)
    table_id = await ended_table(without.portal)
    assert await without.portal.attempt("GetTable", tableId="0" * 34) == "TABLE_NOT_FOUND"
    await mover.archive_all()
    for rpc, fields in [("GetTable", {"tableId": table_id}), ("ListTables", {})]:
        assert await without.portal.attempt(rpc, **fields) == "STORE_UNAVAILABLE"
    await ended_table(without.portal)
    assert await without.portal.call("ListTables", status="TABLE_STATUS_WAITING", game=KING)


async def test_nothing_is_packed_while_an_earlier_release_may_be_serving(memory, start, archive):
    for key in FORMAT_KEYS:
        memory.redis.hset(key, mapping={"writable": 1, "migrated": 1})
    replica = await start(archive)
    table_id = await ended_table(replica.portal)
    await replica.archive_all()
    assert memory.redis.exists(table_keys(table_id).log)


async def test_a_damaged_table_is_left_as_it_is_and_holds_up_no_other(memory, start, caplog):
    replica = await start()
    damaged, sound = await ended_table(replica.portal), await ended_table(replica.portal)
    memory.redis.rpop(table_keys(damaged).log)
    await replica.pack()
    assert [memory.redis.exists(table_keys(each).log) for each in (damaged, sound)] == [1, 0]
    (line,) = caplog.records
    assert damaged in line.exc_info[1].__notes__[0]


async def test_an_operator_can_make_an_archived_table_expire(start, archive):
    replica = await start(archive, RETENTION="forever")
    table_id = await ended_table(replica.portal)
    await replica.archive_all()
    recipe = re.search("`(UPDATE .*)`", recipes.DOCS.read_text())[1]
    archive.query(recipe.replace("…", table_id))
    await replica.history.archiver.erase_expired()
    assert archive.row_counts() == {}
