"""The archive as a portal's own SQL sees it."""

import contextlib
import sqlite3
from dataclasses import dataclass

import psycopg

from cardtable.archive.schema import METADATA

DATABASES = ("sqlite", "postgresql")


@dataclass(frozen=True)
class Archive:
    url: str

    def query(self, sql):
        if self.url.startswith("sqlite"):
            connection = sqlite3.connect(self.url.removeprefix("sqlite:///"), isolation_level=None)
        else:
            connection = psycopg.connect(self.url, autocommit=True)
        with contextlib.closing(connection):
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def table_ids(self):
        return sorted(table_id for (table_id,) in self.query("SELECT table_id FROM matches"))

    def row_counts(self):
        """Of the tables that have any."""
        counts = {
            name: self.query(f"SELECT count(*) FROM {name}")[0][0] for name in METADATA.tables
        }
        return {name: count for name, count in counts.items() if count}


def new_archive(request, database, folder):
    if database == "sqlite":
        return Archive(f"sqlite:///{folder}/archive.sqlite")
    return Archive(request.getfixturevalue("postgres").new_database())
