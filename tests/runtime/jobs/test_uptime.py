"""Which gaps in a replica's touch with Redis give a player a new turn clock."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from cardtable.runtime.jobs import timers, uptime


@pytest.mark.parametrize(
    ("passed", "worked", "was_down"),
    [
        pytest.param(500, 0, False, id="no gap"),
        pytest.param(3_000, 0, True, id="a silent Redis or a frozen process"),
        pytest.param(3_000, 2_900, False, id="a busy loop"),
        pytest.param(7_000, 6_900, True, id="a loop too busy for anyone to play"),
    ],
)
@pytest.mark.parametrize("swept_since", [False, True])
def test_a_deadline_in_a_gap(monkeypatch, passed, worked, was_down, swept_since):
    now, cpu = 1_000_000, 0
    monkeypatch.setattr(uptime, "time", SimpleNamespace(thread_time=lambda: cpu / 1000))
    tracker = uptime.Uptime(SimpleNamespace(now=lambda: now))
    tracker.reached(0)
    deadline = now + 400
    now, cpu = now + passed, cpu + worked
    if swept_since:
        tracker.reached(0)
    assert tracker.was_down_at(0, deadline) == was_down


def test_turns_run_out_as_usual_after_a_step_back():
    now = 1_000_000
    tracker = uptime.Uptime(SimpleNamespace(now=lambda: now))
    tracker.reached(0)
    now -= 120_000
    tracker.reached(0)
    now += 500
    assert not tracker.was_down_at(0, now - 1)


async def test_a_move_that_waited_for_a_stalled_loop_comes_before_the_timeout(memory, monkeypatch):
    monkeypatch.setattr(timers, "SWEEP_INTERVAL", 3600)
    portal = (await memory.replica(jobs=True)).portal
    table_id = await portal.new_table(timing={"turnTimeout": "0.2s"})
    dealt = (await portal.call("Deal", tableId=table_id, firstSeat=0))["table"]
    time.sleep(0.5)  # noqa: ASYNC251 (to block the loop is the point)
    for _ in range(100):  # Reading a request takes the loop some rounds.
        await asyncio.sleep(0)
    reply = await portal.acting_as("ann").call(
        "DeclareContract", tableId=table_id, contract="CONTRACT_NO_KING", turnNumber=1
    )
    assert reply["events"][0]["version"] == dealt["version"] + 1
