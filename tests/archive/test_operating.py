"""Real replicas and a real PostgreSQL: outages, backups, restores and upgrades."""

import re
import sys
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner

from cardtable.cli.migrate import migrate
from cardtable.cli.reseed import reseed
from cardtable.store import probe
from cardtable.store.keys import table_keys
from tests.archive.databases import Archive
from tests.operations import dumps
from tests.operations.dumps import as_then
from tests.support.errors import refused
from tests.support.ports import free_port
from tests.support.postgres_server import PostgresServer, postgres_program
from tests.support.probes import alive, family_of, messages, metric
from tests.support.recipes import run_recipe
from tests.support.replica import Endpoint, environment
from tests.support.tables import KING, STEADY, Table, new_table
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer


class Service:
    def __init__(self, servers, database, redis=None, **settings):
        self.archive, self.redis = Archive(database.new_database()), redis or servers.redis()
        self.metrics_port = free_port()
        own = {"ARCHIVE_URL": self.archive.url, "METRICS_PORT": self.metrics_port}
        self.replica = servers.replica(self.redis, ARCHIVE_AFTER="0s", **own | settings)
        self.portal = self.replica.caller()

    def metric(self, name, **labels):
        return metric(self.metrics_port, f"cardtable_{name}", **labels)

    def ended_table(self, **fields):
        table = new_table(self.portal, **fields)
        table.call(None, "CloseTable")
        return table

    def is_in_redis(self, table):
        return self.redis.client.exists(table_keys(table.id).table)

    def archived_table(self, **fields):
        table = self.ended_table(**fields)
        wait_until(lambda: not self.is_in_redis(table), "the table to be archived")
        return table


@pytest.fixture(scope="module")
def database(module_servers):
    """Not the shared one, since these tests harm it."""
    return module_servers.add(PostgresServer()).start()


@pytest.fixture(scope="module")
def service(module_servers, database):
    return Service(module_servers, database)


@pytest.mark.parametrize(("harm", "mend"), [("kill", "start"), ("pause", "resume")])
def test_play_goes_on_while_the_archive_is_down_or_hangs(service, database, harm, mend):
    portal, old = service.portal, service.archived_table(requestId=f"old, {harm}")
    unchecked = service.metric("archive_unchecked_requests_total")
    getattr(database, harm)()
    try:
        table = new_table(portal, dealCount=1, requestId=f"new, {harm}")
        portal.acting_as("eve").call("QuickJoin", game=KING, pool=harm, requestId=harm)
        assert service.metric("archive_unchecked_requests_total") == unchecked + 2
        wait_until(lambda: service.metric("archive_up") == 0)
        table.play_out()
        wait_until(lambda: not service.redis.client.exists(table_keys(table.id).log), "packing")
        wait_until(lambda: service.metric("history_backlog_seconds", queue="packed"))

        assert service.replica.is_ready()
        assert new_table(portal, dealCount=1, requestId=f"new, {harm}").id == table.id
        assert table.events()[-1]["tableEnded"]
        assert portal.call("ListTables", status="TABLE_STATUS_WAITING")["tables"]
        needing_it = [
            old.view,
            lambda: old.watch().close(),
            lambda: old.call(None, "CloseTable"),
            lambda: table.call(None, "DeleteTable"),
            lambda: portal.call("GetTable", tableId="0" * 34),
            lambda: portal.call("ListTables"),
        ]
        for ask in needing_it:
            with refused("STORE_UNAVAILABLE"):
                ask()
    finally:
        getattr(database, mend)()
    wait_until(lambda: not service.is_in_redis(table), "the backlog to move")
    wait_until(lambda: service.metric("history_backlog_seconds") == 0)
    assert {old.id, table.id} <= {each["id"] for each in portal.call("ListTables")["tables"]}
    assert any("The archive is failing" in line for line in messages(service.replica, "warning"))
    assert messages(service.replica, "error") == []


def test_an_archive_that_refuses_writes_is_still_read(service):
    old, failures = service.archived_table(), service.metric("archive_failures_total")
    service.archive.query("ALTER TABLE seats ADD CONSTRAINT full_disk CHECK (seat < 0) NOT VALID")
    table = service.ended_table()
    wait_until(lambda: service.metric("archive_failures_total") > failures)
    assert (old.view()["id"], service.is_in_redis(table)) == (old.id, 1)
    service.archive.query("ALTER TABLE seats DROP CONSTRAINT full_disk")
    wait_until(lambda: not service.is_in_redis(table))


def test_the_packing_process_is_replaced_when_it_dies(service):
    service.archived_table()
    (process,) = [child for child in family_of(service.replica) if child.nice() > 0]
    process.kill()
    service.archived_table()


def test_the_archive_is_backed_up_and_restored_as_the_docs_say(service, database, tmp_path):
    table, copy = service.archived_table(), Archive(database.new_database())
    path = f"{Path(postgres_program('pg_dump')).parent}:{environment()['PATH']}"
    run_recipe("Backing up the archive", tmp_path, ARCHIVE=service.archive.url, PATH=path)
    run_recipe("Restoring the archive", tmp_path, ARCHIVE=copy.url, PATH=path)
    assert table.id in copy.table_ids()
    for rows in ("packed_tables ORDER BY 1", "list_entries ORDER BY 1", "cardtable_version"):
        assert copy.query(f"SELECT * FROM {rows}") == service.archive.query(f"SELECT * FROM {rows}")


