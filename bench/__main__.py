"""Run the benchmark, and write bench.json and bench.svg."""

import asyncio
import json
import os
import platform
import re
import resource
import subprocess
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

import click

from bench import growth
from bench.chart import chart
from bench.comparison import PATHS, compare
from bench.experts import beside_experts
from bench.history.archiving import archiving
from bench.history.reading import reading
from bench.other_release import against
from bench.pages import finished_pages
from cardtable.api.grpc.loop import GrpcLoop
from cardtable.cli.dev_redis.local_redis import find_server

PARTS = (
    "comparison",
    "match_length",
    "connected_tables",
    "stored_tables",
    "finished_pages",
    "experts",
    "archiving",
    "archive_reads",
)


@click.command(help=__doc__)
@click.option("--node", default="node", help="Node 22 or later, for the peers.")
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, help="Default: all.")
@click.option("--path", "paths", type=click.Choice(PATHS), multiple=True, help="Default: all.")
@click.option(
    "--backlog",
    type=click.IntRange(4),
    default=400,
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
@click.option("--out", type=click.Path(path_type=Path), default="build", show_default=True)
def main(
    node: str,
    rounds: int,
    parts: tuple[str, ...],
    paths: tuple[str, ...],
    backlog: int,
    archived: int,
    other_python: Path | None,
    out: Path,
) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    jobs: dict[str, Callable[[], Coroutine[Any, Any, dict[str, Any]]]] = {
        "comparison": lambda: compare(node, rounds, paths or PATHS),
        "match_length": growth.match_length,
        "connected_tables": lambda: growth.connected_tables(node, rounds),
        "stored_tables": lambda: growth.stored_tables(rounds),
        "finished_pages": lambda: finished_pages(rounds),
        "experts": lambda: beside_experts(rounds),
        "archiving": lambda: archiving(rounds, backlog),
        "archive_reads": lambda: reading(rounds, archived),
    }
    if python := other_python:
        jobs["against"] = lambda: against(python, rounds, paths or PATHS)
        parts = ("against",)
    results: dict[str, Any] = {"machine": _machine(node), "rounds": rounds}
    out.mkdir(parents=True, exist_ok=True)
    for part in parts or PARTS:
        with asyncio.Runner(loop_factory=GrpcLoop) as runner:
            found = runner.run(jobs[part]())
        results |= found if part == "comparison" else {part: found}
        (out / "bench.json").write_text(json.dumps(results, indent=2) + "\n")
        if part == "comparison":
            (out / "bench.svg").write_text(chart(found["saturated"]))
    for name, figures in results.items():
        if name not in ("saturated", "steady"):
            click.echo(f"{name}: {json.dumps(figures)}")
    click.echo(f"All the figures are in {out / 'bench.json'}")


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
