"""Join codes, across two replicas."""

import asyncio
import re

import pytest

from cardtable.runtime.commands.lobby import taking_a_seat
from cardtable.store.connection import lua
from tests.support.errors import invalid, refused
from tests.support.replica import OTHER_TENANT
from tests.support.tables import KING, kinds


@pytest.fixture
async def one(memory):
    return await memory.replica()


@pytest.fixture
async def two(memory):
    return await memory.replica()


async def with_code(caller, **fields):
    return (await caller.call("CreateTable", game=KING, withJoinCode=True, **fields))["table"]


async def test_only_players_and_the_portal_see_the_code_and_only_while_a_seat_is_open(one):
    ann, eve = [await one.portal.with_token(name) for name in ("ann", "eve")]
    table = await with_code(ann, visibility="VISIBILITY_PUBLIC")
    assert re.fullmatch("[^0OQ1IL2Z5S6G8BUV]{8}", table["joinCode"])

    async def seen_by(caller):
        return (await caller.call("GetTable", tableId=table["id"]))["table"].get("joinCode")

    assert [await seen_by(c) for c in (ann, one.portal, eve)] == [table["joinCode"]] * 2 + [None]
    assert table["joinCode"] not in str(await eve.call("ListTables"))
    assert table["joinCode"] not in str(await eve.call("ListEvents", tableId=table["id"]))
    for _ in range(3):
        await ann.call("JoinTable", tableId=table["id"], bot="BOT_STEADY")
    assert await seen_by(ann) is None
    with refused("TABLE_FULL"):
        await eve.call("JoinByCode", code=table["joinCode"])
    assert "joinCode" not in (await ann.call("CreateTable", game=KING))["table"]


@pytest.mark.parametrize(
    "spell",
    [
        str.lower,
        lambda code: f" {code[:4]}-{code[4:]}\n",
        " ".join,
        lambda code: f"\u200e{code[:4]}\u2013{code[4:]}\u00a0",
        lambda code: "".join(chr(ord(c) + 0xFEE0) for c in code),
    ],
)
async def test_a_code_admits_to_a_private_table_however_it_is_typed(one, two, spell):
    table = await with_code(await one.portal.with_token("ann"))
    bob = await two.portal.with_token("bob")
    joined = (await bob.call("JoinByCode", code=spell(table["joinCode"]), displayName="B"))["table"]
    assert (joined["id"], joined["you"]["seat"]) == (table["id"], 1)
    assert joined["seats"][1]["displayName"] == "B"


@pytest.mark.parametrize("code", ["", "K7MP4XC", "K7MP4XCE9", "K7MP4XC!", "K" * 200])
async def test_what_is_no_code_is_refused_by_name(one, code):
    with invalid("code"):
        await one.portal.acting_as("bob").call("JoinByCode", code=code)


async def test_a_code_is_good_only_in_its_tenant_and_until_its_table_ends(one, two):
    table, bob = await with_code(one.portal), await two.portal.with_token("bob")
    request = {"code": table["joinCode"], "requestId": "r"}
    with refused("TABLE_NOT_FOUND"):
        await two.caller(OTHER_TENANT).acting_as("bob").call("JoinByCode", **request)
    with refused("TABLE_NOT_FOUND"):
        await (await one.portal.with_token("bob", tableId="other")).call("JoinByCode", **request)
    with refused("NOT_SEATED"):
        await one.portal.call("JoinByCode", **request)
    first = await bob.call("JoinByCode", **request)
    with refused("ALREADY_SEATED"):
        await bob.call("JoinByCode", code=table["joinCode"])
    await one.portal.call("CloseTable", tableId=table["id"])
    again = await bob.at(one).call("JoinByCode", code=table["joinCode"].lower(), requestId="r")
    assert (again["events"], kinds(first["events"])) == (first["events"], ["playerJoined"])
    with refused("TABLE_NOT_FOUND"):
        await one.portal.acting_as("cem").call("JoinByCode", **request)


async def test_a_managed_table_takes_the_code_only_through_the_portal(one):
    code = (await with_code(one.portal, managed=True))["joinCode"]
    with refused("PORTAL_ONLY"):
        await (await one.portal.with_token("bob")).call("JoinByCode", code=code)
    assert (await one.portal.acting_as("bob").call("JoinByCode", code=code))["table"]["you"]


async def test_of_two_who_race_for_the_last_seat_one_gets_it(one, two):
    code = (await with_code(one.portal, seats=[{"bot": "BOT_STEADY"}] * 3))["joinCode"]
    stop = one.stop_before(lua.COMMIT)
    slow = one.portal.acting_as("ann").start("JoinByCode", code=code)
    await stop.reached()
    await two.portal.acting_as("bob").call("JoinByCode", code=code)
    stop.resume()
    assert await slow == "TABLE_FULL"


async def test_ten_wrong_guesses_over_all_replicas_stop_even_a_right_one(one, two):
    code, eve = (await with_code(one.portal))["joinCode"], await one.portal.with_token("eve")
    for guesser, count, wrong in [(eve, 6, 6), (two.portal.acting_as("eve"), 20, 4)]:
        burst = [guesser.start("JoinByCode", code=f"{n:08}") for n in range(count)]
        assert (await asyncio.gather(*burst)).count("TABLE_NOT_FOUND") == wrong
    with refused("RATE_LIMITED", limit="joinCodeGuesses"):
        await eve.call("JoinByCode", code=code)
    assert await two.portal.acting_as("bob").call("JoinByCode", code=code)


async def test_a_code_that_is_in_use_is_not_given_out_again(one, monkeypatch):
    first = await with_code(one.portal, requestId="a")
    draw, unlucky = taking_a_seat.new_join_code, [first["joinCode"]]
    monkeypatch.setattr(
        taking_a_seat, "new_join_code", lambda *given: unlucky.pop() if unlucky else draw(*given)
    )
    monkeypatch.setattr("random.choice", lambda _: int(first["id"][:2], 16))
    assert (await with_code(one.portal))["joinCode"] != first["joinCode"]
    assert not unlucky
