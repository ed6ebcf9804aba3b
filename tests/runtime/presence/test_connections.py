"""`connected` follows a seated player's own streams. The sleeps are in virtual time."""

import asyncio
from collections import Counter
from dataclasses import replace

import pytest

from cardtable.runtime.support import clock_steps
from cardtable.store.connection import lua
from cardtable.tables.people import presence
from tests.runtime.presence.hall import READ_KEY, TrackedTable, cut_off, hang_up
from tests.support.tables import KING, STEADY, kinds

pytestmark = pytest.mark.slow


async def test_it_is_true_within_two_seconds_and_false_within_ten_of_the_last_closing(hall):
    table = await hall.tracked(["ann", "bob", STEADY, {}])
    view = await table.view()
    assert view["trackPresence"] is True
    assert [seat.get("connected") for seat in view["seats"]] == [False, False, None, None]
    streams = [await table.connect("ann", replica) for replica in (hall.one, hall.two, hall.two)]
    assert await table.connected(after=2) == ["ann"]
    for stream in streams[:2]:
        hang_up(stream)
    assert await table.connected(after=12) == ["ann"]
    assert not any(b"ann" in key + hall.redis.dump(key) for key in hall.lease_keys())
    assert len(hall.lease_keys()) == 2
    hang_up(streams[2])
    assert await table.connected(after=10) == []
    assert await table.changes() == [(0, True), (0, False)]
    assert hall.lease_keys() == []
    assert (await table.view())["turnNumber"] == view["turnNumber"]
    await table.verified()


async def test_a_reconnection_within_three_seconds_shows_nothing_on_any_replica(hall):
    table = await hall.tracked()
    for replica in (hall.one, hall.one, hall.two, hall.one):
        stream = await table.connect("ann", replica)
        await asyncio.sleep(0.5)
        hang_up(stream)
        await asyncio.sleep(3)
    await table.connect("ann")
    assert await table.connected(after=8) == ["ann"]
    assert await table.changes() == [(0, True)]


async def test_a_reconnection_that_races_with_the_disconnection_ends_as_connected(hall):
    table = await hall.tracked()
    stream = await table.connect("ann", hall.one)
    await asyncio.sleep(1)
    stop = hall.one.stop_before(lua.COMMIT)
    hang_up(stream)
    await stop.reached()
    await table.connect("ann", hall.two)
    await asyncio.sleep(0.5)
    stop.resume()
    assert await table.connected(after=0.5) == ["ann"]


async def test_a_dead_replicas_players_go_though_nobody_else_is_at_the_table(hall):
    table = await hall.tracked()
    await table.connect("ann")
    assert await table.connected(after=6.1) == ["ann"]  # It has just renewed its lease.
    cut_off(hall.two)
    assert await table.connected(after=45) == []
    assert hall.lease_keys() == []
    hall.two.client.dead_shards.clear()
    assert await table.connected(after=2) == ["ann"]


async def test_a_replica_that_stops_gives_up_its_leases(hall, memory):
    table = await hall.tracked()
    others, memory._replicas = memory._replicas, type(memory._replicas)()
    stream = await table.connect("ann", await memory.replica(jobs=True))
    await asyncio.sleep(0.1)
    hang_up(stream)
    await memory._replicas.aclose()
    memory._replicas = others
    assert await table.connected(after=3) == ["ann"]
    assert await table.connected(after=7) == []


async def test_an_outage_of_redis_disconnects_only_whoever_left_during_it(hall):
    table = await hall.tracked()
    await table.connect("ann", hall.one)
    await table.connect("bob", hall.two)
    cem = await table.connect("cem", hall.two)
    await asyncio.sleep(1)
    outage = asyncio.create_task(hall.outage(40))
    await asyncio.sleep(1)
    hang_up(cem)
    await outage
    assert await table.connected(after=15) == ["ann", "bob"]
    assert [change for change in await table.changes() if not change[1]] == [(2, False)]


@pytest.mark.parametrize(("alone", "together", "alone_again"), [(0, 25, 7), (26, 12, 2)])
async def test_a_replica_that_finds_redis_again_later_than_another_loses_nobody(
    hall, alone, together, alone_again
):
    """In the second case, its lease has been found lapsed when the whole outage begins."""
    table = await hall.tracked()
    await table.connect("ann", hall.one)
    await table.connect("bob", hall.two)
    await asyncio.sleep(0.5)
    cut_off(hall.two)
    await asyncio.sleep(alone)
    cut_off(hall.one)
    await asyncio.sleep(together)
    hall.one.client.dead_shards.clear()
    await asyncio.sleep(alone_again)
    hall.two.client.dead_shards.clear()
    await asyncio.sleep(2)
    assert await table.changes() == [(0, True), (1, True)]


