"""Bringing the archive's tables up to date, with Alembic.

Replicas of the release before go on using the database during an upgrade, and after a rollback. So
a migration only adds, a new column may be null or has a default, and a replica is content with a
later version than its own. Versions are numbered in order: 0001, 0002 and so on.
"""

import threading
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

LATEST = "0001"
VERSION_TABLE = "cardtable_version"
ADVISORY_LOCK = int.from_bytes(b"cardtabl")

_ONE_AT_A_TIME = threading.Lock()
"""Alembic keeps a migration's connection in a global."""


def bring_up_to_date(engine: Engine) -> None:
    """Safe to interrupt, and for any number of replicas to do at once."""
    with engine.connect() as connection:
        if _version(connection) >= LATEST:
            return
    with _ONE_AT_A_TIME, engine.begin() as connection:
        # In SQLite, beginning the transaction has already locked out the others.
        if connection.dialect.name == "postgresql":
            connection.execute(text("SET LOCAL statement_timeout = 0"))
            connection.execute(text(f"SELECT pg_advisory_xact_lock({ADVISORY_LOCK})"))
        if _version(connection) < LATEST:
            _upgrade(connection)


def _version(connection: Connection) -> str:
    if not inspect(connection).has_table(VERSION_TABLE):
        return ""
    return connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")) or ""


def _upgrade(connection: Connection) -> None:
    # Most starts have nothing to migrate, and are spared the import.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, LATEST)
