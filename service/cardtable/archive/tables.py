"""Adding, finding and removing the archive's tables. All of this blocks."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from enum import Enum, auto
from functools import cache
from typing import Any

from sqlalchemy import (
    Connection,
    Executable,
    bindparam,
    delete,
    insert,
    null,
    or_,
    select,
    union_all,
)
from sqlalchemy.dialects import postgresql, sqlite

from cardtable.archive.database import Database
from cardtable.archive.plain_rows import moment, plain_rows
from cardtable.archive.schema import claims, list_entries, matches, packed_tables
from cardtable.store.index import END, ENTRY_SIZE, NAME_SIZE
from cardtable.store.packed import PackedTable
from cardtable.store.tables import CLAIM_SIZE
from cardtable.tables.settings import FOREVER
from cardtable.tables.table import Table
from cardtable.wire import stored

VALUES_AT_ONCE = 10_000
"""Both databases limit a statement's parameters, and players decide how many claims there are."""
PACKED = packed_tables.c
CONTENTS = ("revision", "state", "entries", "claims", "log", "receipts")
IS_KEPT = PACKED.state.is_not(None) & or_(
    PACKED.expire_time.is_(None), PACKED.expire_time > bindparam("now")
)
CLAIMED = (
    select(claims.c.table_id)
    .join(packed_tables, PACKED.table_id == claims.c.table_id)
    .where(claims.c.claim.in_(bindparam("any", expanding=True)), IS_KEPT)
)


class Arrival(Enum):
    ADDED = auto()
    KNOWN = auto()
    """The archive had this table already and keeps the later amendment, or it was deleted."""
    DIFFERENT = auto()
    """The archive keeps the table as it first ended, which this copy is not."""


class ArchivedTables:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._insert: Any = (postgresql if database.dialect == "postgresql" else sqlite).insert
        self._add_packed = (
            self._insert(packed_tables).on_conflict_do_nothing().returning(PACKED.table_id)
        )
        # A request that was repeated while the archive was down has two tables. The first stays.
        self._add_claims = self._insert(claims).on_conflict_do_nothing()

    def ping(self) -> None:
        with self._database.reading() as connection:
            connection.execute(select(PACKED.table_id).where(PACKED.table_id == ""))

    def add(self, packed: PackedTable, table: Table) -> Arrival:
        """Whatever it returns, the copy in Redis is then needed no more."""
        row = packed._asdict() | {"expire_time": _expiry(table)}
        with self._database.writing() as connection:
            if connection.scalar(self._add_packed, row):
                self._add_rows_of(connection, packed, table)
                return Arrival.ADDED
            kept = _locked(connection, packed.table_id)
            if kept is None or kept.revision == packed.revision:
                return Arrival.KNOWN
            earlier, later = stored.load(kept.state), stored.load(packed.state)
            if earlier.mark != later.mark:
                return Arrival.DIFFERENT
            if later.table.amendments > earlier.table.amendments:
                self._replace(connection, kept, packed, table)
        return Arrival.KNOWN

    def amend(
        self, expected: bytes, table: Table, change: Callable[[PackedTable], PackedTable]
    ) -> bool:
        """Replace a table that is here at the `expected` revision. False if it is not."""
        with self._database.writing() as connection:
            kept = _locked(connection, table.settings.id)
            if kept is None or kept.revision != expected:
                return False
            self._replace(connection, kept, change(kept), table)
        return True

    def revise(self, table_id: str, change: Callable[[PackedTable], PackedTable | None]) -> bool:
        """Replace a table, whatever its revision. False if it is not here or needs no change."""
        with self._database.writing() as connection:
            kept = _locked(connection, table_id)
            if kept is None or (packed := change(kept)) is None:
                return False
            self._replace(connection, kept, packed, stored.load(packed.state).table)
        return True

    def _replace(
        self, connection: Connection, kept: PackedTable, packed: PackedTable, table: Table
    ) -> None:
        _remove_rows_of(connection, [kept])
        this = PACKED.table_id == kept.table_id
        connection.execute(packed_tables.update().where(this).values(packed._asdict()))
        self._add_rows_of(connection, packed, table)

    def _add_rows_of(self, connection: Connection, packed: PackedTable, table: Table) -> None:
        rows = plain_rows(table, packed.log)
        rows[list_entries] = [{"entry": entry} for entry in _split(packed.entries, ENTRY_SIZE)]
        for into, each in rows.items():
            _for_each(connection, insert(into), each)
        claimed = _split(packed.claims, CLAIM_SIZE)
        claim_rows = [{"claim": claim, "table_id": packed.table_id} for claim in claimed]
        _for_each(connection, self._add_claims, claim_rows)

    def find(
        self, table_ids: Sequence[str], now: int, *, log: bool = False, receipts: bool = False
    ) -> dict[str, PackedTable]:
        """Those that are kept, each with its state, and with its log and receipts if asked."""
        with self._database.reading() as connection:
            rows = connection.execute(_find(log, receipts), {"ids": table_ids, "now": moment(now)})
            return {row[0]: PackedTable(row[0], *(part or b"" for part in row[1:])) for row in rows}

    def known(self, table_ids: Sequence[str]) -> Sequence[str]:
        """Those that have been archived, or deleted."""
        with self._database.reading() as connection:
            return connection.scalars(
                select(PACKED.table_id).where(PACKED.table_id.in_(table_ids))
            ).all()

    def positions(
        self, names: Sequence[bytes], count: int, *, newest_first: bool, after: bytes | None
    ) -> list[bytes]:
        """As `Index.merged`."""
        low, high = (b"", after or END) if newest_first else (after or b"", END)
        bounds: dict[str, Any] = {"count": count}
        for number, name in enumerate(names):
            bounds |= {f"low{number}": name + low, f"high{number}": name + high}
        with self._database.reading() as connection:
            entries = connection.scalars(_ranges(len(names), newest_first), bounds)
            return sorted({entry[NAME_SIZE:] for entry in entries}, reverse=newest_first)[:count]

    def claimed(self, any_of: Sequence[bytes], now: int) -> str | None:
        with self._database.reading() as connection:
            table_id: str | None = connection.scalar(CLAIMED, {"any": any_of, "now": moment(now)})
        return table_id

    def delete(self, table: Table) -> None:
        """Remove the table if it is here, and refuse it should it arrive later."""
        table_id = table.settings.id
        with self._database.writing() as connection:
            # This waits for a replica that is adding the table, and makes a later one wait.
            connection.execute(
                self._add_packed, {"table_id": table_id, "expire_time": _expiry(table)}
            )
            this = PACKED.table_id == table_id
            found = select(PACKED.table_id, PACKED.entries, PACKED.claims).where(this)
            _remove_rows_of(connection, connection.execute(found.with_for_update()).all())
            connection.execute(packed_tables.update().where(this).values(dict.fromkeys(CONTENTS)))

    def erase_expired(self, now: int, most: int) -> int:
        expired = select(PACKED.table_id, PACKED.entries, PACKED.claims)
        expired = expired.where(PACKED.expire_time <= moment(now)).order_by(PACKED.expire_time)
        with self._database.writing() as connection:
            found = connection.execute(expired.limit(most).with_for_update(skip_locked=True)).all()
            if found:
                _remove_rows_of(connection, found)
                table_ids = [row.table_id for row in found]
                connection.execute(delete(packed_tables).where(PACKED.table_id.in_(table_ids)))
        return len(found)


