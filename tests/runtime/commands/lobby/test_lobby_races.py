"""The lobby under races, hostile players and lost shards. Each interleaving is forced."""

import asyncio
import struct
from itertools import product

import pytest

from cardtable.store.connection import lua
from cardtable.store.keys import SHARDS, shard_of, table_keys
from cardtable.tables.people import seating
from tests.support.errors import refused
from tests.support.in_memory import eventually
from tests.support.tables import KING, PLAYERS, SASAKKI

PUBLIC = {"visibility": "VISIBILITY_PUBLIC"}
BOT = {"bot": "BOT_RANDOM", "displayName": "Visit my site"}


@pytest.fixture
async def one(memory):
    return await memory.replica(PLAYER_TABLES=3, PLAYER_DAILY_TABLES=6)


@pytest.fixture
async def two(memory):
    return await memory.replica(PLAYER_TABLES=3, PLAYER_DAILY_TABLES=6)


async def quick_join(replica, player, **fields):
    caller = await replica.portal.with_token(player)
    return (await caller.call("QuickJoin", game=KING, **fields))["table"]


async def tables_of(replica, player):
    return (await replica.portal.call("ListTables", playerId=player))["tables"]


async def a_way_to_a_table(replica, rpc, name):
    if rpc == "JoinTable":
        return {"tableId": await replica.portal.new_table(seats=[], **PUBLIC)}
    return {"game": KING} | ({"pool": name} if rpc == "QuickJoin" else {})


@pytest.mark.parametrize(
    ("slow", "quick"), list(product(["CreateTable", "JoinTable", "QuickJoin"], repeat=2))
)
async def test_two_calls_at_once_cannot_share_a_players_last_place(one, two, slow, quick):
    ann = await one.portal.with_token("ann")
    for _ in range(2):
        await ann.call("CreateTable", game=KING)
    fields = await a_way_to_a_table(one, slow, "a"), await a_way_to_a_table(one, quick, "b")
    stop = one.stop_before(lua.COMMIT)
    first = ann.start(slow, **fields[0])
    await stop.reached()
    await ann.at(two).call(quick, **fields[1])
    stop.resume()
    assert await first == "TOO_MANY_TABLES"
    assert len(await tables_of(one, "ann")) == 3


async def test_a_burst_over_two_replicas_gets_exactly_the_limit(one, two):
    ann = await one.portal.with_token("ann")
    burst = [ann.at(replica).start("CreateTable", game=KING) for replica in (one, two) * 10]
    assert (await asyncio.gather(*burst)).count("TOO_MANY_TABLES") == 17
    assert len(await tables_of(one, "ann")) == 3


async def test_opening_and_leaving_tables_in_a_loop_stops_for_the_day(one, two):
    ann = await one.portal.with_token("ann")
    for number, replica in enumerate((one, two) * 3):
        rpc = ("CreateTable", "QuickJoin")[number % 2]
        for _ in range(2):  # A repeat is not counted.
            reply = await ann.at(replica).call(rpc, game=KING, requestId=f"r{number}")
        await ann.call("LeaveTable", tableId=reply["table"]["id"])
    for rpc in ("CreateTable", "JoinTable", "QuickJoin"):
        fields = await a_way_to_a_table(one, rpc, "")
        with refused("TOO_MANY_TABLES", limit="playerDailyTables"):
            await ann.call(rpc, **fields)
    assert await ann.call("CreateTable", game=KING, requestId="r0")
    assert await one.portal.acting_as("ann").call("QuickJoin", game=KING)
    assert await quick_join(one, "bob")


async def test_four_players_who_each_tap_twice_share_one_table(one, two):
    tables = [await quick_join(replica, name) for name in PLAYERS for replica in (one, two)]
    assert len({table["id"] for table in tables}) == 1
    assert len((await one.portal.call("ListTables"))["tables"]) == 1


@pytest.mark.parametrize("waiting", range(4))
@pytest.mark.parametrize("ids", [("a", "a"), ("a", "b")])
async def test_a_tap_that_is_overtaken_by_the_second_takes_no_other_seat(one, two, waiting, ids):
    for name in PLAYERS[1 : 1 + waiting]:
        await quick_join(two, name)
    ann = await one.portal.with_token("ann")
    stop = one.stop_before(lua.COMMIT)
    first = ann.start("QuickJoin", game=KING, requestId=ids[0])
    await stop.reached()
    second = await quick_join(two, "ann", requestId=ids[1])
    stop.resume()
    assert (await first)["table"]["id"] == second["id"]
    assert len(await tables_of(one, "ann")) == 1


async def test_two_players_who_both_find_a_pool_empty_share_a_table(one, two):
    ann = await one.portal.with_token("ann")
    stop = one.stop_before(lua.COMMIT)
    first = ann.start("QuickJoin", game=KING)
    await stop.reached()
    second = await quick_join(two, "bob")
    stop.resume()
    assert (await first)["table"]["id"] == second["id"]


@pytest.mark.parametrize("other", [{"pool": "other"}, {"game": SASAKKI}])
async def test_a_request_id_is_not_good_for_another_pool(one, two, other):
    await quick_join(one, "ann", requestId="r")
    ann = await two.portal.with_token("ann")
    with refused("REQUEST_ID_REUSED"):
        await ann.call("QuickJoin", **{"game": KING, "requestId": "r"} | other)
    assert len(await tables_of(one, "ann")) == 1


