"""What holds for each of a director's calls."""

import asyncio

import pytest

from cardtable.store.connection import lua
from tests.runtime.commands.directing.room import DAY, Room
from tests.runtime.commands.directing.test_boards import boards_for
from tests.runtime.commit.test_format_gate import migrate
from tests.support.errors import refused
from tests.support.formats import hold_at_format_1
from tests.support.replica import OTHER_TENANT
from tests.support.tables import KING

CALLS = {
    "PauseTable": {},
    "ResumeTable": {},
    "UpdateTable": {"timing": {"turnTimeout": "9s"}},
    "ReplacePlayer": {"seat": 0, "playerId": "eve"},
    "JoinTable": {"rejoin": True},
    "CloseTable": {"winners": [1]},
}


async def ready_for(rpc, room):
    """A table, the call's fields, and the portal at each replica, acting as a leaver."""
    table = await room.dealt()
    await table.call("LeaveTable", "dua")
    if rpc == "ResumeTable":
        await table.call("PauseTable")
    callers = [replica.portal.acting_as("dua") for replica in (room.one, room.two)]
    return table, CALLS[rpc] | {"tableId": table.id}, callers


@pytest.mark.parametrize("rpc", CALLS)
async def test_it_is_applied_once_through_a_race_and_a_lost_reply(room, rpc):
    table, fields, (one, two) = await ready_for(rpc, room)
    fields["requestId"], version = "once", (await table.view())["version"]
    late, lost = room.one.stop_before(lua.COMMIT), room.two.stop_after(lua.COMMIT)
    racing = one.start(rpc, **fields)
    await late.reached()
    first = two.start(rpc, **fields)
    await lost.reached()
    lost.fail()
    late.resume()
    assert await first == "STORE_UNAVAILABLE"
    replies = await asyncio.gather(racing, two.call(rpc, **fields))
    assert len(replies[0]["events"]) == 1
    assert [reply["events"] for reply in replies] == [(await table.events())[version:]] * 2


@pytest.mark.parametrize("rpc", CALLS)
async def test_it_is_refused_to_the_wrong_caller_and_at_an_ended_table(memory, rpc):
    room = Room(await memory.replica(), await memory.replica(READ_KEYS=f"acme:{'r' * 32}"))
    table, fields, (one, two) = await ready_for(rpc, room)
    spectator = await two.acting_as(None).with_token("eve", tableId=table.id, spectate=True)
    for caller, reason in [
        (room.two.caller(OTHER_TENANT).acting_as("dua"), "TABLE_NOT_FOUND"),
        (await table.caller("eve"), "TABLE_NOT_FOUND"),
        (await table.caller("bob"), "ALREADY_SEATED" if rpc == "JoinTable" else "PORTAL_ONLY"),
        (spectator, "READ_ONLY"),
        (type(two)(room.two, "r" * 32), "READ_ONLY"),
    ]:
        assert await caller.attempt(rpc, **fields) == reason
    await table.call("CloseTable")
    assert await one.attempt(rpc, **fields) == "TABLE_ENDED"


@pytest.mark.slow
async def test_each_waits_for_the_migration(memory):
    hold_at_format_1(memory.redis)
    room = Room(await memory.replica(), await memory.replica())
    calls = []
    for rpc in CALLS.keys() - {"ResumeTable"}:
        _, fields, (_, caller) = await ready_for(rpc, room)
        calls.append((caller, rpc, fields))
    calls += [
        (caller, "UpdateTable", {"tableId": (await room.table()).id, "labels": {"a": "b"}}),
        (caller, "CloseTable", {"tableId": (await room.table()).id, "note": "Void"}),
        (caller, "CreateTable", {"game": KING, "boards": boards_for(KING, 1)}),
        (caller, "CreateTable", {"game": KING, "timing": {"turnTimeout": f"{DAY + 1}s"}}),
    ]
    await room.table(timing={"turnTimeout": f"{DAY}s"})
    for caller, rpc, fields in calls:
        with refused("MIGRATION_NEEDED"):
            await caller.call(rpc, **fields)
    await migrate(room.one)
    for caller, rpc, fields in calls:
        await caller.call(rpc, **fields)
