"""The strong bot in a replica: in a seat, in an expert's place, and as the stand-in."""

import asyncio
import json
import threading

import pytest

from cardtable.bots import levels
from cardtable.bots.levels import Bot
from cardtable.records.record import write_record
from cardtable.runtime.bot_turns import bot_moves, thinking
from tests.records.samples import checked
from tests.runtime.commit.test_format_gate import migrate
from tests.support.errors import refused
from tests.support.formats import hold_at_format_1
from tests.support.in_memory import eventually
from tests.support.tables import GAMES, STEADY

STRONG = {"bot": "BOT_STRONG"}
AT_ONCE = {"autoDeal": "0s"}


@pytest.fixture
def asked(monkeypatch):
    """The level of each choice that a replica makes."""
    bots = []

    def choose(bot, knowledge, rng):
        bots.append(bot)
        return levels.choose(bot, knowledge, rng)

    monkeypatch.setattr(bot_moves, "choose", choose)
    return bots


async def table_with(portal, table_id, condition):
    async def found():
        table = (await portal.call("GetTable", tableId=table_id))["table"]
        return condition(table) and table

    return await eventually(found)


@pytest.mark.parametrize("bot", ["BOT_STRONG", "BOT_EXPERT"])
@pytest.mark.parametrize("game", GAMES)
async def test_it_plays_with_no_search_process_and_the_record_verifies(memory, asked, game, bot):
    portal = (await memory.replica()).portal
    table_id = await portal.new_table(game, 4 * [{"bot": bot}], AT_ONCE, dealCount=1)
    table = await table_with(portal, table_id, lambda table: "result" in table)
    assert set(asked) == {Bot.STRONG}
    events = (await portal.call("ListEvents", tableId=table_id, pageSize=1000))["events"]
    report = checked(json.loads(write_record(table, events)))
    assert "Verified" in report
    assert f"Seat 3: {bot.removeprefix('BOT_').lower()} bot" in report


async def test_it_gets_no_seat_before_the_migration(memory):
    hold_at_format_1(memory.redis)
    replica = await memory.replica()
    portal = replica.portal
    with refused("MIGRATION_NEEDED"):
        await portal.new_table(seats=[STRONG])
    table_id = await portal.new_table(seats=["ann"])
    with refused("MIGRATION_NEEDED"):
        await portal.call("JoinTable", tableId=table_id, **STRONG)
    await migrate(replica)
    table = (await portal.call("JoinTable", tableId=table_id, **STRONG))["table"]
    assert table["seats"][1]["bot"] == "BOT_STRONG"


@pytest.mark.parametrize(
    ("settings", "migrated", "bot"),
    [
        ({}, True, "BOT_STEADY"),
        ({"STAND_IN_BOT": "strong"}, True, "BOT_STRONG"),
        ({"STAND_IN_BOT": "strong"}, False, "BOT_STEADY"),
    ],
)
async def test_the_stand_in_fills_seats_once_it_can_be_stored(memory, settings, migrated, bot):
    if not migrated:
        hold_at_format_1(memory.redis)
    portal = (await memory.replica(**settings)).portal
    table_id = await portal.new_table(seats=["ann"], timing={"botFill": "0s"})
    table = await table_with(portal, table_id, lambda table: "bot" in table["seats"][3])
    assert [seat["bot"] for seat in table["seats"][1:]] == 3 * [bot]


@pytest.mark.parametrize(
    ("settings", "bot"), [({}, Bot.STEADY), ({"STAND_IN_BOT": "strong"}, Bot.STRONG)]
)
@pytest.mark.parametrize("absence", ["autopilot", "left", "clock", "hint"])
async def test_the_stand_in_plays_for_people_even_before_the_migration(
    memory, asked, settings, bot, absence
):
    hold_at_format_1(memory.redis)
    portal = (await memory.replica(jobs=absence == "clock", **settings)).portal
    table_id = await portal.new_table(timing={"turnTimeout": "1s"} if absence == "clock" else {})
    await portal.call("Deal", tableId=table_id, firstSeat=0)
    ann = portal.acting_as("ann")
    if absence == "hint":
        await ann.call("SuggestMove", tableId=table_id)
    else:
        if absence == "autopilot":
            await ann.call("SetAutopilot", tableId=table_id, enabled=True)
        elif absence == "left":
            await ann.call("LeaveTable", tableId=table_id)
        await table_with(portal, table_id, lambda table: table["seats"][0]["botMoveCount"])
    assert set(asked) == {bot}


async def test_a_seated_bot_keeps_its_level_whichever_stands_in(memory, asked):
    portal = (await memory.replica(STAND_IN_BOT="strong")).portal
    table_id = await portal.new_table(seats=[STEADY, "bob", "cem", "dua"])
    await portal.call("Deal", tableId=table_id, firstSeat=0)
    await table_with(portal, table_id, lambda table: table["toAct"] == 1)
    assert set(asked) == {Bot.STEADY}


@pytest.mark.parametrize(("away", "gives_way"), [(True, True), (False, False)])
async def test_a_turn_gives_way_to_calls_and_a_hint_does_not(memory, monkeypatch, away, gives_way):
    in_line, noted = thinking.Thinking.in_line, []

    def note(line, choice, *, gives_way):
        noted.append(gives_way)
        return in_line(line, choice, gives_way=gives_way)

    monkeypatch.setattr(thinking.Thinking, "in_line", note)
    portal = (await memory.replica(STAND_IN_BOT="strong")).portal
    table_id = await portal.new_table()
    await portal.call("Deal", tableId=table_id, firstSeat=0)
    ann = portal.acting_as("ann")
    if away:
        await ann.call("SetAutopilot", tableId=table_id, enabled=True)
        await table_with(portal, table_id, lambda table: table["toAct"] == 1)
    else:
        await ann.call("SuggestMove", tableId=table_id)
    assert set(noted) == {gives_way}


async def test_people_are_answered_while_it_is_being_loaded(memory, monkeypatch):
    loading, may_finish = threading.Event(), threading.Event()
    monkeypatch.setattr(thinking, "warm_up", lambda _: loading.set() or may_finish.wait(60))
    portal = (await memory.replica()).portal
    table_id = await portal.new_table(seats=[STRONG, "bob", "cem", "dua"])
    await portal.call("Deal", tableId=table_id, firstSeat=0)
    try:
        assert await asyncio.to_thread(loading.wait, 60)
        table = (await portal.call("GetTable", tableId=table_id))["table"]
        assert table["seats"][0]["botMoveCount"] == 0
    finally:
        may_finish.set()
    await table_with(portal, table_id, lambda table: table["toAct"] == 1)
