"""A point in a table's history."""

import re

from msgspec import Struct

MARK_SIZE = 8


class Cursor(Struct, frozen=True, gc=False):
    version: int
    mark: bytes
    """The revision that wrote that event. After a failover a version alone can mean two things."""

    def __str__(self) -> str:
        return f"{self.version}-{self.mark.hex()}"


NOWHERE = Cursor(0, b"")
"""In no table's history."""


def read_cursor(text: str) -> Cursor | None:
    if not text:
        return None
    match = re.fullmatch(rf"([0-9]{{1,9}})-([0-9a-f]{{{2 * MARK_SIZE}}})", text)
    return Cursor(int(match[1]), bytes.fromhex(match[2])) if match else NOWHERE
