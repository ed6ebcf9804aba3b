import gc
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import click
import pytest

from tests.chaos import plans
from tests.chaos.faults.replicas import faketime_library
from tests.chaos.running import run_plan
from tests.chaos.soak import FULL_SOAK, SHORT_SOAK, run_soak
from tests.support.processes import require_program
from tests.support.servers import Servers

SHOWN_OF_A_KIND = 10


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*plans.FULL, "soak"]))
@click.option("--short", is_flag=True, help="The sizes that the tests use.")
def main(names, short):
    """Run the fault suite, or only the named arrangements, or the soak."""
    chosen = plans.SHORT if short else plans.FULL
    if unknown := set(names) - {*chosen, "soak"}:
        raise click.UsageError(f"{min(unknown)} has no short run")
    try:
        require_program("haproxy")
        faketime_library()
    except pytest.skip.Exception as missing:
        raise click.ClickException(f"The fault suite {missing}") from None
    gc.set_threshold(100_000)  # The journal is millions of objects, none of them garbage.
    directory, started, outcomes = Path(tempfile.mkdtemp(prefix="chaos-")), time.monotonic(), []
    for name in names or chosen:
        say(f"== {name}")
        (directory / name).mkdir(exist_ok=True)
        with Servers(directory / name) as servers:
            if name == "soak":
                outcome = run_soak(servers, SHORT_SOAK if short else FULL_SOAK, say)
            else:
                outcome = run_plan(servers, chosen[name], say)
        outcomes.append(outcome)
        say(_listed({"acknowledged moves": outcome.moves.total(), **outcome.counts}))
        shown = Counter()
        for kind, table_id, detail in outcome.findings:
            shown[kind] += 1
            if shown[kind] <= SHOWN_OF_A_KIND:
                say(f"FOUND {kind} {table_id}: {detail}")
    _sum_up(outcomes, time.monotonic() - started)
    if findings := Counter(finding.kind for outcome in outcomes for finding in outcome.findings):
        say(f"FAILED: {_listed(findings)}. The logs and Redis's files are in {directory}")
        sys.exit(1)
    shutil.rmtree(directory)
    say("PASSED")


def say(line):
    click.echo(line)


def _sum_up(outcomes, seconds):
    stalls = defaultdict(list)
    for outcome in outcomes:
        for fault, times in outcome.stalls.items():
            stalls[fault] += times
    say("== all")
    for fault, times in sorted(stalls.items()):
        middle, longest = statistics.median(times), max(times)
        say(f"{len(times):3} x {fault}: stall {middle:.1f} s median, {longest:.1f} s longest")
    moves = sum((outcome.moves for outcome in outcomes), Counter())
    totals = {"faults": sum(map(len, stalls.values())), "acknowledged moves": moves.total()}
    say(f"{_listed(totals)} ({_listed(moves)}), in {seconds:.0f} s")


def _listed(counts):
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


main()
