"""The database by itself: its URL, its migrations, and replicas that write at the same moment."""

import subprocess
import sys
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from bench.history.matches import copies, play_a_match
from cardtable.archive import migrations
from cardtable.archive.database import Database, DatabaseError
from cardtable.archive.schema import METADATA
from cardtable.archive.tables import ArchivedTables, Arrival
from cardtable.archive.urls import read_archive_url
from cardtable.store.packed import PackedTable
from cardtable.wire.packed_log import pack_log
from tests.support.waiting import PATIENCE, at_once

FIRST_USE = """
import sys
import alembic.command
from cardtable.archive.database import Database
from cardtable.archive.tables import ArchivedTables
from cardtable.archive.urls import read_archive_url
tables = ArchivedTables(Database(read_archive_url(sys.argv[1])))
print(flush=True)
input()
tables.ping()
"""


@pytest.fixture
def connect(archive):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Database(read_archive_url(archive.url))))


@pytest.mark.parametrize(
    "scheme", ["postgresql", "postgres", "postgresql+psycopg2", " POSTGRESQL+asyncpg"]
)
def test_a_postgresql_url_as_hosts_and_other_programs_write_it(scheme):
    url = read_archive_url(f"{scheme}://ann:p%40ss@one:1,two:2/cards?sslmode=require\n")
    assert url.parameters == {
        "user": "ann",
        "password": "p@ss",
        "host": "one,two",
        "port": "1,2",
        "dbname": "cards",
        "sslmode": "require",
    }
    assert "p@ss" not in repr(url)


def test_a_sqlite_url(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for url in ("sqlite:///my games.db", f"sqlite:///{tmp_path}/my games.db"):
        assert read_archive_url(url) == tmp_path.resolve() / "my games.db"


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("mysql://ann:secret@host/cards", "it must be postgresql://"),
        ("host=db password=secret", "it must be postgresql://"),
        ("postgresql://ann:se@cret@host/cards", "percent-encode"),
        ("postgresql://ann:secret/1@host/cards", "percent-encode"),
        ("postgresql://ann:secret%zz@host/cards", "percent-encode"),
        ("postgresql://ann:secret@host/cards?schema=public", "only libpq's options"),
        ("sqlite://", "name a file"),
        ("sqlite:///:memory:", "name a file"),
        ("sqlite:///cards?mode=memory", "no options"),
        ("sqlite:////no/such/folder/cards", "folder that exists"),
    ],
)
def test_a_wrong_url_is_explained_and_not_repeated(url, advice):
    with pytest.raises(ValueError, match=advice) as error:
        read_archive_url(url)
    assert "cret" not in str(error.value)


def test_the_migrations_make_the_tables_that_the_code_expects(connect):
    folder = Path(migrations.__file__).parent
    assert ScriptDirectory(str(folder)).get_heads() == [migrations.LATEST]
    with connect().reading() as connection:
        options = {"version_table": migrations.VERSION_TABLE}
        assert (
            compare_metadata(MigrationContext.configure(connection, opts=options), METADATA) == []
        )


def test_replicas_that_start_together_migrate_once(archive):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-c", FIRST_USE, archive.url]
    replicas = [subprocess.Popen(command, **pipes) for _ in range(3)]
    for replica in replicas:
        replica.stdout.readline()
    said = at_once([lambda each=each: each.communicate(b"\n", PATIENCE) for each in replicas])
    assert said == [(b"", b"")] * 3
    assert archive.query("SELECT * FROM cardtable_version") == [(migrations.LATEST,)]


def test_replicas_that_open_a_new_sqlite_file_together_do_not_refuse_each_other(tmp_path):
    for attempt in range(15):
        databases = [Database(tmp_path / f"{attempt}.sqlite") for _ in range(4)]
        at_once(ArchivedTables(database).ping for database in databases)
        with databases[0].reading() as connection:
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        for database in databases:
            database.close()


def test_a_migration_that_fails_halfway_leaves_nothing_behind(archive, connect):
    archive.query("CREATE TABLE labels (mine integer)")
    tables = ArchivedTables(connect())
    with pytest.raises(DatabaseError, match=r"labels.* already exists"):
        tables.ping()
    archive.query("DROP TABLE labels")
    tables.ping()


def test_a_replica_is_content_with_a_later_release_s_migration(archive, connect):
    ArchivedTables(connect()).ping()
    archive.query("UPDATE cardtable_version SET version_num = '0099'")
    ArchivedTables(connect()).ping()
    assert archive.query("SELECT * FROM cardtable_version") == [("0099",)]


def test_adding_races_with_adding_and_with_deleting(archive, connect):
    one, two, three = (ArchivedTables(connect()) for _ in range(3))
    match = play_a_match("acme")
    log = pack_log(match.log)
    for number, copy in enumerate(islice(copies(match), 20)):
        entry = copy.id.encode().ljust(52)
        packed = PackedTable(copy.id, copy.revision, copy.state, log, b"", entry, entry[:16])
        adding = [lambda each=each, p=packed, c=copy: each.add(p, c.table) for each in (one, two)]
        if number % 2:
            at_once([*adding, lambda copy=copy: three.delete(copy.table)])
        else:
            assert set(at_once(adding)) == {Arrival.ADDED, Arrival.KNOWN}
    per_match = {"matches": 1, "seats": 4, "deals": 20, "labels": 2, "list_entries": 1, "claims": 1}
    expected = {name: 10 * count for name, count in per_match.items()}
    assert archive.row_counts() == expected | {"packed_tables": 20}
