"""Tables that a released version stored still open, list, repeat requests and play on."""

from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from cardtable.cli.migrate import migrate
from cardtable.store import probe
from cardtable.store.keys import shard_of
from tests.operations import dumps
from tests.store.stores import connected, contents
from tests.support.tables import STEADY, Table, kinds
from tests.support.topologies import Single

NAMES = [f"{g} {s}" for g in ("king", "sasakki") for s in ("waiting", "mid-deal", "ended")]


@pytest.fixture(scope="module", params=dumps.released(), ids=lambda path: path.stem)
def server(request, module_servers):
    redis = Single(module_servers)
    keys, tables = dumps.read(request.param)
    return redis, module_servers.replica(redis), keys, {table["name"]: table for table in tables}


@pytest.fixture(params=["as stored", "migrated"])
def old(request, server, monkeypatch):
    redis, replica, keys, saved = server
    with redis.master().client.pipeline() as transaction:
        dumps.load(keys, transaction.flushall())
        transaction.execute()
    if request.param == "migrated":
        monkeypatch.setattr(probe, "PATIENCE", 0)
        result = CliRunner().invoke(migrate, env=replica.env)
        assert "0 unreadable" in result.output, result.exception
    portal = replica.caller()
    tables = {name: Table.of(portal, table["views"][0]) for name, table in saved.items()}
    return SimpleNamespace(redis=redis, portal=portal, saved=saved, tables=tables)


@pytest.mark.parametrize("name", NAMES)
def test_a_table_opens_as_it_was_and_repeats_its_requests(old, name):
    dumps.require_as_saved(old.tables[name], old.saved[name])


def test_the_tables_are_listed(old):
    names = {table.id: name for name, table in old.tables.items()}

    def listed(caller, **wanted):
        return [names[table["id"]] for table in caller.call("ListTables", **wanted)["tables"]]

    assert listed(old.portal) == list(old.tables)[::-1]
    assert listed(old.portal, endedAfter="2001-01-01T00:00:00Z") == ["king ended", "sasakki ended"]
    assert listed(old.portal, game="GAME_SASAKKI", playerId="bob") == NAMES[:3:-1]
    stranger = old.portal.with_token("zoe")
    assert listed(stranger, status="TABLE_STATUS_WAITING")[-2:] == [NAMES[3], NAMES[0]]


@pytest.mark.parametrize("name", [name for name in NAMES if "ended" not in name])
def test_a_table_plays_on_to_its_end(old, name):
    table = old.tables[name]
    while table.view()["status"] == "TABLE_STATUS_WAITING":
        table.call(None, "JoinTable", **STEADY)
    assert table.play_out()["result"]["endReason"] == "END_REASON_COMPLETED"


def test_timers_that_have_long_passed_punish_nobody(old):
    for name, event in [("overdue turn", "clockRestarted"), ("overdue quick join", "playerJoined")]:
        table, version = old.tables[name], old.saved[name]["views"][0]["version"]
        table.wait_for(lambda view, version=version: view["version"] > version)
        assert kinds(table.events())[version] == event
    (request,) = old.saved["overdue quick join"]["requests"]
    again = old.portal.acting_as("eve").call("QuickJoin", **request["fields"])
    assert again["table"]["id"] == table.id


async def test_deleting_the_tables_leaves_only_their_webhooks(old):
    for table in old.tables.values():
        table.call(None, "CloseTable")
        table.call(None, "DeleteTable")
    async with connected(old.redis.url) as store:
        for name in ("king ended", "sasakki ended"):
            table_id = old.tables[name].id
            assert ("acme", table_id) in await store.outbox.take_due(
                shard_of(table_id), ["acme"], 2**50, 2**49, 4
            )
            assert b'"table.ended"' in (await store.outbox.read(table_id)).body
            await store.outbox.remove("acme", table_id)
    assert contents(old.redis) == {}
