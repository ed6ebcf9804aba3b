"""The positions that come with cardtable."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from cardtable.seeding.position import Position, read_position

_IN_WHEEL = Path(__file__).with_name("seeds")
DIRECTORY = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "seeds"


@cache
def built_in() -> Mapping[str, Position]:
    """By name, in alphabetical order."""
    paths = sorted(DIRECTORY.glob("*.yaml"), key=lambda path: path.stem)
    return {path.stem: read_position(path.read_text("utf-8"), path.name) for path in paths}
