"""A player's rate counts work, and long work lets other calls through."""

import asyncio
import struct
import zlib

import pytest

from cardtable.runtime.access import rate_limiter
from cardtable.runtime.support import pacer
from cardtable.store.keys import table_keys
from tests.support.errors import refused
from tests.support.tables import KING

BURST = 60


@pytest.fixture
async def replica(memory, monkeypatch):
    class Stopped:
        monotonic = staticmethod(lambda: 1000.0)

    monkeypatch.setattr(rate_limiter, "time", Stopped)
    return await memory.replica(PLAYER_RATE=20)


async def calls_left(player, table_id):
    count = 0
    while await player.attempt("GetTable", tableId=table_id) != "RATE_LIMITED":
        count += 1
    return count


async def test_a_page_costs_one_call_more_for_each_ten_tables(replica):
    table_ids = [await replica.portal.new_table() for _ in range(35)]
    ann = await replica.portal.with_token("ann")
    assert len((await ann.call("ListTables", pageSize=200))["tables"]) == 35
    assert await calls_left(ann, table_ids[0]) == BURST - 1 - 3


async def test_pages_asked_for_at_once_are_not_all_made(replica):
    for _ in range(30):
        await replica.portal.new_table()
    ann = await replica.portal.with_token("ann")
    replies = await asyncio.gather(*(ann.start("ListTables") for _ in range(30)))
    assert len([reply for reply in replies if reply != "RATE_LIMITED"]) == (BURST - 30) // 3


async def test_events_cost_one_call_more_for_each_hundred_in_a_page_or_a_resumed_stream(replica):
    table_id = await replica.portal.new_table()
    start = (await replica.portal.call("GetTable", tableId=table_id))["table"]["cursor"]
    for number in range(200):
        bob = replica.portal.acting_as("bob")
        await bob.call("SetAutopilot", tableId=table_id, enabled=number % 2 == 0)
    ann, cem = [await replica.portal.with_token(name) for name in ("ann", "cem")]
    await ann.call("ListEvents", tableId=table_id, pageSize=1000)
    assert len((await cem.session(table_id, start).next())["update"]["events"]) == 200
    assert [await calls_left(player, table_id) for player in (ann, cem)] == [BURST - 1 - 2] * 2


async def test_a_large_request_costs_one_call_more_for_each_4_kib(replica):
    table_id, ann = await replica.portal.new_table(), await replica.portal.with_token("ann")
    with refused("INVALID_REQUEST"):
        await ann.call("CreateTable", game=KING, seats=[{"displayName": "n" * 41_000}])
    assert await calls_left(ann, table_id) == BURST - 1 - 10


async def test_a_session_that_renews_without_end_is_closed(replica):
    table_id, ann = await replica.portal.new_table(), await replica.portal.with_token("ann")
    session = ann.session(table_id)
    for _ in range(BURST):
        session.send(renewal={"token": ann.credential})
    assert await session.ended == "RATE_LIMITED"


async def test_a_call_is_answered_while_a_long_page_is_being_made(replica, monkeypatch):
    table_ids = [await replica.portal.new_table() for _ in range(60)]
    monkeypatch.setattr(pacer, "SLICE_SECONDS", 0)
    page = replica.portal.start("ListTables", pageSize=60)
    answered = 0
    while not page.done():
        await replica.portal.call("GetTable", tableId=table_ids[0])
        answered += 1
    assert len(page.result()["tables"]) == 60
    assert answered > 10


@pytest.mark.parametrize("harm", ["damaged", "newer format", "not a table"])
async def test_one_unreadable_table_is_left_out_of_a_list(memory, replica, harm):
    good, bad = [await replica.portal.new_table() for _ in range(2)]
    state = memory.redis.hget(table_keys(bad).table, "state")
    harmed = {
        "damaged": state[:-1],
        "newer format": struct.pack(">H", 99) + state[2:],
        "not a table": struct.pack(">HI", 1, zlib.crc32(b"\xff")) + b"\xff",
    }
    memory.redis.hset(
        table_keys(bad).table, mapping={"state": harmed[harm], "revision": "harmed!!"}
    )
    assert [table["id"] for table in (await replica.portal.call("ListTables"))["tables"]] == [good]
