"""Rematch, across two replicas."""

import asyncio

import pytest

from cardtable.store.connection import lua
from tests.support.errors import refused
from tests.support.in_memory import eventually
from tests.support.replica import OTHER_TENANT
from tests.support.tables import KING, PLAYERS, SASAKKI, kinds

EXPERT = {"bot": "BOT_EXPERT", "displayName": "Usta"}
ANN = {"playerId": "ann", "displayName": "Ann"}


@pytest.fixture
async def one(memory):
    return await memory.replica()


@pytest.fixture
async def two(memory):
    return await memory.replica()


async def ended(portal, game=KING, seats=PLAYERS, **fields):
    table_id = await portal.new_table(game, seats, **fields)
    await portal.call("CloseTable", tableId=table_id)
    return table_id


async def view(caller, table_id):
    return (await caller.call("GetTable", tableId=table_id))["table"]


def reserved(table):
    return [seat.get("reservedFor") for seat in table["seats"]]


async def test_the_new_table_has_the_same_settings_and_bots_and_keeps_each_seat(one, two):
    fields = {"dealCount": 2, "hideProofs": True, "sasakkiRules": {"forbidOwnInterrupt": True}}
    old = await ended(one.portal, SASAKKI, [ANN, "bob", EXPERT], labels={"a": "b"}, **fields)
    before = await view(one.portal, old)
    bob = await two.portal.with_token("bob")
    reply = await bob.call("Rematch", tableId=old)
    assert kinds(reply["events"]) == ["tableCreated", "playerJoined", "playerJoined"]
    new = await view(one.portal, reply["table"]["id"])
    for name in ("game", "timing", "visibility", "labels", *fields):
        assert new[name] == before[name]
    assert (new["previousTableId"], new["status"]) == (old, "TABLE_STATUS_WAITING")
    assert reserved(new) == ["ann", None, None, None]
    assert [seat["displayName"] for seat in new["seats"]] == ["Ann", "", "Usta", ""]
    assert (reply["table"]["you"]["seat"], new["seats"][2]["bot"]) == (1, "BOT_EXPERT")
    after = await view(one.portal, old)
    assert after.pop("rematchTableId") == new["id"]
    assert after | {"serverTime": ""} == before | {"serverTime": ""}


async def test_a_player_sees_the_invitation_and_takes_their_seat_under_their_name(one, two):
    old = await ended(one.portal, seats=["bob", ANN])
    new = (await one.portal.acting_as("bob").call("Rematch", tableId=old))["table"]["id"]
    ann = await two.portal.with_token("ann")
    assert "you" not in await view(ann, new)
    assert new in [
        table["id"] for table in (await ann.call("ListTables", playerId="ann"))["tables"]
    ]
    seat = (await ann.call("Rematch", tableId=old))["table"]["seats"][1]
    assert (seat["playerId"], seat["displayName"], "reservedFor" in seat) == ("ann", "Ann", False)
    assert (await ann.call("Rematch", tableId=old))["events"] == []


async def test_four_at_once_get_one_table(one, two):
    old = await ended(one.portal)
    callers = [await r.portal.with_token(p) for r, p in zip((one, two) * 2, PLAYERS, strict=True)]
    replies = await asyncio.gather(*(caller.call("Rematch", tableId=old) for caller in callers))
    (new,) = {reply["table"]["id"] for reply in replies}
    assert [reply["table"]["you"]["seat"] for reply in replies] == [0, 1, 2, 3]
    assert (await view(one.portal, new))["status"] == "TABLE_STATUS_READY"
    assert len((await one.portal.call("ListTables"))["tables"]) == 2


@pytest.mark.parametrize("moment", ["stop_before", "stop_after"])
async def test_a_call_that_is_cut_off_is_finished_by_its_repeat(one, two, moment):
    old, ann = await ended(one.portal), await one.portal.with_token("ann")
    stop = getattr(one, moment)(lua.COMMIT)
    first = ann.start("Rematch", tableId=old, requestId="r")
    await stop.reached()
    stop.fail()
    assert await first == "STORE_UNAVAILABLE"
    assert "rematchTableId" not in await view(ann, old)
    again = await ann.at(two).call("Rematch", tableId=old, requestId="r")
    assert kinds(again["events"]) == ["tableCreated", "playerJoined"]
    assert (await view(ann, old))["rematchTableId"] == again["table"]["id"]


