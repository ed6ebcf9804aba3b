"""PauseTable and ResumeTable."""

import asyncio

import pytest

from cardtable.tables.people import seating
from tests.runtime.commands.directing.room import ALONE, DAY, Room, update_with
from tests.support.errors import refused
from tests.support.tables import KING, SASAKKI, STEADY, kinds, seconds


async def test_a_paused_table_shows_no_clock_and_takes_no_move(room):
    table = await room.dealt(SASAKKI, timing={"turnTimeout": "30s", "revealWindow": "5s"})
    before = await table.view("ann")
    rpc, fields = await table.next_move("ann")
    assert "paused" not in before
    assert (await table.call("PauseTable"))["events"][0]["tablePaused"] == {}

    view = await table.view("ann")
    assert (view["paused"], view["toAct"], view["turnNumber"]) == (True, 0, before["turnNumber"])
    assert not view.keys() & {"deadline", "window"}
    assert view["you"] == before["you"] | {"legalMoves": []}
    assert await table.attempt(rpc, "ann", **fields) == "TABLE_PAUSED"
    for other in ("Reveal", "SuggestMove", "Deal"):
        assert await table.attempt(other, "ann") == "TABLE_PAUSED"

    (event,) = (await table.call("ResumeTable"))["events"]
    view, resumed = await table.view("ann"), seconds(event["time"])
    assert ("paused" in view, view["you"]) == (False, before["you"])
    assert seconds(view["window"]["endTime"]) - resumed == pytest.approx(5)
    assert seconds(view["deadline"]) - resumed == pytest.approx(35)
    await table.verified()


@pytest.mark.parametrize("rpc", ["PauseTable", "ResumeTable"])
async def test_a_token_needs_to_be_alone_at_an_unmanaged_table(room, rpc):
    shared = await room.dealt(visibility="VISIBILITY_PUBLIC")
    assert await shared.attempt(rpc, "ann") == "PORTAL_ONLY"
    assert await shared.attempt(rpc, "eve") == "NOT_SEATED"
    assert await (await room.dealt(seats=ALONE, managed=True)).attempt(rpc, "ann") == "PORTAL_ONLY"
    for player in ("bob", "cem", "dua"):
        await shared.call("LeaveTable", player)
    assert await shared.attempt(rpc, "bob") == "NOT_SEATED"
    assert (await shared.call(rpc, "ann"))["table"].get("paused", False) == (rpc == "PauseTable")


async def test_pausing_twice_or_resuming_twice_changes_nothing(room):
    table = await room.dealt(seats=ALONE, timing={"turnTimeout": "30s"})
    deadline = (await table.view())["deadline"]
    reply = await table.call("ResumeTable", "ann")
    assert (reply["events"], reply["table"]["deadline"]) == ([], deadline)
    for by in ("ann", None):
        assert kinds((await table.call("PauseTable", by))["events"]) == ["tablePaused"]
        assert (await table.call("PauseTable", by))["events"] == []
    await table.verified()


@pytest.mark.slow
@pytest.mark.parametrize("paused_by", ["ann", None])
@pytest.mark.parametrize("arrival", ["join", "rejoin", "replace"])
async def test_a_second_person_ends_a_players_pause_but_not_the_portals(room, paused_by, arrival):
    if arrival == "join":
        table = await room.table(seats=["ann"], visibility="VISIBILITY_UNLISTED")
    else:
        table = await room.dealt(seats=("ann", "bob", STEADY, STEADY))
        await table.call("LeaveTable", "bob")
    await table.call("PauseTable", paused_by)
    if arrival == "replace":
        reply = await table.call("ReplacePlayer", seat=2, playerId="eve")
    else:
        reply = await table.call("JoinTable", "bob", rejoin=arrival == "rejoin")
    assert kinds(reply["events"]) == ["playerJoined", *["tableResumed"] * bool(paused_by)]
    assert ("paused" in reply["table"]) == (paused_by is None)
    await table.verified()


