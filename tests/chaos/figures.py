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
SHOWN_OF_A_KIND = 10


def listed(counts):
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def shown_findings(findings):
    shown = Counter()
    for kind, table_id, detail in findings:
        shown[kind] += 1
        if shown[kind] <= SHOWN_OF_A_KIND:
            yield f"FOUND {kind} {table_id}: {detail}"


def figures(outcomes, source):
    """`outcomes` has a list for each arrangement. `source` begins the first sentence."""
    stalls, arrangements, moves, counts, findings = defaultdict(list), [], Counter(), Counter(), 0
    for name, runs in outcomes.items():
        for outcome in runs:
            for fault, times in outcome.stalls.items():
                stalls[fault] += times
            moves += outcome.moves
            counts += outcome.counts
            findings += len(outcome.findings)
        numbers = [sum(run.fault_count for run in runs), sum(run.moves.total() for run in runs)]
        numbers += [sum(run.counts[count] for run in runs) for count in COUNTS.values()]
        arrangements.append([f"`{name}`", *(f"{number:,}" for number in numbers)])
    summary = (
        f"{source} on {_machine()}. There were {sum(map(len, stalls.values()))} faults, "
        f"{moves.total():,} acknowledged moves and {findings or 'no'} findings."
    )
    in_play = [[f"Moves over {name}", f"{count:,}"] for name, count in moves.most_common()]
    others = sorted(counts.keys() - COUNTS.values())
    in_play += [[name.capitalize(), f"{counts[name]:,}"] for name in others]
    faults = [
        [fault, str(len(times)), f"{statistics.median(times):.1f} s", f"{max(times):.1f} s"]
        for fault, times in sorted(stalls.items())
    ]
    return "\n\n".join(
        [
            textwrap.fill(summary, 120),
            _table(["Arrangement", "Faults", "Acknowledged moves", *COUNTS], arrangements),
            _table(["In play", "Count"], in_play),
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
