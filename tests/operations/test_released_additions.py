"""What a release stored beyond the first format still opens, verifies and does its job."""

import json
from types import SimpleNamespace

import pytest

from cardtable.records.record import read_record
from cardtable.records.replay import verify
from tests.operations import additions, dumps
from tests.support.errors import Refused
from tests.support.tables import Table
from tests.support.topologies import Single

NAMES = ("void deal", "paused", "join code", "made king", "forfeit", "rematch")


@pytest.fixture(scope="module", params=dumps.released("additions"), ids=lambda path: path.stem)
def server(request, module_servers):
    redis = Single(module_servers)
    keys, tables = dumps.read(request.param)
    dumps.load(keys, redis.master().client)
    replica = module_servers.replica(redis, **dumps.failing_receiver(module_servers)[1])
    return redis, replica, keys, {table["name"]: table for table in tables}


@pytest.fixture
def old(server):
    redis, replica, keys, saved = server
    with redis.master().client.pipeline() as transaction:
        dumps.load(keys, transaction.flushall())
        transaction.execute()
    portal = replica.caller()
    tables = {name: Table.of(portal, table["views"][0]) for name, table in saved.items()}
    return SimpleNamespace(portal=portal, saved=saved, tables=tables)


@pytest.mark.parametrize("name", NAMES)
def test_a_table_opens_as_it_was_and_its_record_verifies(old, name):
    saved = old.saved[name]
    dumps.require_as_saved(old.tables[name], saved)
    record = {"format": 1, "table": saved["views"][0], "events": saved["events"]}
    verify(read_record(json.dumps(record)))


def test_a_ban_holds_and_a_label_lists_its_table(old):
    with pytest.raises(Refused, match="PLAYER_BANNED"):
        old.portal.call("IssueToken", playerId=additions.BANNED)
    listed = old.portal.call("ListTables", label="hall=b")["tables"]
    assert [table["id"] for table in listed] == [old.tables["paused"].id]


def test_a_join_code_and_a_rematch_still_seat_players(old):
    code = old.saved["join code"]["views"][0]["joinCode"]
    joined = old.portal.with_token("eve").call("JoinByCode", code=code)["table"]
    again = old.tables["made king"].call(2, "Rematch")["table"]
    assert (joined["id"], again["id"]) == (old.tables["join code"].id, old.tables["rematch"].id)
    assert [seat["playerId"] for seat in again["seats"]] == ["", "bob", "cem", ""]


def test_play_goes_on_after_a_pause_and_after_a_void_deal(old):
    old.tables["paused"].call(None, "ResumeTable")
    for name in ("paused", "void deal"):
        assert old.tables[name].play_out()["result"]["endReason"] == "END_REASON_COMPLETED"
