"""How the strong bot's choices share the event loop with calls."""

import asyncio

import pytest

from cardtable.runtime.bot_turns import thinking
from cardtable.runtime.bot_turns.thinking import Thinking


async def loaded(is_answering):
    line = Thinking(is_answering)
    await line.loaded()
    return line


@pytest.mark.parametrize(("slice_seconds", "turns_taken"), [(0, 50), (1_000, 1)])
async def test_choices_that_cannot_wait_get_one_slice_a_turn(
    monkeypatch, slice_seconds, turns_taken
):
    monkeypatch.setattr(thinking, "SLICE_SECONDS", slice_seconds)
    line, turn = await loaded(lambda: True), 0
    choices = asyncio.gather(*(line.in_line(lambda: turn, gives_way=False) for _ in range(50)))
    while not choices.done():
        turn += 1
        await asyncio.sleep(0)
    assert choices.result() == sorted(choices.result())
    assert len(set(choices.result())) == turns_taken


async def test_a_choice_that_gives_way_waits_for_the_calls_and_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(thinking, "COURTESY_SECONDS", 1_000)
    calls = ["a person's move"]
    line = await loaded(lambda: bool(calls))
    patient = asyncio.create_task(line.in_line(lambda: len(calls), gives_way=True))
    for _ in range(5):
        assert await line.in_line(lambda: len(calls), gives_way=False) == 1
    assert not patient.done()
    calls.clear()
    assert await patient == 0


async def test_calls_that_never_stop_do_not_stop_the_bots():
    line = await loaded(lambda: True)
    assert await line.in_line(lambda: "a move", gives_way=True) == "a move"


async def test_a_choice_that_fails_or_is_given_up_harms_no_other():
    line = await loaded(lambda: False)
    choices = (int, lambda: 1 / 0, int)
    tasks = [asyncio.create_task(line.in_line(choice, gives_way=True)) for choice in choices]
    await asyncio.sleep(0)
    tasks[0].cancel()
    outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    assert list(map(type, outcomes)) == [asyncio.CancelledError, ZeroDivisionError, int]
