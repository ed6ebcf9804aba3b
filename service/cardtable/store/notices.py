"""What a commit publishes. A listener that has seen the commit before it needs no read."""

import struct
from typing import NamedTuple

from cardtable.wire.cursors import MARK_SIZE

HEAD = struct.Struct(f">{MARK_SIZE}s{MARK_SIZE}s")
LENGTH = struct.Struct(">I")


class Notice(NamedTuple):
    previous_mark: bytes
    revision: bytes
    state: bytes
    events: list[bytes]


def read_notice(data: bytes) -> Notice | None:
    """None for a notice that says only that something has changed."""
    parts = []
    at = HEAD.size
    while at + LENGTH.size <= len(data):
        start = at + LENGTH.size
        at = start + LENGTH.unpack_from(data, at)[0]
        parts.append(data[start:at])
    if not parts or at != len(data):
        return None
    previous_mark, revision = HEAD.unpack_from(data)
    return Notice(previous_mark, revision, parts[0], [entry[MARK_SIZE:] for entry in parts[1:]])
