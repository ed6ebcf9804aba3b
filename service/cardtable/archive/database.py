"""Connections to PostgreSQL or SQLite, with a limit on every wait. All of this blocks."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc

from cardtable.archive.migrations import bring_up_to_date
from cardtable.archive.urls import ArchiveUrl, PostgresUrl

PATIENCE = 10
"""Seconds after which a thread is freed. Its caller has given up long before."""
READERS, WRITERS = 4, 2

LIBPQ_DEFAULTS = {
    "application_name": "cardtable",
    "client_encoding": "utf8",
    "connect_timeout": 5,
    "keepalives_idle": PATIENCE,
    "keepalives_interval": 2,
    "tcp_user_timeout": PATIENCE * 1000,
}
POOL: dict[str, Any] = {
    "max_overflow": 0,
    "pool_timeout": PATIENCE,
    "pool_pre_ping": True,
    "hide_parameters": True,
}


class DatabaseError(Exception):
    """The database cannot be reached, or has refused. The message is fit for a log."""


class Database:
    def __init__(self, url: ArchiveUrl) -> None:
        engines = _postgres(url) if isinstance(url, PostgresUrl) else _sqlite(url)
        self._readers, self._writers = engines
        self.dialect = self._writers.dialect.name
        self._is_up_to_date = False

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """With no transaction, which would double a query's round trips."""
        with self._in_order(), self._readers.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which is on disk once the block has ended."""
        with self._in_order(), self._writers.begin() as connection:
            yield connection

    def close(self) -> None:
        self._readers.dispose()
        self._writers.dispose()

    @contextmanager
    def _in_order(self) -> Iterator[None]:
        """The first use that finds the database up also migrates it, so it may start last."""
        try:
            if not self._is_up_to_date:
                bring_up_to_date(self._writers)
                self._is_up_to_date = True
            yield
        except exc.DBAPIError as error:
            # PostgreSQL's further lines quote the row.
            raise DatabaseError(str(error.orig).partition("\n")[0]) from None
        except exc.TimeoutError:
            raise DatabaseError("every connection is busy") from None


def _postgres(url: PostgresUrl) -> tuple[Engine, Engine]:
    def limit_waits(connection: Any, _: object) -> None:
        # The second frees the rows of a replica that freezes in the middle of a transaction.
        for name in ("statement_timeout", "idle_in_transaction_session_timeout"):
            connection.execute(f"SET {name} = '{PATIENCE}s'")
        connection.commit()

    def engine(size: int, isolation: str) -> Engine:
        made = create_engine(
            "postgresql+psycopg://",
            connect_args=LIBPQ_DEFAULTS | url.parameters,
            pool_size=size,
            isolation_level=isolation,
            **POOL,
        )
        event.listen(made, "connect", limit_waits)
        return made

    return engine(READERS, "AUTOCOMMIT"), engine(WRITERS, "READ COMMITTED")


def _sqlite(path: Path) -> tuple[Engine, Engine]:
    def set_up(connection: sqlite3.Connection, _: object) -> None:
        # Of replicas that set this at once, all but one are refused. It then holds for the file.
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")
        for pragma in ("synchronous = FULL", "foreign_keys = ON"):
            connection.execute(f"PRAGMA {pragma}")

    def engine(size: int) -> Engine:
        made = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": PATIENCE, "isolation_level": None},
            pool_size=size,
            **POOL,
        )
        event.listen(made, "connect", set_up)
        return made

    readers, writers = engine(READERS), engine(WRITERS)
    # A transaction that read before it locked would be refused at once, in place of waiting.
    event.listen(writers, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    return readers, writers
