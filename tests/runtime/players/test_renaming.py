"""RenamePlayer."""

import pytest

from cardtable.tables.people import seating
from tests.support.replica import OTHER_TENANT
from tests.support.tables import of_kind

ANN = {"playerId": "ann", "displayName": "Ann"}


@pytest.fixture
async def portal(memory):
    return (await memory.replica()).portal


async def name_at(portal, table_id):
    return (await portal.call("GetTable", tableId=table_id))["table"]["seats"][0]["displayName"]


async def test_it_reaches_every_unfinished_table_of_the_tenant_and_its_watchers(memory, portal):
    seats = [ANN, "bob", "cem", "dua"]
    waiting, left, ended = [await portal.new_table(seats=s) for s in ([ANN], seats, seats)]
    await portal.call("Deal", tableId=left)
    await portal.acting_as("ann").call("LeaveTable", tableId=left)
    await portal.call("CloseTable", tableId=ended)
    reserved = (await portal.acting_as("bob").call("Rematch", tableId=ended))["table"]["id"]
    other = portal.replica.caller(OTHER_TENANT)
    others = await other.new_table(seats=[ANN])
    session = portal.at(await memory.replica(jobs=True)).session(waiting)
    await session.next()

    reply = await portal.call("RenamePlayer", playerId="ann", displayName="\u202eAnn B.")
    assert reply == {"tableCount": 3}
    assert {await name_at(portal, table_id) for table_id in (waiting, left, reserved)} == {"Ann B."}
    assert await name_at(portal, ended) == await name_at(other, others) == "Ann"
    update = (await session.next())["update"]
    assert of_kind("playerRenamed", update["events"]) == [{"seat": 0}]
    assert update["table"]["seats"][0]["displayName"] == "Ann B."


async def test_a_token_renames_only_its_own_player_and_only_if_it_has_no_name(portal):
    first, second = [await portal.new_table(seats=[ANN, "bob"]) for _ in range(2)]
    ann, named = await portal.with_token("ann"), await portal.with_token("ann", displayName="Ann")
    assert await ann.attempt("RenamePlayer", playerId="bob", displayName="X") == "PORTAL_ONLY"
    assert await named.attempt("RenamePlayer", displayName="X") == "PORTAL_ONLY"
    assert await ann.call("RenamePlayer", displayName="A") == {"tableCount": 2}
    at_one_table = await portal.with_token("ann", tableId=first)
    await at_one_table.call("RenamePlayer", playerId="ann", displayName="")
    assert [await name_at(portal, table_id) for table_id in (first, second)] == ["", "A"]


async def test_a_late_repeat_does_not_bring_a_name_back(memory, portal):
    table_id = await portal.new_table(seats=[ANN])
    first = {"playerId": "ann", "displayName": "Ann", "requestId": "first"}
    await portal.call("RenamePlayer", **first)
    await portal.call("RenamePlayer", playerId="ann", displayName="B")
    two = (await memory.replica()).portal
    assert await two.call("RenamePlayer", **first) == {"tableCount": 1}
    assert await name_at(portal, table_id) == "B"
    assert await two.attempt("RenamePlayer", **first | {"displayName": "C"}) == "REQUEST_ID_REUSED"


async def test_a_token_cannot_grow_a_log_without_bound(portal, monkeypatch):
    monkeypatch.setattr(seating, "MOST_SEAT_CHANGES", 2)
    await portal.new_table(seats=[ANN])
    ann = await portal.with_token("ann")
    outcomes = [await ann.attempt("RenamePlayer", displayName=name) for name in "ABC"]
    assert outcomes == [{"tableCount": 1}, {"tableCount": 1}, "RATE_LIMITED"]
    assert await portal.call("RenamePlayer", playerId="ann", displayName="D") == {"tableCount": 1}


@pytest.mark.parametrize(
    "fields", [{"playerId": "ann"}, {"displayName": "A"}, ANN | {"displayName": "a" * 65}]
)
async def test_it_needs_a_player_and_a_name(portal, fields):
    assert await portal.attempt("RenamePlayer", **fields) == "INVALID_REQUEST"
