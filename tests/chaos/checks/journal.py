"""What the clients saw and were told, and what Redis has at the end."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import NamedTuple

from cardtable.wire.gen.table_pb2 import Table


class Picture(NamedTuple):
    """Hashes of the table that a client holds, but for `serverTime`."""

    is_json: bool
    is_rebuilt: bool
    """From a compact update."""
    public: int
    own: int
    """Of `you` and the labels."""


class Update(NamedTuple):
    time: float
    cursor: str
    version: int
    reset: bool
    events: tuple[tuple[int, bytes], ...]
    """Each event's version, and the event in binary or in JSON, as it came."""
    seat: int | None
    hand: str
    picture: Picture | None = None


class Answer(NamedTuple):
    """How a move ended, after however many attempts with the same request id."""

    time: float
    seat: int
    move: tuple
    turn_number: int | None
    """None if the move was sent without one."""
    refusal: str = ""
    cursor: str = ""
    """That of the table which came with the acknowledgement."""
    reset: bool = False


class Delivery(NamedTuple):
    time: float
    cursor: str


@dataclass
class Stream:
    """One client's updates, over all its connections. Each resumes from the last cursor."""

    name: str
    seat: int | None
    updates: list[Update] = field(default_factory=list)


@dataclass
class Journal:
    table_id: str
    asked_time: float
    """When CreateTable was first sent."""
    told_time: float
    """When it was answered."""
    end_reason: str = "END_REASON_COMPLETED"
    streams: list[Stream] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    deliveries: list[Delivery] = field(default_factory=list)
    directed: list[int] | None = None
    """At a table with a director, the versions of the events that its calls were answered with."""


class History(NamedTuple):
    table: Table
    events: list
    cursors: list[str]
    """The cursor of each event."""


class Failover(NamedTuple):
    """A time in which Redis may have undone what it had shown, on these shards and no others."""

    start: float
    end: float
    shards: Container[int]
    reseed_time: float | None = None
    """When the tables were given new shuffle seeds, if they were."""


def move_key(move):
    return move.kind, tuple(sorted(move.cards)), move.contract, move.trump_suit
