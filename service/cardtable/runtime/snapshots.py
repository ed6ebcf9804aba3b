"""A table as of one revision, ready to be changed, stored or shown."""

from typing import NamedTuple

from cardtable.tables.table import Table
from cardtable.wire.cursors import Cursor
from cardtable.wire.stored import Stored
from cardtable.wire.views import Views


class Snapshot(NamedTuple):
    revision: bytes
    table: Table
    cursor: Cursor
    stored: Stored
    views: Views


def snapshot_of(revision: bytes, stored: Stored, previous: Snapshot | None) -> Snapshot:
    table = stored.table
    cursor = Cursor(table.version, stored.mark)
    views = Views(table, cursor, previous.views if previous else None)
    return Snapshot(revision, table, cursor, stored, views)


class Committed(NamedTuple):
    previous: Cursor
    snapshot: Snapshot
    events: list[bytes]
