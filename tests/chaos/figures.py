"""What a run measured, as the section "Figures" of docs/faults.md has it."""

import os
import platform
import re
import statistics
import subprocess
import textwrap
from collections import Counter, defaultdict

import psutil

from cardtable.cli.dev_redis.local_redis import find_server
from tests.support.processes import require_program

COUNTS = {"Tables": "tables", "Updates": "updates", "Moves undone": "undone moves"}
COUNTS |= {"Resets": "resets"}


def figures(outcomes, seconds):
    """`outcomes` are by arrangement."""
    stalls, arrangements = defaultdict(list), []
    for name, outcome in outcomes.items():
        for fault, times in outcome.stalls.items():
            stalls[fault] += times
        numbers = [sum(map(len, outcome.stalls.values())), outcome.moves.total()]
        numbers += [outcome.counts[count] for count in COUNTS.values()]
        arrangements.append([f"`{name}`", *(f"{number:,}" for number in numbers)])
    moves = sum((outcome.moves for outcome in outcomes.values()), Counter()).total()
    findings = sum(len(outcome.findings) for outcome in outcomes.values())
    summary = (
        f"From one run of `make chaos`, which took {seconds / 60:.0f} minutes on {_machine()}. "
        f"There were {sum(map(len, stalls.values()))} faults, {moves:,} acknowledged moves "
        f"and {findings or 'no'} findings."
    )
    faults = [
        [fault, str(len(times)), f"{statistics.median(times):.1f} s", f"{max(times):.1f} s"]
        for fault, times in sorted(stalls.items())
    ]
    return "\n\n".join(
        [
            textwrap.fill(summary, 120),
            _table(["Arrangement", "Faults", "Acknowledged moves", *COUNTS], arrangements),
            _table(["Fault", "Times", "Median stall", "Longest stall"], faults),
        ]
    )


def _table(heads, rows):
    lines = [f"| {' | '.join(row)} |" for row in (heads, *rows)]
    return "\n".join([lines[0], "|---|" + "---:|" * (len(heads) - 1), *lines[1:]])


def _machine():
    def version(*command):
        said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return re.search(r"\d+\.\d+\.\d+", said)[0]

    return (
        f"{os.cpu_count()} {platform.machine()} cores with "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Python {platform.python_version()}, "
        f"Redis {version(find_server(), '--version')} "
        f"and HAProxy {version(require_program('haproxy'), '-v')}"
    )
