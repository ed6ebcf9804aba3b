"""What a commit publishes. A listener that has seen the commit before it needs no read."""

import struct

from msgspec import Struct

from cardtable.store.keys import MARK_SIZE

HEAD = struct.Struct(f">{MARK_SIZE}s{MARK_SIZE}s")
LENGTH = struct.Struct(">I")


class Notice(Struct, frozen=True, gc=False):
    previous_mark: bytes
    revision: bytes
    state: bytes
    events: tuple[bytes, ...]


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
    events = tuple([entry[MARK_SIZE:] for entry in parts[1:]])
    previous_mark, revision = HEAD.unpack_from(data)
    return Notice(previous_mark, revision, parts[0], events)
