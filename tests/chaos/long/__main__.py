import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click

from tests.chaos.figures import figures, listed, shown_findings
from tests.chaos.long import results
from tests.chaos.long.legs import LEGS
from tests.chaos.network.isolation import LONGEST_RUN, ROOT
from tests.chaos.prerequisites import require_programs_for
from tests.support.processes import Process


@click.command(epilog=f"Legs: {', '.join(LEGS)}.")
@click.argument("names", nargs=-1, type=click.Choice(LEGS), metavar="[LEG]...")
@click.option(
    "--folder",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default="build/chaos-long",
    show_default=True,
    help="Where each leg's figures and log are kept.",
)
@click.option(
    "--jobs", type=click.IntRange(1, 16), default=2, show_default=True, help="Legs side by side."
)
def main(names, folder, jobs):
    """Run the named legs, or else all that have not yet passed, and print the folder's figures."""
    names = list(dict.fromkeys(names)) or [n for n in LEGS if not results.passed(folder, n)]
    require_programs_for(LEGS[name] for name in names)
    pool, running = ThreadPoolExecutor(jobs), []
    try:
        list(pool.map(partial(_run, folder, running), names))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in running:
            process.kill()
    _report(folder)
    if failed := [name for name in names if not results.passed(folder, name)]:
        click.echo(f"FAILED: {', '.join(failed)}. The logs and Redis's files are in {folder}")
        sys.exit(1)
    click.echo("PASSED")


def _run(folder, running, name):
    attempt = results.new_attempt(folder, name)
    command = [sys.executable, "-m", "tests.chaos.long.leg", name, attempt]
    running.append(process := Process(command, attempt / "log", cwd=ROOT).launch())
    try:
        process.wait(LONGEST_RUN)
    except subprocess.TimeoutExpired:
        click.echo(f"{name}: not over after {LONGEST_RUN} s")
    if (result := results.load(attempt)) is None:
        click.echo(f"{name}: broken off. See {process.log_path}")
        return
    outcome = result.outcome
    counts = listed({"faults": outcome.fault_count, "acknowledged moves": outcome.moves.total()})
    cost = f"{result.ended - result.began:.0f} s and {result.cpu_seconds:.0f} s of CPU"
    click.echo("\n".join([f"{name}: {counts}, in {cost}", *shown_findings(outcome.findings)]))


def _report(folder):
    passed = {name: result for name in LEGS if (result := results.passed(folder, name))}
    if not passed:
        return
    outcomes = defaultdict(list)
    for name, result in passed.items():
        outcomes[name.partition(".")[0]].append(result.outcome)
    others = sum(len(results.attempts(folder, name)) for name in LEGS) - len(passed)
    minutes = sum(result.ended - result.began for result in passed.values()) / 60
    cpu_minutes = sum(result.cpu_seconds for result in passed.values()) / 60
    source = (
        f"From {len(passed)} of the {len(LEGS)} legs of `make chaos-long`, without {others} other "
        f"attempts. Their times add up to {minutes:.0f} minutes, and {cpu_minutes:.0f} of CPU,"
    )
    click.echo(f"== Figures\n\n{figures(outcomes, source)}\n")


if __name__ == "__main__":
    main()