def _locked(connection: Connection, table_id: str) -> PackedTable | None:
    """The whole table, which nobody else can then change. None also if it was deleted."""
    whole = select(*(PACKED[name] for name in PackedTable._fields))
    row = connection.execute(whole.where(PACKED.table_id == table_id).with_for_update()).first()
    return PackedTable(*row) if row and row.state else None


def _remove_rows_of(connection: Connection, found: Sequence[Any]) -> None:
    """All but their rows of `packed_tables`."""
    table_ids = [row.table_id for row in found]
    entries = [entry for row in found for entry in _split(row.entries, ENTRY_SIZE)]
    claimed = [claim for row in found for claim in _split(row.claims, CLAIM_SIZE)]
    for some in _batches(entries):
        connection.execute(delete(list_entries).where(list_entries.c.entry.in_(some)))
    for some in _batches(claimed):
        connection.execute(
            delete(claims).where(claims.c.claim.in_(some), claims.c.table_id.in_(table_ids))
        )
    connection.execute(delete(matches).where(matches.c.table_id.in_(table_ids)))


@cache
def _find(log: bool, receipts: bool) -> Executable:
    large = (PACKED.log if log else null(), PACKED.receipts if receipts else null())
    columns = select(PACKED.table_id, PACKED.revision, PACKED.state, *large)
    return columns.where(PACKED.table_id.in_(bindparam("ids", expanding=True)), IS_KEPT)


@cache
def _ranges(count: int, newest_first: bool) -> Executable:
    entry = list_entries.c.entry
    ranges = (
        select(entry)
        .where(entry > bindparam(f"low{number}"), entry < bindparam(f"high{number}"))
        .order_by(entry.desc() if newest_first else entry)
        .limit(bindparam("count"))
        .subquery()
        for number in range(count)
    )
    return union_all(*(each.select() for each in ranges))


def _batches(values: list[bytes]) -> Iterator[list[bytes]]:
    return (values[at : at + VALUES_AT_ONCE] for at in range(0, len(values), VALUES_AT_ONCE))


def _for_each(connection: Connection, statement: Executable, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(statement, rows)


def _expiry(table: Table) -> datetime | None:
    return None if table.expire_time >= FOREVER else moment(table.expire_time)


def _split(joined: bytes | None, size: int) -> list[bytes]:
    return [joined[at : at + size] for at in range(0, len(joined), size)] if joined else []
