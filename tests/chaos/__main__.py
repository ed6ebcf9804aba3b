import gc
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import click

from tests.chaos import plans
from tests.chaos.figures import figures, listed, shown_findings
from tests.chaos.prerequisites import require_programs_for
from tests.chaos.running import run_plan
from tests.chaos.soak import FULL_SOAK, SHORT_SOAK, run_soak
from tests.support.servers import Servers

FAULTS = {fault.__name__: fault for plan in plans.FULL.values() for fault in plan.faults}


@click.command(
    epilog=f"Arrangements: {', '.join(plans.FULL)}.\n\nFaults: {', '.join(sorted(FAULTS))}."
)
@click.argument("names", nargs=-1, type=click.Choice([*plans.FULL, "soak"]), metavar="[NAME]...")
@click.option(
    "--fault",
    "faults",
    multiple=True,
    type=click.Choice(FAULTS),
    metavar="FAULT",
    help="Bring on only this fault, once in each arrangement that has it. Repeat it to ask for "
    "more faults, or for one more often.",
)
@click.option("--tables", type=click.IntRange(1, 1000), help="How many tables are in play.")
@click.option(
    "--routing/--no-routing",
    default=None,
    help="Whether the balancer keeps each table on one replica. By default, each arrangement has "
    "its own way.",
)
@click.option("--short", is_flag=True, help="The sizes that the tests use.")
def main(names, faults, tables, routing, short):
    """Run the fault suite, or only the named arrangements. The name `soak` runs the soak."""
    chosen = _choose(names, Counter(FAULTS[name] for name in faults), tables, routing, short)
    require_programs_for(filter(None, chosen.values()))
    directory, started, outcomes = Path(tempfile.mkdtemp(prefix="chaos-")), time.monotonic(), {}
    for name, plan in chosen.items():
        say(f"== {name}")
        (directory / name).mkdir()
        began = time.monotonic()
        with Servers(directory / name) as servers:
            if plan:
                outcome = outcomes[name] = run_plan(servers, plan, say)
            else:
                outcome = outcomes[name] = run_soak(
                    servers, SHORT_SOAK if short else FULL_SOAK, say
                )
        counts = listed({"acknowledged moves": outcome.moves.total(), **outcome.counts})
        say(f"{counts}, in {time.monotonic() - began:.0f} s")
        for line in shown_findings(outcome.findings):
            say(line)
    if played := {name: [outcome] for name, outcome in outcomes.items() if chosen[name]}:
        source = f"From `make chaos`, which took {(time.monotonic() - started) / 60:.0f} minutes"
        say(f"== Figures\n\n{figures(played, source)}\n")
    if findings := Counter(found.kind for each in outcomes.values() for found in each.findings):
        say(f"FAILED: {listed(findings)}. The logs and Redis's files are in {directory}")
        sys.exit(1)
    shutil.rmtree(directory)
    say("PASSED")


def say(line):
    click.echo(line)


def _choose(names, faults, tables, routing, short):
    """Each plan to run, by name. The soak's is None."""
    known = plans.SHORT if short else plans.FULL
    if unknown := set(names) - {*known, "soak"}:
        raise click.UsageError(f"{min(unknown)} has no short run")
    chosen = {}
    for name in names or known:
        if plan := known.get(name):
            plan = plan._replace(tables=tables or plan.tables)
            if routing is not None:
                plan = plan._replace(routing=routing)
            if faults:
                own = {fault: times for fault, times in faults.items() if fault in plan.faults}
                plan = plan._replace(faults=own, moves=0)
        if plan is None or plan.faults:
            chosen[name] = plan
    if absent := set(faults).difference(*(plan.faults for plan in chosen.values() if plan)):
        raise click.UsageError(f"None of those arrangements has the fault {absent.pop().__name__}")
    return chosen


if __name__ == "__main__":
    gc.set_threshold(100_000)  # The journal is millions of objects, none of them garbage.
    main()
