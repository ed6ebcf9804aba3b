"""Matching by stake, and closing the lobby to tokens."""

import pytest

from tests.support.errors import invalid, refused
from tests.support.replica import OTHER_TENANT, TENANT
from tests.support.tables import KING

STAKES = [{"managed": True}, {"labels": {"stake": "5"}}, {"timing": {"turnTimeout": "10s"}}]


async def quick_join(caller, **fields):
    return (await caller.call("QuickJoin", game=KING, **fields))["table"]


async def test_only_those_who_asked_for_the_same_meet(memory):
    one, two = await memory.replica(), await memory.replica()
    wishes = [{}, {"dealCount": 4}, *STAKES, {"labels": {"stake": "50"}}]
    first, second = [
        [(await quick_join(replica.portal.acting_as(name), **wish))["id"] for wish in wishes]
        for replica, name in [(one, "ann"), (two, "bob")]
    ]
    assert first == second
    assert len(set(first)) == len(wishes)
    cem = await one.portal.with_token("cem")
    assert (await quick_join(cem, dealCount=20))["id"] == first[0]
    assert (await quick_join(cem, dealCount=4))["id"] == first[1]


async def test_the_table_has_what_was_asked_for_and_the_pools_other_clocks(memory):
    ann = (await memory.replica()).portal.acting_as("ann")
    table = await quick_join(ann, dealCount=4, **STAKES[0], **STAKES[1], **STAKES[2])
    assert (table["dealCount"], table["managed"], table["labels"]) == (4, True, {"stake": "5"})
    assert (table["timing"]["turnTimeout"], table["timing"]["botFill"]) == ("10s", "20s")
    with invalid("dealCount"):
        await quick_join(ann, dealCount=21)


@pytest.mark.parametrize("stake", STAKES)
async def test_no_token_can_enter_a_portals_pool(memory, stake):
    portal = (await memory.replica()).portal
    table_id = (await quick_join(portal.acting_as("ann"), **stake))["id"]
    eve = await portal.with_token("eve")
    with refused("PORTAL_ONLY"):
        await quick_join(eve, **stake)
    with refused("TABLE_NOT_FOUND"):
        await eve.call("JoinTable", tableId=table_id)
    assert (await eve.call("ListTables"))["tables"] == []


async def test_an_operator_can_leave_the_opening_of_tables_to_a_tenants_portal(memory):
    replica = await memory.replica(PORTAL_ONLY_TENANTS=TENANT)
    portal, ann = replica.portal, await replica.portal.with_token("ann")
    await quick_join(portal.acting_as("bob"))
    old = await portal.new_table(seats=["bob"], visibility="VISIBILITY_PUBLIC")
    await ann.call("JoinTable", tableId=old)
    await portal.call("CloseTable", tableId=old)
    for rpc, fields in [
        ("CreateTable", {"game": KING}),
        ("QuickJoin", {"game": KING}),
        ("Rematch", {"tableId": old}),
    ]:
        with refused("PORTAL_ONLY"):
            await ann.call(rpc, **fields)
    await portal.acting_as("bob").call("Rematch", tableId=old)
    assert (await ann.call("Rematch", tableId=old))["table"]["you"]["seat"] == 1
    assert await quick_join(await replica.caller(OTHER_TENANT).with_token("ann"))
