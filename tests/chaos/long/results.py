"""What each attempt at a leg measured, in the file LEG/ATTEMPT/result.json of the run's folder."""

import json
from collections import Counter
from typing import NamedTuple

from tests.chaos.checks.checker import Finding
from tests.chaos.running import Outcome


class Result(NamedTuple):
    outcome: Outcome
    began: float
    ended: float
    cpu_seconds: float


def attempts(folder, leg):
    return sorted((folder / leg).glob("[0-9]*"), key=lambda path: int(path.name))


def new_attempt(folder, leg):
    attempt = folder / leg / str(len(attempts(folder, leg)) + 1)
    attempt.mkdir(parents=True)
    return attempt


def save(attempt, result):
    outcome = {
        name: getattr(result.outcome, name) for name in ("findings", "stalls", "counts", "moves")
    }
    draft = attempt / "result.new"
    draft.write_text(json.dumps(result._asdict() | {"outcome": outcome}, indent=1))
    draft.replace(attempt / "result.json")


def load(attempt):
    """None if the attempt was broken off."""
    if not (path := attempt / "result.json").exists():
        return None
    saved = json.loads(path.read_text())
    kept = saved["outcome"]
    findings = [Finding(*finding) for finding in kept["findings"]]
    outcome = Outcome(findings, kept["stalls"], Counter(kept["counts"]), Counter(kept["moves"]))
    return Result(**saved | {"outcome": outcome})


def passed(folder, leg):
    """The result of the leg's latest attempt, if that found nothing."""
    for attempt in attempts(folder, leg)[-1:]:
        if (result := load(attempt)) and not result.outcome.findings:
            return result
    return None
