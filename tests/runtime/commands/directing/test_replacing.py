"""ReplacePlayer, and JoinTable's `rejoin`."""

import asyncio

import pytest

from cardtable.store.connection import lua
from cardtable.tables.people import seating
from tests.runtime.commands.directing.room import Room, listed, update_with
from tests.support.errors import invalid, refused
from tests.support.tables import PLAYERS, SASAKKI, STEADY, seconds
from tests.wire.outbound.test_visibility import cards_in

PUBLIC = {"visibility": "VISIBILITY_PUBLIC"}


async def play_the_deal(table):
    while "toAct" in (view := await table.view()):
        await table.move(view["seats"][view["toAct"]]["playerId"])


@pytest.mark.slow
async def test_the_seat_keeps_its_cards_and_score_and_its_clock_starts_again(room):
    table = await room.dealt(SASAKKI, timing={"turnTimeout": "30s"})
    await play_the_deal(table)
    await table.call("Deal", firstSeat=0)
    before = await table.view("ann")
    reply = await table.call("ReplacePlayer", seat=0, playerId="eve", displayName="Eve")
    (event,) = reply["events"]
    assert event["playerJoined"] == {"seat": 0, "playerId": "eve", "replaces": True}
    view = await table.view("eve")
    assert view["you"] == before["you"]
    assert view["seats"][0] == before["seats"][0] | {"playerId": "eve", "displayName": "Eve"}
    assert seconds(view["deadline"]) - seconds(event["time"]) == pytest.approx(30, abs=1e-4)
    await play_the_deal(table)
    assert "the portal gave seat 0 to eve" in await table.verified()
    assert (await table.call("GetReplay", "eve", dealNumber=2))["result"]


@pytest.mark.parametrize("visibility", ["VISIBILITY_PRIVATE", "VISIBILITY_PUBLIC"])
async def test_the_former_player_sees_that_hand_no_more(room, visibility):
    table = await room.dealt(visibility=visibility)
    rpc, fields = await table.next_move("ann")
    await table.call(rpc, "ann", **fields, requestId="first")
    await table.call("ReplacePlayer", seat=0, playerId="eve")
    # Her replica has a copy of the table in which she is still seated.
    refusal = "NOT_SEATED" if visibility == "VISIBILITY_PUBLIC" else "TABLE_NOT_FOUND"
    assert await table.attempt("Play", "ann", cards=["AS"]) == refusal
    assert await table.attempt("SuggestMove", "ann") == refusal
    repeat = await table.call(rpc, "ann", **fields, requestId="first")
    assert repeat["events"]
    others = [await table.attempt(each, "ann") for each in ("GetTable", "ListEvents")]
    assert cards_in([repeat, others]) == set()
    assert await table.attempt("GetReplay", "ann", dealNumber=1) in (refusal, "WRONG_PHASE")
    assert await listed(room.one.portal, playerId="ann") == []
    assert await listed(room.one.portal, playerId="eve") == [table.id]


async def test_a_move_that_is_on_its_way_is_not_made_for_the_newcomer(room):
    table = await room.dealt(**PUBLIC)
    (rpc, fields), ann = await table.next_move("ann"), await table.caller("ann")
    stop = room.two.stop_before(lua.COMMIT)
    move = ann.start(rpc, tableId=table.id, **fields)
    await stop.reached()
    await table.call("ReplacePlayer", seat=0, playerId="eve")
    stop.resume()
    assert await move == "NOT_SEATED"


@pytest.mark.slow
async def test_the_former_players_streams_and_held_move_lose_the_seat(running):
    private, public = await running.dealt(), await running.in_a_window(**PUBLIC)
    sessions = [(await table.caller("ann")).session(table.id) for table in (private, public)]
    for session in sessions:
        assert (await session.next())["update"]["table"]["you"]["hand"]
    held = await public.held_move("ann")
    for table in (private, public):
        await table.call("ReplacePlayer", seat=0, playerId="eve")
    assert await asyncio.wait_for(held, 8) == "NOT_SEATED"
    assert await asyncio.wait_for(sessions[0].ended, 8) == "TABLE_NOT_FOUND"
    assert "you" not in (await update_with(sessions[1], "playerJoined"))["table"]


@pytest.mark.slow
async def test_a_bot_that_takes_over_plays_on(running):
    table = await running.dealt()
    await table.call("ReplacePlayer", seat=0, **STEADY)
    assert (await table.until(lambda view: view["toAct"] == 1))["seats"][0]["botMoveCount"] == 2


