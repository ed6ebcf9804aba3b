"""After ErasePlayer, nothing in Redis or the archive has the player's id or name."""

import json
from unittest import mock

import pytest

from cardtable.archive.schema import METADATA
from cardtable.records.record import read_record, write_record
from cardtable.records.replay import verify
from cardtable.runtime.commands.players import listed_tables
from cardtable.runtime.commit import index_entries
from cardtable.store.connection import lua
from cardtable.store.keys import SHARDS, shard_of, table_keys, webhook_key
from cardtable.store.packed import PackedStore
from cardtable.tables.people.seating import visitor_hash
from cardtable.tables.table import Status
from cardtable.wire import packed_log, stored
from cardtable.wire.encoding.descriptors import RPCS
from tests.archive.databases import new_archive
from tests.support.formats import hold_at_format_1
from tests.support.in_memory import MemoryCaller
from tests.support.replica import OTHER_TENANT, TENANT
from tests.support.tables import KING, SASAKKI, STEADY

ID, NAME, OLD_NAME = 'zed "4711"', "Zühtü Wren", "Zed the First"
ZED = {"playerId": ID, "displayName": NAME}
NOTE = "Wren had to go"
FULL = ["ann", ZED, "cem", STEADY]
EVERY_KIND = ["deal.finished", "turn.started", "player.left"]
WEBHOOKS = {  # These replicas run no jobs, so nothing is sent.
    "WEBHOOKS": f"{TENANT}=http://127.0.0.1:9/",
    "WEBHOOK_SECRETS": f"{TENANT}:whsec_{'A' * 44}",
}
TRACES = [
    *(text.encode() for text in (ID, json.dumps(ID)[1:-1], "Wren", OLD_NAME)),
    visitor_hash(ID),
    index_entries.visitor_list(TENANT, visitor_hash(ID)),
    index_entries.unfinished_list(TENANT, ID),
    *(
        name
        for public in (False, True)
        for by_end in (False, True)
        for name in index_entries.names(
            TENANT, player_id=ID, public=public, by_end=by_end, statuses=Status
        )
    ),
]


@pytest.fixture
def sqlite(request, tmp_path):
    return new_archive(request, "sqlite", tmp_path)


def everything(memory, archive=None):
    """Each key or row, and all its bytes, with packed logs unpacked."""
    redis = memory.redis
    for key in redis.scan_iter():
        kind = redis.type(key)
        fields = redis.hgetall(key) if kind == b"hash" else {}
        read = {b"zset": redis.zrange, b"list": redis.lrange}.get(kind)
        parts = read(key, 0, -1) if read else [*fields, *fields.values()] or [redis.get(key) or b""]
        yield key, b"\n".join([key, *parts, *unpacked(fields.get(b"log"))])
    for name in METADATA.tables if archive else ():
        for row in archive.query(f"SELECT * FROM {name}"):
            yield name, b"\n".join(v if isinstance(v, bytes) else str(v).encode() for v in row)
    for (log,) in archive.query("SELECT log FROM packed_tables") if archive else ():
        yield "log", b"\n".join(unpacked(log))


def unpacked(log):
    return packed_log.unpack_log(log, range(1, 2**30)) if log else []


def traces(memory, archive=None):
    return {where for where, data in everything(memory, archive) if any(t in data for t in TRACES)}


async def record(portal, table_id):
    table = (await portal.call("GetTable", tableId=table_id))["table"] | {"serverTime": None}
    events = (await portal.call("ListEvents", tableId=table_id, pageSize=1000))["events"]
    verify(read_record(write_record(table, events)))
    return table, events


async def dealt(portal, **fields):
    table_id = await portal.new_table(seats=FULL, dealCount=1, **fields)
    await portal.call("Deal", tableId=table_id, firstSeat=1, requestId="deal")
    zed = portal.acting_as(ID)
    await zed.call("DeclareContract", tableId=table_id, contract="CONTRACT_NO_TRICKS")
    return table_id


async def closed(portal):
    table_id = await dealt(portal)
    await portal.call("CloseTable", tableId=table_id, note=NOTE)
    return table_id


async def tables_of_every_kind(portal, *, ended):
    """Zed gets into a table in every way that there is."""
    zed = await portal.with_token(ID)
    visited = await portal.new_table(seats=["ann"], visibility="VISIBILITY_PUBLIC")
    await zed.call("JoinTable", tableId=visited, displayName=OLD_NAME, requestId="join")
    await zed.call("LeaveTable", tableId=visited)
    for player in ("bob", "cem", "dua"):
        await portal.acting_as(player).call("JoinTable", tableId=visited)
    await portal.call("Deal", tableId=visited)
    opened = await portal.call("CreateTable", game=KING, seats=[STEADY], withJoinCode=True)
    by_code = await zed.call("JoinByCode", code=opened["table"]["joinCode"], displayName=OLD_NAME)
    quick = await zed.call("QuickJoin", game=SASAKKI, displayName=OLD_NAME)
    await zed.call("RenamePlayer", displayName=NAME)
    left, over = await dealt(portal, webhookEvents=EVERY_KIND), await closed(portal)
    await zed.call("LeaveTable", tableId=left)
    reserved = await portal.acting_as("ann").call("Rematch", tableId=over)
    replaced = await dealt(portal, webhookEvents=EVERY_KIND)
    for seat, player in [(1, {"playerId": "eve"}), (1, ZED), (1, STEADY)]:
        await portal.call("ReplacePlayer", tableId=replaced, seat=seat, **player)
    table_ids = [replaced, visited, left, over, await dealt(portal, webhookEvents=EVERY_KIND)]
    table_ids += (reply["table"]["id"] for reply in (by_code, quick, reserved))
    for table_id in table_ids if ended else ():
        await portal.call("CloseTable", tableId=table_id, note=NOTE)
    return table_ids