def test_reseed_removes_the_tables_that_a_restore_brought_back(service):
    client = service.redis.client
    ended, deleted, playing = (new_table(service.portal) for _ in range(3))
    backup = {key: client.dump(key) for key in client.scan_iter()}
    for table in (ended, deleted):
        table.call(None, "CloseTable")
    deleted.call(None, "DeleteTable")
    wait_until(lambda: not service.is_in_redis(ended))
    for key, dump in backup.items():
        if dump:
            client.restore(key, 0, dump, replace=True)
    assert ended.view()["status"] == "TABLE_STATUS_READY"
    assert "Removed 2 tables" in CliRunner().invoke(reseed, env=service.replica.env).stderr
    assert ended.view()["status"] == "TABLE_STATUS_ABANDONED"
    assert deleted.attempt(None, "GetTable") == "TABLE_NOT_FOUND"
    assert playing.events()[-1].keys() >= {"reseeded"}


def test_tables_that_the_first_release_stored_are_archived_after_migrate(servers, database):
    redis = servers.redis()
    keys, tables = dumps.read(dumps.RELEASED / "format-1.jsonl")
    dumps.load(keys, redis.client)
    service = Service(servers, database, redis)
    ended = {saved["views"][0]["id"]: saved for saved in tables if "result" in saved["views"][0]}
    with mock.patch.object(probe, "PATIENCE", 0):
        assert CliRunner().invoke(migrate, env=service.replica.env).exit_code == 0
    wait_until(lambda: not redis.client.exists(*(table_keys(each).table for each in ended)))
    assert service.archive.table_ids() == sorted(ended) != []
    for saved in ended.values():
        table = Table.of(service.portal, saved["views"][0])
        assert as_then(table.view(), saved["views"][0]) == saved["views"][0]
        assert as_then(table.events(), saved["events"]) == saved["events"]
        for request in saved["requests"]:
            caller = service.portal.acting_as(request["player"])
            events = caller.call(request["rpc"], **request["fields"])["events"]
            assert as_then(events, request["events"]) == request["events"]


def test_a_pending_webhook_outlives_the_move_and_the_replica_stops_cleanly(servers, database):
    receiver, taken = servers.add(WebServer()), []
    receiver.routes["/"] = lambda _: (500, {}, b"")
    hooks = {"WEBHOOKS": f"acme={receiver.url}/", "WEBHOOK_SECRETS": "acme:whsec_" + "A" * 32}
    service = Service(servers, database, **hooks)
    table = service.archived_table()
    receiver.routes["/"] = lambda request: taken.append(request) or (200, {}, b"")
    for key in service.redis.client.scan_iter("*:outbox:*"):  # So that it is due at once.
        service.redis.client.zadd(key, {table.id: 0}, xx=True)
    assert table.id.encode() in wait_until(lambda: taken)[0].body

    family = family_of(service.replica)
    service.replica.popen.terminate()
    assert service.replica.popen.wait(30) == 0
    wait_until(lambda: not alive(family))
    assert messages(service.replica, "error") == []


def test_a_redis_user_without_hgetall_is_told_what_to_add(servers, database):
    redis = servers.redis()
    redis.client.execute_command("ACL SETUSER default -hgetall")
    service = Service(servers, database, redis)
    table = service.ended_table()
    wait_until(lambda: any("+hgetall" in line for line in messages(service.replica, "warning")))
    assert table.events()[-1]["tableEnded"]
    assert new_table(service.portal).deal()


def test_dev_archives_in_its_data_folder(servers, tmp_path):
    http, grpc = free_port(), free_port()
    env = environment(HTTP_PORT=http, GRPC_PORT=grpc, ARCHIVE_AFTER="0s", API_KEYS=None)
    dev = servers.process([sys.executable, "-m", "cardtable", "dev"], env=env, cwd=tmp_path)
    wait_until(lambda: "Create a table" in dev.logs() or dev.popen.poll() is not None)
    key = re.search(r"API key +(\S+)", dev.logs())[1]
    portal = servers.add(Endpoint(http, grpc)).caller().using(key)
    table = new_table(portal, KING, [STEADY] * 4, {"autoDeal": "0s"}, dealCount=1)
    archive = Archive(f"sqlite:///{tmp_path}/.cardtable/archive.sqlite")
    wait_until(lambda: archive.table_ids() == [table.id])
    assert table.view()["status"] == "TABLE_STATUS_FINISHED"
    assert dev.stop() == 0


def test_a_replica_with_no_archive_loads_none_of_its_code(servers, shared_redis):
    replica = servers.replica(shared_redis, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "cardtable.runtime.history.lookup" in replica.logs()
    assert not re.findall(r"cardtable\.archive|sqlalchemy|psycopg|alembic", replica.logs())
