"""A table that has ended can still gain its `rematchTableId`, wherever it lies."""

import asyncio
import json

import pytest

from cardtable.records.record import read_record, write_record
from cardtable.records.replay import verify
from cardtable.store.connection import lua
from cardtable.store.keys import table_keys
from tests.archive.test_moving import ended_table, record
from tests.support.tables import KING, PLAYERS


async def rematch_of(portal, table_id):
    return (await portal.call("GetTable", tableId=table_id))["table"].get("rematchTableId")


@pytest.mark.parametrize("steps", [[], ["pack"], ["archive_all"]])
async def test_four_rematches_at_once_change_nothing_else(start, archive, steps):
    one, two = await start(archive), await start(archive)
    old = await ended_table(one.portal)
    for step in steps:
        await getattr(one, step)()
    table, events, repeat, _ = await record(two.portal, old)
    callers = [r.portal.acting_as(p) for r, p in zip((one, two) * 2, PLAYERS, strict=True)]
    replies = await asyncio.gather(*(caller.call("Rematch", tableId=old) for caller in callers))
    (new,) = {reply["table"]["id"] for reply in replies}
    for _ in range(2):
        *after, listed = await record(two.portal, old)
        assert after == [table | {"rematchTableId": new}, events, repeat]
        assert sorted(listed) == sorted([old, new])
        await one.archive_all()
    assert archive.query("select count(*) from seats") == [(4,)]


async def test_an_amendment_overtakes_the_move_and_outlasts_a_restore(memory, start, archive):
    mover, other = await start(archive), await start(archive)
    old = await ended_table(other.portal)
    await mover.pack()
    restore = memory.checkpoint()
    stop = mover.stop_before(lua.ERASE)
    moving = asyncio.create_task(mover.move())
    await stop.reached()
    new = (await other.portal.call("Rematch", tableId=old))["table"]["id"]
    await other.pack()
    stop.resume()
    await moving
    await other.archive_all()
    assert not memory.redis.exists(table_keys(old).table)
    assert await rematch_of(other.portal, old) == new
    restore()
    await other.archive_all()
    assert await rematch_of(other.portal, old) == new


async def test_a_rematch_and_a_join_code_are_repeated_and_verified_from_the_archive(start, archive):
    replica = await start(archive)
    portal, eve = replica.portal, replica.portal.acting_as("eve")
    seats = [{"playerId": "ann", "displayName": "Ann"}, {"playerId": "bob", "displayName": "Bob"}]
    old = (await portal.call("CreateTable", game=KING, seats=seats, withJoinCode=True))["table"]
    calls = [(eve, "JoinByCode", {"code": old["joinCode"], "requestId": "code"})]
    first = [await eve.call("JoinByCode", **calls[0][2])]
    await portal.call("CloseTable", tableId=old["id"])
    calls.append((eve, "Rematch", {"tableId": old["id"], "requestId": "again"}))
    first.append(await eve.call("Rematch", **calls[1][2]))
    new = first[1]["table"]["id"]
    await portal.call("CloseTable", tableId=new)
    await replica.archive_all()
    assert sorted(archive.table_ids()) == sorted([old["id"], new])
    for (caller, rpc, fields), reply in zip(calls, first, strict=True):
        assert (await caller.call(rpc, **fields))["events"] == reply["events"]
    for table_id in (old["id"], new):
        table = (await portal.call("GetTable", tableId=table_id))["table"]
        events = (await portal.call("ListEvents", tableId=table_id))["events"]
        assert verify(read_record(write_record(table, events))) == []
    assert '"reservedFor": "bob"' in json.dumps(table)
