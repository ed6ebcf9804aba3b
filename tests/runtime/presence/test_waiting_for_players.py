"""`timing.waitForPlayers`. The sleeps are in virtual time."""

import asyncio

import pytest

from cardtable.runtime.support import clock, clock_steps
from tests.runtime.presence.hall import TrackedTable, hang_up
from tests.support.errors import Refused
from tests.support.tables import KING, STEADY

pytestmark = pytest.mark.slow

NO_SHOW = "END_REASON_NO_SHOW"
TWO = ("ann", "bob", STEADY, STEADY)


async def test_the_countdown_runs_only_while_everyone_is_connected(hall):
    table = await hall.tracked(TWO, autoDeal="8s", waitForPlayers="12s")
    await table.connect("ann", hall.one)
    await asyncio.sleep(10)
    assert "nextDealTime" not in await table.view()
    assert await table.attempt("Deal", "ann") == "PORTAL_ONLY"
    bob = await table.connect("bob")
    await asyncio.sleep(1)
    assert "nextDealTime" in await table.view()
    hang_up(bob)
    assert await table.end_reason(after=9) is None
    assert (await table.view())["dealNumber"] == 0
    bob = await table.connect("bob")
    await asyncio.sleep(9)
    assert (await table.view())["dealNumber"] == 1
    hang_up(bob)
    assert await table.end_reason(after=20) is None


async def test_a_no_show_ends_the_table_which_shows_who_came(hall):
    table = await hall.tracked(TWO, autoDeal="0s", waitForPlayers="5s")
    await table.connect("ann")
    assert await table.end_reason(after=4.5) is None
    assert await table.end_reason(after=1) == NO_SHOW
    assert await table.connected(after=6) == ["ann"]
    view = await table.view()
    assert (view["status"], view["result"]["winners"]) == ("TABLE_STATUS_ABANDONED", [])
    assert hall.lease_keys() == []
    await table.verified()


async def test_the_portal_may_deal_without_the_missing(hall):
    table = await hall.tracked(TWO, autoDeal="0s", waitForPlayers="2s")
    await table.call("Deal")
    assert await table.end_reason(after=3) is None


async def test_a_table_that_never_fills_ends_unless_bots_are_to_come(hall):
    unfilled = await hall.tracked(["ann"], waitForPlayers="2s")
    filled = await hall.tracked(["ann"], waitForPlayers="2s", botFill="4s", autoDeal="0s")
    await unfilled.connect("ann")
    assert await unfilled.end_reason(after=5) == NO_SHOW
    assert await filled.end_reason() is None
    assert await filled.end_reason(after=2) == NO_SHOW


@pytest.mark.parametrize(
    ("rpc", "fields"),
    [
        ("ReplacePlayer", {"seat": 1, "playerId": "eve"}),
        ("JoinTable", {"bot": "BOT_STEADY"}),
        ("UpdateTable", {"timing": {"waitForPlayers": "4.1s"}}),
    ],
)
async def test_a_change_of_seats_or_of_the_wait_begins_it_again(hall, rpc, fields):
    table = await hall.tracked(["ann", "bob"], waitForPlayers="4s")
    await asyncio.sleep(3)
    await table.call(rpc, **fields)
    assert await table.end_reason(after=3.5) is None
    assert await table.end_reason(after=1) == NO_SHOW


async def test_a_pause_stops_the_wait(hall):
    table = await hall.tracked(waitForPlayers="3s")
    await table.call("PauseTable")
    assert await table.end_reason(after=5) is None
    await table.call("ResumeTable")
    assert await table.end_reason(after=2.5) is None
    assert await table.end_reason(after=1) == NO_SHOW


@pytest.mark.parametrize("outage", [6, 10])
async def test_after_an_outage_the_players_get_the_whole_wait(hall, outage):
    table = await hall.tracked(waitForPlayers="8s")
    await hall.outage(outage)
    assert await table.end_reason(after=7.5) is None
    assert await table.end_reason(after=6) == NO_SHOW


@pytest.mark.parametrize("seats", [TWO, ["ann"]])
@pytest.mark.parametrize("jump", [40, -3600])
async def test_a_step_of_the_clock_neither_cuts_the_wait_nor_makes_it_endless(
    hall, virtual_time, monkeypatch, jump, seats
):
    for module in (clock, clock_steps):
        monkeypatch.setattr(module, "LASTING", 2_000)
    monkeypatch.setattr("cardtable.runtime.jobs.timers.PAUSE", 1_000)
    table = await hall.tracked(seats, waitForPlayers="10s")
    virtual_time.epoch += jump
    assert await table.end_reason(after=9.5) is None
    assert await table.end_reason(after=15) == NO_SHOW


async def test_a_wait_needs_presence_and_a_length(hall):
    portal, plain = hall.one.portal, await hall.table()
    wait, none = {"waitForPlayers": "5s"}, {"waitForPlayers": "0s"}
    for caller, rpc, fields, cause in [
        (portal, "CreateTable", {"game": KING, "timing": wait}, "trackPresence"),
        (portal, "CreateTable", {"game": KING, "timing": none, "trackPresence": True}, "than 0s"),
        (portal.acting_as("ann"), "QuickJoin", {"game": KING, "timing": wait}, "trackPresence"),
        (portal, "UpdateTable", {"tableId": plain.id, "timing": wait}, "trackPresence"),
    ]:
        with pytest.raises(Refused, match=cause) as refused:
            await caller.call(rpc, **fields)
        assert refused.value.metadata["field"] == "timing.waitForPlayers"


async def test_quick_join_seats_together_only_those_who_ask_for_presence(hall):
    asked = {"game": KING, "trackPresence": True}
    timing = {"waitForPlayers": "2s", "botFill": "1s"}
    ann, bob, cem = (hall.one.portal.acting_as(player) for player in ("ann", "bob", "cem"))
    first = (await ann.call("QuickJoin", **asked, timing=timing))["table"]["id"]
    assert (await bob.at(hall.two).call("QuickJoin", **asked, timing=timing))["table"][
        "id"
    ] == first
    assert (await cem.call("QuickJoin", game=KING))["table"]["id"] != first
    token = await hall.one.portal.with_token("eve")
    assert await token.attempt("QuickJoin", **asked) == "PORTAL_ONLY"
    assert await TrackedTable(hall, first).end_reason(after=4) == NO_SHOW
