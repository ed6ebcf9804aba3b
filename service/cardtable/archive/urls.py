"""Reading the archive's URL. No error repeats any of it, since it may hold a password."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

FORMS = "postgresql://user:password@host:5432/database or sqlite:///path/to/file"


@dataclass(frozen=True)
class PostgresUrl:
    parameters: dict[str, Any] = field(repr=False)
    """As libpq names them."""


ArchiveUrl: TypeAlias = PostgresUrl | Path
"""A path is that of a SQLite file."""


def read_archive_url(text: str) -> ArchiveUrl:
    scheme, separator, rest = text.strip().partition("://")
    # A URL made for another SQLAlchemy program names that program's driver after a plus.
    kind = scheme.lower().partition("+")[0]
    if separator and kind in ("postgresql", "postgres"):
        return _postgres(rest)
    if separator and kind == "sqlite":
        return _sqlite(rest)
    raise ValueError(f"it must be {FORMS}")


def _postgres(rest: str) -> PostgresUrl:
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    advice = "percent-encode its password, and give only libpq's options after the ?"
    try:
        parameters = conninfo_to_dict(f"postgresql://{rest}")
    except (ProgrammingError, UnicodeError):
        raise ValueError(f"PostgreSQL cannot read it: {advice}") from None
    # Part of the password would otherwise be taken for an address, and logged as one.
    host, port, database = (str(parameters.get(name, "")) for name in ("host", "port", "dbname"))
    if "@" in host + database or not re.fullmatch("[0-9,]*", port):
        raise ValueError(f"its host or port is malformed: {advice}")
    return PostgresUrl(parameters)


def _sqlite(rest: str) -> Path:
    if not rest.startswith("/") or rest in ("/", "/:memory:") or "?" in Path(rest).name:
        raise ValueError(
            "it must name a file, with no options: sqlite:///relative or sqlite:////absolute"
        )
    path = Path(rest[1:]).expanduser().resolve()
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError("it must name a file in a folder that exists")
    return path
