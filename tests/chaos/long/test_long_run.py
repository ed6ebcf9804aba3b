"""What the long run covers, and that it goes on from where it stopped."""

from collections import Counter

import pytest
from click.testing import CliRunner

from tests.chaos import figures
from tests.chaos.checks.checker import Finding
from tests.chaos.long import __main__ as command
from tests.chaos.long import results
from tests.chaos.long.legs import LEGS
from tests.chaos.plans import FULL
from tests.chaos.running import Outcome

LOST = Finding("lost", "t1", "a move")


@pytest.mark.parametrize("routing", [True, False])
def test_every_fault_comes_with_the_balancer_routing_and_not(routing):
    legs = [plan for plan in LEGS.values() if plan.routing == routing]
    assert {f for leg in legs for f in leg.faults} == {f for p in FULL.values() for f in p.faults}
    assert sum(sum(leg.faults.values()) for leg in legs) >= 250


def attempt(folder, leg, *findings):
    outcome = Outcome(list(findings), {"A fault": [1.0]}, Counter(tables=1), Counter(WebSocket=100))
    results.save(results.new_attempt(folder, leg), results.Result(outcome, 0, 60, 30))


@pytest.mark.parametrize("findings", [(), (LOST,)])
def test_only_legs_that_have_not_passed_are_run(tmp_path, monkeypatch, findings):
    failed, broken_off, new, *others = LEGS
    for leg in others:
        attempt(tmp_path, leg)
    attempt(tmp_path, failed, LOST)
    results.new_attempt(tmp_path, broken_off)
    ran = []

    def run(folder, _running, leg):
        ran.append(leg)
        attempt(folder, leg, *(findings if leg == new else ()))

    monkeypatch.setattr(command, "_run", run)
    monkeypatch.setattr(command, "require_programs_for", list)
    monkeypatch.setattr(figures, "_machine", lambda: "a machine")
    done = CliRunner().invoke(command.main, ["--folder", tmp_path, "--jobs", "1"])
    assert ran == [failed, broken_off, new]
    passed, said = len(LEGS) - len(findings), " ".join(done.output.split())
    assert f"without {2 + len(findings)} other attempts" in said
    assert f"{passed} faults, {100 * passed:,} acknowledged moves" in said
    assert (done.exit_code, f"FAILED: {new}." in said) == (len(findings), bool(findings))