@pytest.mark.slow
async def test_nobody_gets_a_second_hand_in_one_deal(room):
    table = await room.dealt(SASAKKI)
    await table.call("LeaveTable", "cem")
    await table.call("ReplacePlayer", seat=0, playerId="eve")
    await table.call("ReplacePlayer", seat=0, playerId="fay")
    for player in ("ann", "eve", "fay", "bob", "cem", "dua"):
        assert await table.attempt("ReplacePlayer", seat=3, playerId=player) == "ALREADY_SEATED"
    await table.call("ReplacePlayer", seat=0, playerId="ann")
    await table.call("ReplacePlayer", seat=2, playerId="cem")
    await play_the_deal(table)
    await table.call("Deal")
    await table.call("ReplacePlayer", seat=3, playerId="eve")
    await table.verified()


async def test_replacing_one_who_left_takes_the_table_off_their_list(room):
    table = await room.dealt()
    await table.call("LeaveTable", "bob")
    await table.call("ReplacePlayer", seat=1, **STEADY)
    page = await room.one.portal.call("ListTables", playerId="bob")
    assert (page["tables"], (await table.view())["seats"][1]["left"]) == ([], False)


async def test_a_replacement_needs_a_taken_seat_and_one_newcomer(room):
    table = await room.table(seats=PLAYERS[:3])
    for field, fields in [
        ("seat", {"playerId": "eve"}),
        ("seat", {"seat": 4, "playerId": "eve"}),
        ("playerId", {"seat": 0, "displayName": "Eve"}),
        ("bot", {"seat": 0, "playerId": "eve", **STEADY}),
    ]:
        with invalid(field):
            await table.call("ReplacePlayer", **fields)
    assert await table.attempt("ReplacePlayer", seat=3, playerId="eve") == "WRONG_PHASE"


async def test_a_leaver_rejoins_with_their_name_their_hand_and_the_same_clock(room):
    seats = [{"playerId": "ann", "displayName": "Ann"}, *PLAYERS[1:]]
    table = await room.dealt(seats=seats, timing={"turnTimeout": "30s", "botDelay": "60s"})
    before = await table.view("ann")
    await table.call("LeaveTable", "ann")
    assert await table.attempt("JoinTable", "ann") == "ALREADY_SEATED"
    assert await table.attempt("JoinTable", "ann", rejoin=True, seat=1) == "SEAT_TAKEN"
    reply = await table.call("JoinTable", "ann", rejoin=True)
    assert reply["events"][0]["playerJoined"] == {"seat": 0, "playerId": "ann", "rejoined": True}
    for field in ("seats", "you", "deadline"):
        assert reply["table"][field] == before[field]
    assert await table.attempt("JoinTable", "ann", rejoin=True) == "ALREADY_SEATED"
    await table.move("ann")
    await table.verified()


async def test_only_someone_with_a_seat_of_their_own_can_rejoin(room):
    table = await room.table(**PUBLIC)
    await table.call("LeaveTable", "ann")
    for player in ("ann", "eve"):
        assert await table.attempt("JoinTable", player, rejoin=True) == "NOT_SEATED"
    with invalid("rejoin"):
        await table.call("JoinTable", rejoin=True, **STEADY)


@pytest.mark.parametrize("why", ["managed", "replaced"])
async def test_some_rejoin_only_through_the_portal(room, why):
    table = await room.dealt(managed=why == "managed", **PUBLIC)
    await table.call("LeaveTable", "bob")
    if why == "replaced":
        await table.call("ReplacePlayer", seat=1, playerId="eve")
        with refused("SEAT_TAKEN"):
            await table.through_the_portal("JoinTable", "bob", rejoin=True)
        await table.call("ReplacePlayer", seat=1, **STEADY)
    assert await table.attempt("JoinTable", "bob", rejoin=True) == "PORTAL_ONLY"
    reply = await table.through_the_portal("JoinTable", "bob", rejoin=True)
    assert reply["table"]["you"]["seat"] == 1
    await table.verified()


async def test_a_rejoin_counts_towards_the_players_limits(memory, monkeypatch):
    monkeypatch.setattr(seating, "MOST_SEAT_CHANGES", 1)
    room = Room(await memory.replica(), await memory.replica(PLAYER_TABLES=1))
    table, other = await room.dealt(), await room.dealt()
    await table.call("LeaveTable", "ann")
    assert await table.attempt("JoinTable", "ann", rejoin=True) == "TOO_MANY_TABLES"
    await other.call("LeaveTable", "ann")
    await table.call("JoinTable", "ann", rejoin=True)
    await table.call("LeaveTable", "ann")
    with refused("RATE_LIMITED", limit="seatChanges"):
        await table.call("JoinTable", "ann", rejoin=True)
