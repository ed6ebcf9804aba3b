"""A table as of one revision, ready to be changed, stored or shown."""

from msgspec import Struct

from cardtable.tables.schedule import Due, next_due
from cardtable.tables.table import Table
from cardtable.wire.outbound.events import Events
from cardtable.wire.outbound.views import Views
from cardtable.wire.stored import Stored
from cardtable.wire.values.cursors import Cursor


class Snapshot(Struct, frozen=True, gc=False):
    revision: bytes
    table: Table
    cursor: Cursor
    stored: Stored
    views: Views
    due: Due


def snapshot_of(revision: bytes, stored: Stored, previous: Snapshot | None) -> Snapshot:
    table = stored.table
    cursor = Cursor(table.version, stored.mark)
    views = Views(table, cursor, previous.views if previous else None)
    return Snapshot(revision, table, cursor, stored, views, next_due(table))


class Committed(Struct, frozen=True, gc=False):
    previous: Cursor
    snapshot: Snapshot
    events: Events