async def test_adding_a_bot_leaves_a_players_pause_alone(room):
    table = await room.table(seats=["ann"])
    await table.call("PauseTable", "ann")
    assert (await table.call("JoinTable", "ann", **STEADY))["table"]["paused"]


async def test_nobody_is_matched_into_a_paused_table(room):
    async def quick_join(player):
        return (await room.two.portal.acting_as(player).call("QuickJoin", game=KING))["table"]["id"]

    paused = await quick_join("ann")
    await room.one.portal.call("PauseTable", tableId=paused)
    assert await quick_join("bob") != paused
    await room.one.portal.call("ResumeTable", tableId=paused)
    assert await quick_join("cem") == paused


async def test_a_player_cannot_grow_the_log_without_bound_or_be_left_paused(room, monkeypatch):
    monkeypatch.setattr(seating, "MOST_SEAT_CHANGES", 2)
    table = await room.dealt(seats=ALONE)
    for rpc in ("PauseTable", "ResumeTable") * 2:
        await table.call(rpc, "ann")
    for rpc in ("PauseTable", "ResumeTable"):
        with refused("RATE_LIMITED", limit="seatChanges"):
            await table.call(rpc, "ann")


@pytest.mark.slow
async def test_a_held_move_is_refused_at_once_and_watchers_are_told(running):
    table = await running.in_a_window()
    session = (await table.caller("bob")).session(table.id)
    await session.next()
    held = await table.held_move("ann")
    await table.call("PauseTable")
    assert await asyncio.wait_for(held, 8) == "TABLE_PAUSED"
    assert (await update_with(session, "tablePaused"))["table"]["paused"]


@pytest.mark.slow
async def test_nothing_runs_in_a_pause_and_every_wait_begins_again(world):
    room = Room(await world.start(jobs=True), await world.start(jobs=True))
    tables = [
        await room.dealt(timing={"turnTimeout": "60s"}),
        await room.dealt(seats=[STEADY] * 4, timing={"botDelay": "60s"}),
        await room.table(timing={"autoDeal": "60s"}),
        await room.table(seats=["ann"], timing={"botFill": "60s"}),
    ]
    paused = [(await table.call("PauseTable"))["table"] for table in tables]
    assert "nextDealTime" not in paused[2]

    async def let_pass(duration):
        """Until a table that was due after all the others has dealt."""
        witness = await room.table(timing={"autoDeal": f"{duration}s"})
        await world.wait(duration + 1)
        await witness.until(lambda view: view["dealNumber"])

    await let_pass(100)
    for table in tables:
        await table.call("ResumeTable")
    await let_pass(30)
    assert [(await table.view())["version"] - 1 for table in tables] == [
        view["version"] for view in paused
    ]
    await world.wait(30)
    for table, view in zip(tables, paused, strict=True):
        await table.until(lambda now: now["version"] > view["version"] + 1)  # noqa: B023


@pytest.mark.slow
async def test_pauses_and_long_clocks_outlast_restarts_and_the_idle_limit(world, memory):
    room = Room(await world.start(), await world.start())
    by_portal, by_player, idle = [await room.dealt(seats=ALONE) for _ in range(3)]
    by_mail = await room.dealt(timing={"turnTimeout": f"{14 * DAY}s"})
    await by_portal.call("PauseTable")
    await by_player.call("PauseTable", "ann")
    deadline = (await by_mail.view())["deadline"]

    async def restart(days):
        await memory.close()
        world.stop_all(stopped_for=days * DAY)
        room.one, room.two = await world.start(jobs=True), await world.start(jobs=True)
        await world.wait(6 * 60)

    await restart(13)
    await idle.until(lambda view: "result" in view)
    assert (await by_player.view())["paused"]
    assert (await by_mail.view())["deadline"] == deadline
    await by_mail.move("ann")

    await restart(18)
    ended = await by_player.until(lambda view: "result" in view)
    assert (ended["result"]["endReason"], "paused" in ended) == ("END_REASON_IDLE", False)
    await by_player.verified()
    await by_mail.until(lambda view: seconds(view["deadline"]) > world.now() + 13 * DAY)
    await by_portal.call("ResumeTable")
    await by_portal.move("ann")
