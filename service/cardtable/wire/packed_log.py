"""The log of an ended table, packed small.

Every event is kept byte for byte, whatever its kind, so reading one back needs no rules. A packed
log is MessagePack: a list of chunks, each compressed by itself so that a page of a long log costs
no more than a page of a short one. Packed tables outlive releases: never change what a field means.
"""

import bz2
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise

from google.protobuf.timestamp_pb2 import Timestamp
from msgspec import Struct, msgpack

from cardtable.wire.encoding.pieces import BINARY, Field
from cardtable.wire.gen.event_pb2 import TableEvent
from cardtable.wire.values.cursors import MARK_SIZE
from cardtable.wire.values.times import NANOS_IN_A_MILLISECOND

CHUNK_EVENTS = 2_000
KEPT_OF_A_MARK = 2
PADDING = bytes(MARK_SIZE - KEPT_OF_A_MARK)
VERSION, TIME = Field(TableEvent, "version"), Field(TableEvent, "time")
TIME_TAG = TIME.heads[0][:-1]


class Chunk(Struct, array_like=True, gc=False):
    """Some commits, column by column, which compresses far better than event by event."""

    sizes: list[int]
    """How many events each commit has."""
    pauses: list[int]
    """Milliseconds from the commit before, or for the first from the epoch."""
    events: list[bytes]
    """Each without its version and time."""


class PackedChunk(Struct, array_like=True, gc=False):
    chunk: bytes
    """Compressed with bzip2, which leaves a quarter less than zlib. Its checksum shows damage."""
    marks: bytes
    """Each commit's mark, abridged. They are random, so they are not compressed."""


def abridged_mark(mark: bytes) -> bytes:
    """What a packed log gives back for a mark, which is random and is only ever compared."""
    return zlib.crc32(mark).to_bytes(4)[:KEPT_OF_A_MARK] + PADDING


def pack_log(entries: Sequence[bytes]) -> bytes:
    """An entry is a mark and then an event. The first is that of version 1."""
    starts = range(0, len(entries), CHUNK_EVENTS)
    return msgpack.encode([_pack(entries[at : at + CHUNK_EVENTS], at + 1) for at in starts])


def unpack_log(log: bytes, versions: range) -> list[bytes]:
    """The entries that the log has of these versions, with their marks abridged."""
    entries: list[bytes] = []
    for number, packed in enumerate(msgpack.decode(log, type=list[PackedChunk])):
        first = number * CHUNK_EVENTS + 1
        if first < versions.stop and versions.start < first + CHUNK_EVENTS:
            entries += _unpack(packed, first, versions)
    return entries


def rewritten_log(log: bytes, entries: Mapping[int, bytes]) -> bytes:
    """With these entries, by version, in place of others of the same times. The marks stay."""
    chunks = msgpack.decode(log, type=list[PackedChunk])
    for number, versions in groupby(sorted(entries), lambda version: (version - 1) // CHUNK_EVENTS):
        chunk = _open(chunks[number])
        for version in versions:
            event = TableEvent.FromString(entries[version][MARK_SIZE:])
            event.ClearField("version")
            event.ClearField("time")
            chunk.events[(version - 1) % CHUNK_EVENTS] = event.SerializeToString()
        chunks[number].chunk = _compressed(chunk)
    return msgpack.encode(chunks)


def events_of_kinds(log: bytes, *kinds: str) -> Iterator[tuple[int, TableEvent]]:
    """The events of some kinds, such as "dealt", each after its time. Far quicker than all."""
    tags = tuple(Field(TableEvent, kind).heads[0][:-1] for kind in kinds)
    for packed in msgpack.decode(log, type=list[PackedChunk]):
        chunk = _open(packed)
        times, ends = list(accumulate(chunk.pauses)), list(accumulate(chunk.sizes))
        for place, event in enumerate(chunk.events):
            if event.startswith(tags):
                yield times[bisect_right(ends, place)], TableEvent.FromString(event)


def _pack(entries: Sequence[bytes], first: int) -> PackedChunk:
    sizes: list[int] = []
    times, marks, events = [0], [], []
    latest_commit = None
    for version, entry in enumerate(entries, first):
        head = VERSION.heads[version] + TIME_TAG
        if not entry.startswith(head, MARK_SIZE):
            raise ValueError("An event does not begin with its version and its time")
        at = MARK_SIZE + len(head) + 1
        end = at + entry[at - 1]
        events.append(entry[end:])
        commit = mark, time = entry[:MARK_SIZE], entry[at:end]
        if commit == latest_commit:
            sizes[-1] += 1
            continue
        latest_commit, stamp = commit, Timestamp.FromString(time)
        sizes.append(1)
        times.append(stamp.seconds * 1000 + stamp.nanos // NANOS_IN_A_MILLISECOND)
        marks.append(abridged_mark(mark)[:KEPT_OF_A_MARK])
    chunk = Chunk(sizes, [b - a for a, b in pairwise(times)], events)
    return PackedChunk(_compressed(chunk), b"".join(marks))


def _unpack(packed: PackedChunk, version: int, versions: range) -> Iterator[bytes]:
    chunk = _open(packed)
    first = version
    for number, (size, time) in enumerate(zip(chunk.sizes, accumulate(chunk.pauses), strict=True)):
        if version + size > versions.start and version < versions.stop:
            mark = packed.marks[number * KEPT_OF_A_MARK : (number + 1) * KEPT_OF_A_MARK] + PADDING
            when = BINARY.time(TIME, time)
            for each in range(max(version, versions.start), min(version + size, versions.stop)):
                yield mark + VERSION.heads[each] + when + chunk.events[each - first]
        version += size


def _compressed(chunk: Chunk) -> bytes:
    return bz2.compress(msgpack.encode(chunk), 1)


def _open(packed: PackedChunk) -> Chunk:
    return msgpack.decode(bz2.decompress(packed.chunk), type=Chunk)