async def test_a_player_cannot_add_a_bot_beside_others_who_quick_joined(one):
    table_id = (await quick_join(one, "ann"))["id"]
    await quick_join(one, "bob")
    with refused("PORTAL_ONLY"):
        await (await one.portal.with_token("bob")).call("JoinTable", tableId=table_id, **BOT)
    await one.portal.call("JoinTable", tableId=table_id, **BOT)
    assert (await quick_join(one, "cem"))["id"] == table_id


async def test_a_lone_players_bot_takes_the_table_out_of_its_pool(one, two):
    table_id = (await quick_join(one, "ann"))["id"]
    bob = await two.portal.with_token("bob")
    stop = two.stop_before(lua.COMMIT)
    joining = bob.start("QuickJoin", game=KING)
    await stop.reached()
    await (await one.portal.with_token("ann")).call("JoinTable", tableId=table_id, **BOT)
    stop.resume()
    assert (await joining)["table"]["id"] != table_id


async def test_a_pools_tables_are_spread_over_the_shards(one):
    tables = [await quick_join(one, f"p{number}") for number in range(40)]
    assert len({table["id"] for table in tables}) == 10
    assert len({shard_of(table["id"]) for table in tables}) > 2


@pytest.mark.parametrize("dead", [SHARDS[:8], SHARDS[8:]])
async def test_shards_that_are_down_cost_only_their_own_tables(one, dead, monkeypatch):
    tables = [await one.portal.new_table(seats=[], **PUBLIC) for _ in range(40)]
    lost, kept = (
        next(table for table in tables if (shard_of(table) in dead) == wanted)
        for wanted in (True, False)
    )
    one.client.dead_shards.update(dead)
    living = [shard for shard in SHARDS if shard not in dead]
    monkeypatch.setattr(one.client.nodes, "shards_by_node", lambda: [list(dead), living])
    ann = await one.portal.with_token("ann")
    assert await ann.attempt("JoinTable", tableId=lost) == "STORE_UNAVAILABLE"
    assert await ann.call("JoinTable", tableId=kept), "even before the health check has noticed"

    async def quick_joins():
        await one.service.ready()
        return await ann.attempt("QuickJoin", game=KING) != "STORE_UNAVAILABLE"

    await eventually(quick_joins)
    for number in range(12):
        assert await quick_join(one, f"p{number}")
        assert await one.portal.call("CreateTable", game=KING)


@pytest.mark.parametrize("harm", ["damaged", "newer"])
async def test_an_unreadable_table_does_not_block_its_pool(memory, one, two, harm):
    table_id = (await quick_join(one, "ann"))["id"]
    key = table_keys(table_id).table
    state = memory.redis.hget(key, "state")
    harmed = state[:-1] if harm == "damaged" else struct.pack(">H", 99) + state[2:]
    memory.redis.hset(key, mapping={"state": harmed, "revision": "harmed!!"})
    tables = [await quick_join(two, name) for name in ("ann", "bob")]
    assert table_id != tables[0]["id"] == tables[1]["id"]


@pytest.mark.parametrize(
    "habit",
    [
        [("SetAutopilot", {"enabled": False})],
        [("SetAutopilot", {"enabled": True}), ("SetAutopilot", {"enabled": False})],
        [("LeaveTable", {}), ("JoinTable", {})],
        [("QuickJoin", {"game": KING})],
    ],
)
async def test_a_player_uses_up_only_their_own_seat_changes(one, habit, monkeypatch):
    monkeypatch.setattr(seating, "MOST_SEAT_CHANGES", 10)
    table_id = (await quick_join(one, "ann"))["id"]
    ann, bob, cem = map(one.portal.acting_as, PLAYERS[:3])
    await bob.call("JoinTable", tableId=table_id)

    async def keep_it_up():
        for rpc, fields in habit * 10:
            await bob.call(rpc, **fields | ({} if rpc == "QuickJoin" else {"tableId": table_id}))

    with refused("RATE_LIMITED", limit="seatChanges"):
        await keep_it_up()
    await ann.call("SetAutopilot", tableId=table_id, enabled=True)
    assert (await cem.call("QuickJoin", game=KING))["table"]["id"] == table_id
    assert await bob.attempt("LeaveTable", tableId=table_id) != "RATE_LIMITED"


async def test_a_table_that_too_many_people_have_visited_leaves_its_pool(one, monkeypatch):
    monkeypatch.setattr(seating, "MOST_VISITORS", 2)
    table_id = (await quick_join(one, "ann"))["id"]
    for name in ("bob", "cem"):
        await one.portal.acting_as(name).call("JoinTable", tableId=table_id)
        await one.portal.acting_as(name).call("LeaveTable", tableId=table_id)
    with refused("RATE_LIMITED", limit="seatChanges"):
        await one.portal.acting_as("dua").call("JoinTable", tableId=table_id)
    assert (await quick_join(one, "dua"))["id"] != table_id
    await one.portal.acting_as("ann").call("SetAutopilot", tableId=table_id, enabled=True)
    await one.portal.call("JoinTable", tableId=table_id, **BOT)