def names_a_person(message):
    return any(
        field.name in ("player_id", "display_name", "note")
        or (field.message_type and names_a_person(field.message_type))
        for field in message.fields
    )


async def test_a_search_of_everything_finds_nothing_and_the_rest_is_as_it_was(
    memory, start, archive, monkeypatch
):
    monkeypatch.setattr(listed_tables, "PAGE", 2)
    monkeypatch.setattr(packed_log, "CHUNK_EVENTS", 2)
    one, two = await start(archive, **WEBHOOKS), await start(archive, **WEBHOOKS)
    portal, call = one.portal, MemoryCaller.call
    with mock.patch.object(MemoryCaller, "call", autospec=True, side_effect=call) as calls:
        ended = await tables_of_every_kind(portal, ended=True)
        await one.archive_all()
        ended += await tables_of_every_kind(portal, ended=True)
        await one.pack()
        ended += await tables_of_every_kind(portal, ended=True)
        live = await tables_of_every_kind(portal, ended=False)
        deleted = await closed(portal)
        await portal.call("DeleteTable", tableId=deleted)
        for rpc in ("BanPlayer", "UnbanPlayer"):  # The ban would take the live seats.
            await portal.call(rpc, playerId="eve", requestId=rpc)
        before = [await record(portal, table_id) for table_id in ended]
        assert {"seats", "log", "list_entries", webhook_key(deleted)} <= traces(memory, archive)
        assert any(b"event-outbox" in key for key in traces(memory))
        reply = await two.portal.call("ErasePlayer", playerId=ID)
    assert reply == {"tableCount": len(ended + live)}
    assert traces(memory, archive) == set()
    changing = [rpc for rpc in RPCS if not (rpc.only_reads or rpc.server_streams)]
    storing = {rpc.name for rpc in changing if names_a_person(rpc.request.DESCRIPTOR)}
    assert storing <= {each.args[1] for each in calls.call_args_list}

    stand_ins = []
    for table_id, was in zip(ended, before, strict=True):
        now = await record(portal, table_id)  # From the replica that had it cached.
        ids = {e["playerJoined"]["playerId"] for e in now[1] if "playerJoined" in e}
        expected = json.dumps(was).replace(json.dumps(NAME), '""')
        expected = expected.replace(f', "reservedFor": {json.dumps(ID)}', "")
        expected = expected.replace(f', "note": "{NOTE}"', "")
        for stand_in in (each for each in ids if each.startswith("erased-")):
            expected = expected.replace(json.dumps(ID), f'"{stand_in}"')
            stand_ins.append(stand_in)
        assert list(now) == json.loads(expected)
    assert len(set(stand_ins)) == len(stand_ins) > len(ended) / 2
    for table_id in live:
        table, _ = await record(portal, table_id)
        gone = [seat for seat in table["seats"] if seat["playerId"].startswith("erased-")]
        assert "result" in table or all(seat["left"] for seat in gone)
    webhook = json.loads(memory.redis.hget(webhook_key(deleted), "body"))
    assert [seat["playerId"][:7] for seat in webhook["data"]["table"]["seats"]] == [
        *("ann", "erased-", "cem", "")
    ]
    await one.archive_all()
    assert traces(memory, archive) == set()
    assert await portal.call("ErasePlayer", playerId=ID) == {"tableCount": 0}


async def test_a_ban_outlasts_the_erasure_and_holds_no_id(memory, start):
    portal = (await start()).portal
    await dealt(portal)
    await portal.call("BanPlayer", playerId=ID, requestId="ban")
    await portal.call("ErasePlayer", playerId=ID)
    assert traces(memory) == set()
    assert await portal.attempt("IssueToken", playerId=ID) == "PLAYER_BANNED"


async def test_a_namesake_in_another_tenant_is_left_alone(start):
    replica = await start()
    other = replica.caller(OTHER_TENANT)
    before = await record(other, table_id := await dealt(other))
    assert await replica.portal.call("ErasePlayer", playerId=ID) == {"tableCount": 0}
    assert await record(other, table_id) == before


