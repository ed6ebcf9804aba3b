"""Run the benchmark, print its tables, and write bench.json, bench.md and bench.svg.

A part that fails is reported, and the others go on. A run of some parts keeps the figures that
bench.json has for the rest, if they are from the same machine.
"""

import asyncio
import json
import os
import platform
import re
import resource
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import click

from bench import bots, growth
from bench.comparison import compare
from bench.history.archiving import archiving
from bench.history.reading import reading
from bench.load.measure import say
from bench.other_release import against
from bench.pages import finished_pages
from bench.paths import PATHS
from bench.plan import TABLES, Plan
from bench.report.chart import chart
from bench.report.tables import tables
from bench.report.targets import targets
from cardtable.api.grpc.loop import GrpcLoop
from cardtable.cli.dev_redis.local_redis import find_server

Part: TypeAlias = Callable[[Plan], Coroutine[Any, Any, dict[str, Any]]]

PARTS: dict[str, Part] = {
    "strong_bots": bots.beside_strong_bots,
    "experts": bots.beside_experts,
    "connected_tables": growth.connected_tables,
    "match_length": growth.match_length,
    "finished_pages": finished_pages,
    "archiving": archiving,
    "stored_tables": growth.stored_tables,
    "archive_reads": reading,
}
PART_NAMES = ("comparison", *PARTS)
SECONDS_A_ROUND = 60
"""A part that takes longer than this for each round, and at least for five, has hung."""


@click.command(help=__doc__)
@click.option("--node", default="node", help="Node 22 or later, for the peers.")
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
@click.option("--part", "parts", type=click.Choice(PART_NAMES), multiple=True, help="Default: all.")
@click.option(
    "--path",
    "paths",
    type=click.Choice(PATHS),
    multiple=True,
    help="Default: all. With no --part, only the comparison is made.",
)
@click.option(
    "--backlog",
    type=click.IntRange(4),
    default=300,
    show_default=True,
    help="Matches to archive in each round.",
)
@click.option(
    "--archived",
    type=click.IntRange(500),
    default=100_000,
    show_default=True,
    help="Matches in the larger archive.",
)
@click.option(
    "--against",
    "other_python",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python that has another release installed. Only that comparison is made.",
)
@click.option("--trial", is_flag=True, help="One tiny round, to see that everything runs.")
@click.option("--out", type=click.Path(path_type=Path), default="build", show_default=True)
def main(
    node: str,
    rounds: int,
    parts: tuple[str, ...],
    paths: tuple[str, ...],
    backlog: int,
    archived: int,
    other_python: Path | None,
    trial: bool,
    out: Path,
) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    chosen_paths = tuple(path for path in PATHS if path in paths or not paths)
    plan = Plan(node, chosen_paths, rounds, TABLES, backlog, archived)
    if trial:
        plan = replace(plan, rounds=1, tables=8, backlog=20, archived=500)
    parts = ("against",) if other_python else parts or (("comparison",) if paths else PART_NAMES)
    results = Results(out, {"machine": _machine(node), "tables": plan.tables}, parts)
    for part in parts:
        say(f"== {part}")
        began = time.monotonic()
        try:
            with asyncio.Runner(loop_factory=GrpcLoop) as runner:
                if part == "comparison":
                    runner.run(compare(plan, results.keep))
                else:
                    job = partial(against, other_python) if other_python else PARTS[part]
                    limit = None if other_python else SECONDS_A_ROUND * max(5, plan.rounds)
                    results.keep({part: runner.run(asyncio.wait_for(job(plan), limit))})
        except Exception as error:
            say(f"{part} failed:\n{traceback.format_exc()}")
            results.figures["failed_parts"][part] = repr(error)
        results.figures["seconds"][part] = round(time.monotonic() - began)
        results.keep({})
    results.report()


class Results:
    """The figures so far, which are written out each time that they grow."""

    def __init__(self, folder: Path, setting: dict[str, Any], parts: tuple[str, ...]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._file = folder / "bench.json"
        self._compares = "comparison" in parts
        self.figures: dict[str, Any] = setting | {"seconds": {}}
        if parts != PART_NAMES and self._file.exists():
            earlier = json.loads(self._file.read_text())
            if all(earlier.get(name) == value for name, value in setting.items()):
                self.figures = {name: value for name, value in earlier.items() if name not in parts}
        self.figures["failed_parts"] = {}

    def keep(self, more: dict[str, Any]) -> None:
        self.figures |= more
        self._file.write_text(json.dumps(self.figures, indent=2) + "\n")

    def report(self) -> None:
        self.keep({"targets": targets(self.figures)})
        if saturated := self.figures.get("saturated"):
            self._file.with_suffix(".svg").write_text(chart(saturated))
        text = "\n".join(f"## {name}\n\n{table}\n" for name, table in tables(self.figures).items())
        self._file.with_suffix(".md").write_text(text)
        click.echo(
            f"{text}\nSeconds: {self.figures['seconds']}\nAll the figures are in {self._file}"
        )
        failures = self.figures["failed_parts"]
        if self._compares:
            failures = failures | self.figures.get("failed_paths", {})
        for name, why in failures.items():
            say(f"FAILED: {name}: {why}")
        sys.exit(1 if failures else 0)


def _machine(node: str) -> dict[str, Any]:
    cpu_info = Path("/proc/cpuinfo")
    model = cpu_info.exists() and re.search(r"model name\s*: (.*)", cpu_info.read_text())
    return {
        "processor": model[1] if model else platform.processor(),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        "node": _version(node),
        "redis": _version(str(find_server())),
    }


def _version(program: str) -> str:
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    return str(re.findall(r"\d+\.\d+\.\d+", banner)[0])


if __name__ == "__main__":
    main()
