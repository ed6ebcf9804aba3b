"""Before `cardtable migrate`: a released replica and a new one share a Redis, and either may go."""

import json
from itertools import cycle
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from tests.support.formats import recorded
from tests.support.ports import free_port
from tests.support.positions import without
from tests.support.probes import messages, metric
from tests.support.tables import GAMES, KING, STEADY, new_table
from tests.support.topologies import Access, Single
from tests.support.waiting import wait_until
from tests.upgrades import release
from tests.upgrades.operating import released_access, start_migrate, stored_format


@pytest.fixture(scope="module")
def both(module_servers):
    access = released_access()
    redis, metrics_port = Single(module_servers, access), free_port()
    old = release.replica(module_servers, redis)
    new_table(old.caller())  # In one shard. The other fifteen are empty.
    # Were it not for the format, each ended table would be packed at once.
    new = module_servers.replica(redis, METRICS_PORT=metrics_port, ARCHIVE_AFTER="1ms")
    admin_url = Access(access.password).url("", redis.nodes)
    return SimpleNamespace(
        redis=redis, old=old, new=new, metrics_port=metrics_port, admin_url=admin_url
    )


@pytest.mark.parametrize("game", GAMES)
def test_they_take_turns_at_one_table_and_each_watcher_sees_it_all(both, game):
    table = new_table(both.new.caller("grpc"), game, dealCount=1, labels={"room": "7"})
    at_old, at_new = table.at(both.old), table.at(both.new)
    with at_old.watch(0) as old_watch, at_new.watch(0) as new_watch:
        view, choose, turns = table.view(), Random(0).choice, cycle((at_old, at_new))
        while "result" not in view:
            view = next(turns).step(view, choose)["table"]
        for watch in (old_watch, new_watch):
            watch.until_end()
            assert not any(message["reset"] for message in watch.messages[1:])
            assert watch.events == table.events()[watch.first["table"]["version"] :]
    assert without(at_old.view(0)) == without(at_new.view(0))
    assert stored_format(both.redis, table.id) == 1


@pytest.mark.parametrize("order", [1, -1], ids=["old, then new", "new, then old"])
def test_one_honours_the_others_receipts_cursors_tokens_and_pools(both, order, new_tenant):
    tenant = new_tenant()
    one, other = (server.caller("grpc", tenant) for server in (both.old, both.new)[::order])
    table = new_table(one, requestId="create")
    assert new_table(other, requestId="create").id == table.id
    there = table.at(other.server)

    cursor = table.view()["cursor"]
    dealt = table.deal(requestId="deal")
    assert there.deal(requestId="deal")["events"] == dealt["events"]
    seat = dealt["table"]["toAct"]
    move = table.view(seat)["you"]["legalMoves"][0]
    moved = table.move(seat, move, requestId="move")
    assert there.move(seat, move, requestId="move")["events"] == moved["events"]
    with there.watch(cursor=cursor) as watch:
        assert (watch.first["reset"], watch.events) == (False, dealt["events"] + moved["events"])

    waiting = one.with_token("eve").at(other.server).call("QuickJoin", game=KING)["table"]
    assert one.with_token("fay").call("QuickJoin", game=KING)["table"]["id"] == waiting["id"]
    first = one.call("ListTables", pageSize=1)
    second = other.call("ListTables", pageSize=1, pageToken=first["nextPageToken"])
    assert [page["tables"][0]["id"] for page in (first, second)] == [waiting["id"], table.id]


def test_the_operator_is_told_to_migrate_but_not_let_to_yet(both, servers):
    wait_until(lambda: metric(both.metrics_port, "cardtable_migration_needed") == 1)
    assert sum("`cardtable migrate`" in line for line in messages(both.new, "warning")) == 1
    command = start_migrate(servers, both.redis)
    assert command.wait() == 1
    assert "A replica of an earlier release is still using this Redis" in command.logs()
    assert set(recorded(both.redis.master().client, "writable")) == {1}


def test_a_rollback_finds_only_what_the_release_would_have_written(both):
    portal = both.new.caller()
    playing = [
        new_table(portal, game, dealCount=1, labels={"stake": "5"}, visibility="VISIBILITY_PUBLIC")
        for game in GAMES
    ]
    for table in playing:
        table.play_until(lambda view: view["turnNumber"] >= 10)
    for game in GAMES:
        bots = new_table(portal, game, [STEADY] * 4, {"autoDeal": "0s"}, dealCount=1)
        bots.wait_for(lambda view: "result" in view)
    closed = new_table(portal, labels={"stake": "5"})
    closed.deal()
    closed.call(1, "LeaveTable")
    closed.call(None, "CloseTable")
    portal.with_token("gus").call("QuickJoin", game=KING, pool="late")
    assert both.new.stop() == 0

    script = Path(__file__).with_name("as_the_release_would.py")
    report = json.loads(release.run(release.python(), "-I", script, both.admin_url))
    assert report["tables"] >= 7
    assert report["differences"] == []
    # The release ignores these, and none of them holds anything of a table.
    assert set(report["other keys"]) <= {"format", "clock"}
    for table in playing:
        assert table.at(both.old).play_out()["result"]["endReason"] == "END_REASON_COMPLETED"
    assert messages(both.old, "error") == messages(both.new, "error") == []
