"""UpdateTable."""

import pytest

from tests.runtime.commands.directing.room import DAY, listed, update_with
from tests.support.errors import invalid
from tests.support.tables import KING, kinds, seconds


async def test_the_fields_given_apply_from_the_next_turn(room):
    table = await room.dealt(timing={"turnTimeout": "30s", "botDelay": "2s"})
    before = await table.view()
    reply = await table.call("UpdateTable", timing={"turnTimeout": "90s"})
    timing = before["timing"] | {"turnTimeout": "90s"}
    assert reply["events"][0]["timingChanged"] == {"timing": timing}
    view = await table.view("ann")
    assert (view["timing"], view["deadline"]) == (timing, before["deadline"])
    moved = await table.move("ann")
    clock = seconds(moved["table"]["deadline"]) - seconds(moved["events"][0]["time"])
    assert clock == pytest.approx(90)
    assert (await table.call("UpdateTable", timing={"turnTimeout": "90s"}))["events"] == []
    await table.verified()


async def test_a_new_auto_deal_counts_down_from_the_call(room):
    table = await room.table()
    reply = await table.call("UpdateTable", timing={"autoDeal": "5s"})
    wait = seconds(reply["table"]["nextDealTime"]) - seconds(reply["events"][0]["time"])
    assert wait == pytest.approx(5, abs=1e-4)


@pytest.mark.slow
async def test_watchers_learn_of_the_timing_and_not_of_the_labels(running):
    table = await running.dealt()
    session = (await table.caller("bob")).session(table.id)
    version = (await session.next())["update"]["table"]["version"]
    assert (await table.call("UpdateTable", labels={"suspect": "bob"}))["events"] == []
    await table.call("UpdateTable", timing={"turnTimeout": "9s"}, labels={"suspect": "still"})
    update = await update_with(session, "timingChanged")
    assert kinds(update["events"]) == ["timingChanged"]
    assert update["table"]["version"] == version + 1
    assert update["table"]["timing"]["turnTimeout"] == "9s"
    assert "suspect" not in str(update)


async def test_labels_are_merged_and_listed_even_during_a_deal(room):
    table = await room.dealt(labels={"round": "1", "hall": "a", "bare": ""})
    await table.call("UpdateTable", labels={"round": "2", "hall": "", "absent": "", "new": "x"})
    other = room.two.portal
    view = (await other.call("GetTable", tableId=table.id))["table"]
    assert view["labels"] == {"round": "2", "new": "x", "bare": ""}
    found = [await listed(other, label=each) for each in ("round=1", "hall=a", "round=2", "new=x")]
    assert found == [[], [], [table.id], [table.id]]


async def test_the_limits_hold_for_what_the_table_would_have(room):
    table = await room.table(labels={f"old {n}": "x" for n in range(16)})
    with invalid("labels"):
        await table.call("UpdateTable", labels={"one more": "x"})
    new = {f"new {n}": "x" for n in range(16)}
    reply = await table.call("UpdateTable", labels={f"old {n}": "" for n in range(16)} | new)
    assert reply["table"]["labels"] == new
    for field, most in [("turnTimeout", 14 * DAY), ("autoDeal", DAY), ("revealWindow", 10)]:
        await table.call("UpdateTable", timing={field: f"{most}s"})
        with invalid(f"timing.{field}"):
            await table.call("UpdateTable", timing={field: f"{most}.001s"})


async def test_a_quick_join_table_stays_in_its_pool(room):
    async def quick_join(player):
        caller = room.two.portal.acting_as(player)
        return (await caller.call("QuickJoin", game=KING, labels={"stake": "5"}))["table"]["id"]

    first = await quick_join("ann")
    changes = {"labels": {"stake": "9"}, "timing": {"botFill": "99s"}}
    await room.one.portal.call("UpdateTable", tableId=first, **changes)
    assert await quick_join("bob") == first
