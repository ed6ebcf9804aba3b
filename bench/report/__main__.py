"""Put the figures of a bench.json into docs/performance.md, and its chart into docs/images/."""

import json
import re
from pathlib import Path

import click

from bench.plan import TABLES
from bench.report.chart import chart
from bench.report.tables import MAKERS, tables
from bench.rig.servers import ROOT

MARKED = re.compile(r"(<!-- bench: (\w+) -->\n).*?(<!-- /bench -->)", re.DOTALL)
"""A place in the page for the table of this name."""


@click.command(help=__doc__)
@click.argument(
    "file", type=click.Path(exists=True, dir_okay=False, path_type=Path), default="build/bench.json"
)
@click.option("--docs", type=click.Path(path_type=Path), default=ROOT / "docs", hidden=True)
def main(file: Path, docs: Path) -> None:
    figures = json.loads(file.read_text())
    if figures.get("tables") != TABLES:
        raise click.ClickException(f"{file} is from a trial, whose figures mean nothing")
    made, page = tables(figures), docs / "performance.md"

    def filled(place: re.Match[str]) -> str:
        return f"{place[1]}\n{made[place[2]]}\n\n{place[3]}" if place[2] in made else place[0]

    page.write_text(MARKED.sub(filled, page.read_text("utf-8")), "utf-8")
    if saturated := figures.get("saturated"):
        (docs / "images" / "bench.svg").write_text(chart(saturated), "utf-8")
    if missing := [name for name in MAKERS if name not in made]:
        click.echo(f"These were not measured, and are left as they were: {', '.join(missing)}")


if __name__ == "__main__":
    main()