@pytest.mark.parametrize("jump", [60, -3600])
async def test_a_step_of_the_clock_disconnects_nobody_and_hides_no_death(
    hall, virtual_time, monkeypatch, jump
):
    monkeypatch.setattr(clock_steps, "LASTING", 3_000)
    table, lonely = await hall.tracked(), await hall.tracked()
    await table.connect("ann", hall.one)
    await table.connect("bob", hall.two)
    await lonely.connect("cem", hall.two)
    await asyncio.sleep(1)
    before = hall.one.parts.clock.now()
    virtual_time.epoch += jump
    await asyncio.sleep(12)
    assert hall.one.parts.clock.now() - before == pytest.approx((12 + jump) * 1000, abs=1000)
    assert all(connected for _, connected in await table.changes())
    cut_off(hall.two)
    virtual_time.epoch -= 3600
    assert await table.connected(after=45) == ["ann"]
    assert await lonely.connected() == []


async def test_flapping_stops_adding_events_and_still_ends_right(hall, monkeypatch):
    monkeypatch.setattr(presence, "FREE_DISCONNECTIONS", 1)
    table = await hall.tracked()
    for _ in range(7):
        stream = await table.connect("ann")
        await asyncio.sleep(0.5)
        hang_up(stream)
        await asyncio.sleep(6)
    assert await table.changes() == [(0, True), (0, False)] * 2 + [(0, True)]
    assert await table.connected(after=5) == []


async def test_presence_does_not_put_off_the_idle_limit_and_leaves_nothing_behind(hall):
    table = await hall.tracked()
    await asyncio.sleep(80)
    await table.connect("ann")
    assert await table.end_reason(after=12) == "END_REASON_IDLE"
    assert await table.connected() == ["ann"]
    assert kinds(await table.events())[-2:] == ["connectionChanged", "tableEnded"]
    assert hall.lease_keys() == []


async def test_only_a_players_own_stream_counts(hall):
    table = await hall.tracked()
    portal = hall.two.portal
    spectator = await portal.with_token("ann", tableId=table.id, spectate=True)
    stranger = await hall.two.caller("globex").with_token("cem")
    for caller in (portal, replace(portal, credential=READ_KEY), spectator):
        await caller.session(table.id).next()
    assert await stranger.session(table.id).ended == "TABLE_NOT_FOUND"
    await portal.acting_as("bob").session(table.id).next()
    assert await table.connected(after=2) == ["bob"]


async def test_a_held_move_is_no_stream_and_outlasts_a_change_of_presence(hall):
    table = TrackedTable(hall, (await hall.in_a_window(trackPresence=True)).id)
    held = await table.held_move("ann")
    await table.connect("bob", hall.one)
    assert await table.connected(after=2) == ["bob"]
    assert "moved" in kinds((await held)["events"])


async def test_one_stream_follows_its_player_in_and_out_of_a_seat(hall):
    seats = ["ann", "bob", STEADY, {}]
    created = await hall.table(KING, seats, trackPresence=True, visibility="VISIBILITY_UNLISTED")
    table = TrackedTable(hall, created.id)
    await table.connect("eve")
    assert await table.connected(after=1) == []
    steps = [
        ("JoinTable", "eve", {}, ["eve"]),
        ("LeaveTable", "eve", {}, []),
        ("JoinTable", "eve", {}, ["eve"]),
        ("Deal", None, {}, ["eve"]),
        ("LeaveTable", "eve", {}, []),
        ("JoinTable", "eve", {"rejoin": True}, ["eve"]),
        ("ReplacePlayer", None, {"seat": 3, "playerId": "fay"}, []),
        ("PauseTable", None, {}, []),
        ("ReplacePlayer", None, {"seat": 3, "playerId": "eve"}, ["eve"]),
    ]
    for rpc, by, fields, expected in steps:
        await table.call(rpc, by, **fields)
        assert await table.connected(after=2) == expected, rpc
    await table.verified()
    await hall.one.portal.call("CloseTable", tableId=table.id)
    await asyncio.sleep(1)
    assert hall.lease_keys() == []


async def test_a_stream_at_a_table_that_does_not_track_costs_what_a_spectators_does(hall):
    table = await hall.table()

    async def cost_of_a_stream(caller):
        hall.two.client.sent.clear()
        session = caller.session(table.id)
        update = await session.next()
        await asyncio.sleep(14)
        hang_up(session)
        await asyncio.sleep(6)
        sent = Counter(hall.two.client.sent)
        scripts = (lua.READ, lua.COMMIT, lua.LEASES, lua.FORGET_LEASES)
        return update["update"]["table"], [sent[script.sha] for script in scripts]

    _, watching = await cost_of_a_stream(hall.two.portal)
    view, playing = await cost_of_a_stream(hall.two.portal.acting_as("ann"))
    assert playing == watching == [watching[0], 0, 0, 0]
    assert "trackPresence" not in view
    assert not any("connected" in seat for seat in view["seats"])
    assert hall.lease_keys() == []
