"""The commit loop under each interleaving that matters, forced and not timed."""

import logging
from unittest import mock

import pytest

from cardtable.runtime.jobs.timers import Timers
from cardtable.runtime.watching.feeds import Feeds
from cardtable.store.connection import lua
from tests.support.in_memory import eventually
from tests.support.tables import KING, STEADY, kinds, of_kind, stack

NO_TRICKS = {"contract": "CONTRACT_NO_TRICKS"}


@pytest.fixture
async def one(memory):
    return await memory.replica()


@pytest.fixture
async def two(memory):
    return await memory.replica()


async def led_by_ann(portal):
    """A King deal in which ann, who holds 2C and 2D, is to lead."""
    table_id = await portal.new_table()
    await portal.call("Deal", tableId=table_id, hands=stack(KING, "2C 2D", "3C"), firstSeat=0)
    await portal.acting_as("ann").call("DeclareContract", tableId=table_id, **NO_TRICKS)
    return table_id


async def cards_played(portal, table_id):
    events = (await portal.call("ListEvents", tableId=table_id))["events"]
    return [card for moved in of_kind("moved", events) for card in moved["move"]["cards"]]


async def test_a_move_on_a_right_guess_is_one_call_to_redis(one):
    table_id = await led_by_ann(one.portal)
    one.client.sent.clear()
    await one.portal.acting_as("ann").call("Play", tableId=table_id, cards=["2C"])
    assert one.client.sent == [lua.COMMIT.sha]


async def test_the_loser_of_a_race_is_judged_again_on_the_winners_table(one, two):
    table_id, ann = await led_by_ann(one.portal), one.portal.acting_as("ann")
    stop = one.stop_before(lua.COMMIT)
    slow = ann.start("Play", tableId=table_id, cards=["2C"])
    await stop.reached()
    await ann.at(two).call("Play", tableId=table_id, cards=["2D"])
    stop.resume()
    assert await slow == "NOT_YOUR_TURN"
    assert await cards_played(one.portal, table_id) == ["2D"]


async def test_a_change_that_still_makes_sense_is_made_after_the_one_that_beat_it(one, two):
    table_id = await led_by_ann(one.portal)
    stop = one.stop_before(lua.COMMIT)
    slow = one.portal.acting_as("ann").start("Play", tableId=table_id, cards=["2C"])
    await stop.reached()
    await two.portal.acting_as("cem").call("SetAutopilot", tableId=table_id, enabled=True)
    stop.resume()
    table = (await slow)["table"]
    assert (table["toAct"], table["seats"][2]["autopilot"]) == (1, True)


async def test_a_refusal_is_never_based_on_an_outdated_copy(one, two):
    table_id = await led_by_ann(one.portal)
    await two.portal.acting_as("ann").call("Play", tableId=table_id, cards=["2C"])
    reply = await one.portal.acting_as("bob").call("Play", tableId=table_id, cards=["3C"])
    assert kinds(reply["events"]) == ["moved"]


@pytest.mark.parametrize("moment", ["stop_before", "stop_after"])
@pytest.mark.parametrize("fate", ["resume", "fail"])
async def test_a_request_sent_to_two_replicas_is_applied_once(one, two, moment, fate):
    table_id, ann = await led_by_ann(one.portal), one.portal.acting_as("ann")
    request = {"tableId": table_id, "cards": ["2C"], "requestId": "once"}
    stop = getattr(one, moment)(lua.COMMIT)
    first = ann.start("Play", **request)
    await stop.reached()
    second = await ann.at(two).call("Play", **request)
    getattr(stop, fate)()
    if fate == "fail":
        assert await first == "STORE_UNAVAILABLE"
        first = ann.start("Play", **request)
    assert (await first)["events"] == second["events"] != []
    assert await cards_played(one.portal, table_id) == ["2C"]


@pytest.mark.parametrize("moment", ["stop_before", "stop_after"])
async def test_a_table_asked_for_at_two_replicas_is_created_once(one, two, moment):
    stop = getattr(one, moment)(lua.COMMIT)
    first = one.portal.start("CreateTable", game=KING, requestId="once")
    await stop.reached()
    second = await two.portal.call("CreateTable", game=KING, requestId="once")
    stop.resume()
    assert (await first)["table"]["id"] == second["table"]["id"]
    assert len((await one.portal.call("ListTables"))["tables"]) == 1


async def test_a_table_erased_under_a_change_is_not_brought_back(one, two):
    table_id = await led_by_ann(one.portal)
    stop = one.stop_before(lua.COMMIT)
    slow = one.portal.acting_as("ann").start("Play", tableId=table_id, cards=["2C"])
    await stop.reached()
    await two.portal.call("CloseTable", tableId=table_id)
    await two.portal.call("DeleteTable", tableId=table_id)
    stop.resume()
    assert await slow == "TABLE_NOT_FOUND"
    assert await two.portal.attempt("GetTable", tableId=table_id) == "TABLE_NOT_FOUND"


async def test_a_due_action_that_two_replicas_attempt_is_done_once(memory, one):
    table_id = await one.portal.new_table(seats=[STEADY, "bob", "cem", "dua"])
    stop = one.stop_after(lua.COMMIT)
    dealing = one.portal.start("Deal", tableId=table_id, firstSeat=0)
    await stop.reached()
    bots_move = one.stop_before(lua.COMMIT)
    stop.resume()
    await dealing
    await bots_move.reached()
    sweeper = await memory.replica(jobs=True)

    async def bob_is_to_act():
        return (await sweeper.portal.call("GetTable", tableId=table_id))["table"]["toAct"] == 1

    await eventually(bob_is_to_act)
    lost = one.stop_after(lua.COMMIT)
    bots_move.resume()
    await lost.reached()
    lost.resume()
    events = (await one.portal.call("ListEvents", tableId=table_id))["events"]
    moves = [moved["move"]["kind"] for moved in of_kind("moved", events)]
    assert moves == ["MOVE_KIND_DECLARE_CONTRACT", "MOVE_KIND_PLAY"]


async def test_a_listener_that_raises_fails_neither_the_call_nor_the_others(memory, caplog):
    with (
        mock.patch.object(Feeds, "offer", side_effect=ZeroDivisionError),
        mock.patch.object(Timers, "after_commit") as later_listener,
    ):
        replica = await memory.replica()
    reply = await replica.portal.call("CreateTable", game=KING)
    assert kinds(reply["events"]) == ["tableCreated"]
    assert later_listener.call_count == 1
    errors = [record for record in caplog.records if record.levelno == logging.ERROR]
    assert [record.exc_info[0] for record in errors] == [ZeroDivisionError]
