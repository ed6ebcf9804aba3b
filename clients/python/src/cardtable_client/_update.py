"""What a change returns and a session yields."""

from dataclasses import dataclass
from typing import Any

from .gen.event_pb2 import TableEvent
from .gen.table_pb2 import Table


@dataclass(frozen=True, slots=True)
class Update:
    """A table, and how it came to be so."""

    table: Table
    """The table as the caller may see it: enough to redraw the whole screen."""
    events: list[TableEvent]
    """The events that the change caused, or all those since the session's previous update."""
    reset: bool = False
    """In a session: events were lost or undone, so drop what you know and redraw from `table`."""


def to_update(reply: Any) -> Update:
    return Update(reply.table, list(reply.events), getattr(reply, "reset", False))


def merge(earlier: Update | None, later: Update) -> Update:
    """Join updates that wait to be read, so that a slow reader never acts on an old table."""
    if earlier is None or later.reset:
        return later
    return Update(later.table, earlier.events + later.events, earlier.reset)