async def test_watchers_go_on_from_their_cursors_and_the_player_sees_no_more(memory, start):
    portal, watching = (await start()).portal, await memory.replica(jobs=True)
    table_id = await dealt(portal, timing={"botDelay": "3600s"})
    ann, zed = [(await portal.with_token(p)).at(watching) for p in ("ann", ID)]
    anns, zeds = ann.session(table_id), zed.session(table_id)
    cursor = (await anns.next())["update"]["table"]["cursor"]
    await zeds.next()
    await portal.call("ErasePlayer", playerId=ID)
    for session in (anns, ann.session(table_id, cursor)):
        update = (await session.next())["update"]
        assert not update["reset"]
        assert update["events"][0]["playerLeft"] == {"seat": 1, "removed": True}
        assert update["table"]["seats"][1]["displayName"] == ""
    assert await zeds.ended == "TABLE_NOT_FOUND"


async def test_a_rematch_keeps_no_seat_for_an_erased_player(start):
    portal = (await start()).portal
    table_id = await closed(portal)
    await portal.call("ErasePlayer", playerId=ID)
    seats = (await portal.call("Rematch", tableId=table_id))["table"]["seats"]
    assert [seat["playerId"] for seat in seats] == ["ann", "", "cem", ""]


@pytest.mark.parametrize("script", [lua.SCAN, lua.READ, lua.COMMIT, lua.REWRITE_WEBHOOK])
@pytest.mark.parametrize("when", ["stop_before", "stop_after"])
async def test_a_repeat_finishes_an_interrupted_erasure(memory, start, sqlite, script, when):
    one, two = await start(sqlite, **WEBHOOKS), await start(sqlite, **WEBHOOKS)
    table_ids = [await closed(one.portal)]
    await one.archive_all()
    table_ids += [await closed(one.portal), await dealt(one.portal)]
    await one.pack()
    stop, first = getattr(one, when)(script), one.portal.start("ErasePlayer", playerId=ID)
    await stop.reached()
    stop.fail()
    assert await first == "STORE_UNAVAILABLE"
    for table_id in table_ids:
        await record(two.portal, table_id)
    await two.portal.call("ErasePlayer", playerId=ID)
    assert traces(memory, sqlite) == set()


@pytest.mark.parametrize("meanwhile", [["pack"], ["pack", "move"]])
async def test_a_table_that_is_packed_or_archived_under_the_erasure(
    memory, start, archive, meanwhile
):
    one, two = await start(archive), await start(archive)
    table_id = await closed(one.portal)
    stop, erasing = one.stop_before(lua.COMMIT), one.portal.start("ErasePlayer", playerId=ID)
    await stop.reached()
    for step in meanwhile:
        await getattr(two, step)()
    stop.resume()
    assert await erasing == {"tableCount": 1}
    assert traces(memory, archive) == set()
    await record(two.portal, table_id)


async def test_a_copy_that_was_on_its_way_to_the_archive_does_not_arrive(memory, start, archive):
    one, two = await start(archive), await start(archive)
    table_id = await closed(one.portal)
    await two.pack()
    on_its_way = await PackedStore(two.client).read_packed(table_id)
    await one.portal.call("ErasePlayer", playerId=ID)
    await two.history._archive.add(on_its_way, stored.load(on_its_way.state).table)
    assert archive.table_ids() == [table_id]
    assert traces(memory, archive) == set()


async def test_a_table_that_a_restore_has_put_in_both_places(memory, start, archive):
    replica = await start(archive)
    table_id = await dealt(replica.portal)
    restore = memory.checkpoint()
    await replica.portal.call("CloseTable", tableId=table_id)
    await replica.archive_all()
    restore()
    assert await replica.portal.call("ErasePlayer", playerId=ID) == {"tableCount": 1}
    assert traces(memory, archive) == set()


@pytest.mark.parametrize("archived_first", [False, True])
async def test_a_visitor_to_a_table_of_the_first_release(memory, start, sqlite, archived_first):
    hold_at_format_1(memory.redis)
    replica = await start(sqlite)
    portal, migration = replica.portal, replica.parts.migration
    table_id = await portal.new_table(seats=["ann", ZED])
    await portal.acting_as(ID).call("LeaveTable", tableId=table_id)
    await migration.begin()
    await portal.call("CloseTable", tableId=table_id)
    if archived_first:
        await replica.archive_all()
    for shard in SHARDS:
        await migration.finish_shard(shard)
    index = memory.redis.hget(table_keys(table_id).table, "index") or b""
    assert (index_entries.visitor_list(TENANT, visitor_hash(ID)) in index) != archived_first
    assert await portal.call("ErasePlayer", playerId=ID) == {"tableCount": 1}
    assert traces(memory, sqlite) == set()
    await record(portal, table_id)


async def test_a_shard_that_is_down_fails_the_call(start):
    replica = await start()
    table_id = await closed(replica.portal)
    replica.client.dead_shards.add(shard_of(table_id))
    assert await replica.portal.attempt("ErasePlayer", playerId=ID) == "STORE_UNAVAILABLE"
