"""Which gaps in a replica's touch with Redis give a player a new turn clock."""

from types import SimpleNamespace

import pytest

from cardtable.runtime.jobs import uptime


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