async def test_the_portal_seats_everyone_and_alone_may_ask_at_a_managed_table(one, two):
    old = await ended(one.portal, managed=True)
    with refused("PORTAL_ONLY"):
        await (await two.portal.with_token("ann")).call("Rematch", tableId=old)
    await one.portal.acting_as("cem").call("Rematch", tableId=old)
    table = (await two.portal.call("Rematch", tableId=old))["table"]
    assert [seat["playerId"] for seat in table["seats"]] == list(PLAYERS)
    assert (table["status"], table["managed"]) == ("TABLE_STATUS_READY", True)


async def test_it_is_refused_to_the_wrong_caller_and_at_the_wrong_time(one):
    portal = one.portal
    old = await portal.new_table(visibility="VISIBILITY_PUBLIC")
    await portal.call("Deal", tableId=old)
    await portal.acting_as("dua").call("LeaveTable", tableId=old)
    with refused("WRONG_PHASE"):
        await portal.acting_as("ann").call("Rematch", tableId=old)
    await portal.call("CloseTable", tableId=old)
    for reason, caller in [
        ("NOT_SEATED", await portal.with_token("eve")),
        ("NOT_SEATED", await portal.with_token("dua")),
        ("PORTAL_ONLY", await portal.with_token("ann", tableId=old)),
        ("TABLE_NOT_FOUND", one.caller(OTHER_TENANT).acting_as("ann")),
    ]:
        with refused(reason):
            await caller.call("Rematch", tableId=old)
    table = (await portal.acting_as("ann").call("Rematch", tableId=old))["table"]
    assert reserved(table) == [None, "bob", "cem", None]


async def test_a_reserved_seat_goes_to_a_bot_but_to_no_other_person(one):
    old = await ended(one.portal, seats=PLAYERS[:3], visibility="VISIBILITY_PUBLIC")
    ann, eve, fay = map(one.portal.acting_as, ("ann", "eve", "fay"))
    new = (await ann.call("Rematch", tableId=old))["table"]["id"]
    with refused("SEAT_TAKEN"):
        await eve.call("JoinTable", tableId=new, seat=1)
    assert (await eve.call("JoinTable", tableId=new))["table"]["you"]["seat"] == 3
    with refused("TABLE_FULL"):
        await fay.call("JoinTable", tableId=new)
    table = (await ann.call("JoinTable", tableId=new, bot="BOT_STEADY"))["table"]
    assert (reserved(table), table["seats"][1]["bot"]) == ([None, None, "cem", None], "BOT_STEADY")
    with refused("TABLE_FULL"):
        await one.portal.acting_as("bob").call("Rematch", tableId=old)


async def test_bot_fill_takes_the_seats_that_nobody_came_to(memory):
    replica = await memory.replica(jobs=True)
    old = await ended(replica.portal, timing={"botFill": "0.05s"})
    new = (await replica.portal.acting_as("ann").call("Rematch", tableId=old))["table"]["id"]

    async def ready():
        table = await view(replica.portal, new)
        return table["status"] == "TABLE_STATUS_READY" and table

    assert reserved(await eventually(ready)) == [None] * 4


async def test_a_rematch_of_a_quick_join_keeps_strangers_out_and_has_a_code_of_its_own(one):
    ann = one.portal.acting_as("ann")
    old = (await ann.call("QuickJoin", game=KING))["table"]["id"]
    await one.portal.call("CloseTable", tableId=old)
    new = (await ann.call("Rematch", tableId=old))["table"]["id"]
    assert (await one.portal.acting_as("bob").call("QuickJoin", game=KING))["table"]["id"] != new

    first = (await ann.call("CreateTable", game=KING, seats=[ANN], withJoinCode=True))["table"]
    await one.portal.call("CloseTable", tableId=first["id"])
    second = (await ann.call("Rematch", tableId=first["id"]))["table"]
    joined = await one.portal.acting_as("eve").call("JoinByCode", code=second["joinCode"])
    assert (joined["table"]["id"], second["joinCode"] != first["joinCode"]) == (second["id"], True)


async def test_a_rematch_that_was_erased_is_not_opened_again(one):
    old = await ended(one.portal)
    new = (await one.portal.call("Rematch", tableId=old))["table"]["id"]
    await one.portal.call("CloseTable", tableId=new)
    assert (await one.portal.call("Rematch", tableId=old))["events"] == []
    await one.portal.call("DeleteTable", tableId=new)
    with refused("TABLE_NOT_FOUND"):
        await one.portal.call("Rematch", tableId=old)


async def test_it_counts_towards_a_players_tables(memory):
    replica = await memory.replica(PLAYER_TABLES=1)
    old, ann = await ended(replica.portal), await replica.portal.with_token("ann")
    await ann.call("CreateTable", game=KING)
    with refused("TOO_MANY_TABLES"):
        await ann.call("Rematch", tableId=old)
