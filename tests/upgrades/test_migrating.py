"""`cardtable migrate`, on what a released replica has stored."""

import contextlib
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from cardtable.store.keys import SHARD_KEYS, SHARDS, TAGS, new_table_id, shard_of, table_keys
from tests.operations import dumps
from tests.support.errors import refused
from tests.support.formats import recorded
from tests.support.ports import free_port
from tests.support.positions import without
from tests.support.probes import messages, metric
from tests.support.replica import environment
from tests.support.tables import GAMES, KING, STEADY, new_table
from tests.support.topologies import Cluster, Single
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer
from tests.upgrades import release
from tests.upgrades.operating import migrate, released_access, start_migrate, stored_format

WAITING_TABLES = 100


@contextlib.contextmanager
def people_playing(portal):
    """Plays two tables at a time. Gives a list of the tables, each with the events it was told."""
    played, enough = [], threading.Event()

    def play(game):
        while not enough.is_set():
            table, told = new_table(portal, game, dealCount=1), []
            played.append((table, told))
            view = table.view()
            while "result" not in view and not enough.is_set():
                reply = table.step(view)
                view = reply["table"]
                told += reply["events"]

    with ThreadPoolExecutor() as pool:
        players = [pool.submit(play, game) for game in GAMES]
        try:
            yield played
        finally:
            enough.set()
        for player in players:
            player.result()


@pytest.fixture(scope="module")
def upgrade(module_servers):
    """A released replica fills a Redis and is replaced. Then, while people play, one migration is
    killed halfway and another is run to its end."""
    servers = module_servers
    redis, receiver = Single(servers, released_access()), servers.add(WebServer())
    client, metrics_port = redis.master().client, free_port()
    receiver.routes["/"] = lambda _: (500, {}, b"")
    hooks = {"WEBHOOKS": f"acme={receiver.url}/", "WEBHOOK_SECRETS": "acme:whsec_" + "A" * 32}
    old = release.replica(servers, redis, **hooks)
    portal = old.caller("grpc")
    up = SimpleNamespace(redis=redis, client=client, receiver=receiver, metrics_port=metrics_port)
    up.waiting = [waiting_table(portal, number) for number in range(WAITING_TABLES)]
    up.in_play = new_table(portal, timing={"turnTimeout": "600s"})
    up.cursor = up.in_play.view()["cursor"]
    up.dealt = up.in_play.deal(requestId="deal")
    up.ended = new_table(portal)
    up.ended.call(None, "CloseTable")
    up.first_attempt = wait_until(lambda: receiver.requests)[0]
    up.tables = [*up.waiting, up.in_play, up.ended]
    up.views = [without(table.view(0)) for table in up.tables]
    up.timers = [timer_of(client, table) for table in (*up.waiting, up.in_play)]
    up.new = servers.replica(redis, METRICS_PORT=metrics_port, **hooks)
    assert old.stop() == 0
    up.watch = servers.add(up.in_play.at(up.new).watch(0))

    with people_playing(up.new.caller("grpc")) as up.played:
        slow = servers.proxy(redis.master())
        slow.delay = 0.03
        slow_url = f"{redis.url.rpartition(':')[0]}:{slow.port}"
        killed = start_migrate(servers, slow_url, **hooks)
        wait_until(lambda: recorded(client, "migrated").count(2) >= len(SHARDS) // 2)
        killed.kill()
        up.formats_halfway = {stored_format(redis, table.id) for table in up.waiting}
        up.needed_halfway = metric(metrics_port, "cardtable_migration_needed")
        moves_before = sum(len(told) for _, told in up.played)
        up.said = migrate(servers, redis, **hooks)
        assert sum(len(told) for _, told in up.played) > moves_before > 0
    return up


def waiting_table(portal, number):
    return new_table(portal, seats=["ann"], timing={"botFill": "600s"}, requestId=f"{number}")


def test_a_second_run_finishes_what_a_killed_one_began(upgrade):
    assert (upgrade.formats_halfway, upgrade.needed_halfway) == ({1, 2}, 1)
    assert "between stored formats 1 and 2" in upgrade.said
    assert re.search(r"[1-9]\d* migrated, [1-9]\d* already in format 2, 0 unr", upgrade.said)
    assert set(recorded(upgrade.client, "migrated")) == {2}
    tables = [*upgrade.tables, *(table for table, _ in upgrade.played)]
    assert {stored_format(upgrade.redis, table.id) for table in tables} == {2}


def test_no_move_made_meanwhile_is_lost_or_refused(upgrade):
    for table, told in upgrade.played:
        assert table.events()[5:] == told  # After its creation, and four players' joining.
    assert messages(upgrade.new, "error") == []


def test_every_table_and_timer_is_as_it_was(upgrade):
    assert [without(table.at(upgrade.new).view(0)) for table in upgrade.tables] == upgrade.views
    unfinished = (*upgrade.waiting, upgrade.in_play)
    assert [timer_of(upgrade.client, table) for table in unfinished] == upgrade.timers


def test_every_receipt_crosses_over(upgrade):
    portal = upgrade.new.caller("grpc")
    again = [waiting_table(portal, number).id for number in range(WAITING_TABLES)]
    assert again == [table.id for table in upgrade.waiting]
    repeated = upgrade.in_play.at(upgrade.new).deal(requestId="deal")
    assert repeated["events"] == upgrade.dealt["events"]


def test_a_pending_webhook_is_delivered_as_the_release_wrote_it(upgrade):
    receiver, first = upgrade.receiver, upgrade.first_attempt
    taken = []
    receiver.routes["/"] = lambda request: taken.append(request) or (200, {}, b"")
    for key in upgrade.client.scan_iter("*:outbox:*"):  # Spares the wait for the next attempt.
        upgrade.client.zadd(key, {upgrade.ended.id: 0}, xx=True)
    same_id = first.headers["webhook-id"]
    bodies = wait_until(lambda: [r.body for r in taken if r.headers["webhook-id"] == same_id])
    assert bodies[0] == first.body


def test_a_watcher_notices_nothing_and_an_old_cursor_resumes(upgrade):
    table = upgrade.in_play.at(upgrade.new)
    later = table.step()
    assert (upgrade.watch.next()["events"], upgrade.watch.messages[1]["reset"]) == (
        later["events"],
        False,
    )
    with table.watch(cursor=upgrade.cursor) as watch:
        assert not watch.first["reset"]
        assert watch.events == upgrade.dealt["events"] + later["events"]


def timer_of(client, table):
    return client.zscore(SHARD_KEYS[shard_of(table.id)].timers, table.id)


def test_a_released_replica_that_was_left_behind_can_drop_nothing(servers):
    redis = Single(servers)
    client = redis.master().client
    old, new = release.replica(servers, redis), servers.replica(redis)
    table = new_table(old.caller(), labels={"room": "7"})
    view = table.deal()["table"]  # The released replica now has it in its cache.
    move = table.view(view["toAct"])["you"]["legalMoves"][0]
    said = migrate(servers, redis, "--force")
    assert "Run this again when it has gone" in said

    stored = client.hgetall(table_keys(table.id).table)
    with refused("STORE_UNAVAILABLE"):
        table.move(view["toAct"], move)
    for rpc in ("GetTable", "CloseTable", "DeleteTable", "LeaveTable"):
        with refused("STORE_UNAVAILABLE"):
            table.call(0, rpc)
    assert client.hgetall(table_keys(table.id).table) == stored

    # It takes timers that it cannot serve, but only for a lease.
    bots = new_table(new.caller(), KING, [STEADY] * 4, {"autoDeal": "0s"}, dealCount=1)
    bots.wait_for(lambda view: "result" in view)

    strays = [new_table(old.caller()) for _ in range(2)]
    assert old.stop() == 0
    strays[0].at(new).deal()
    assert [stored_format(redis, stray.id) for stray in strays] == [2, 1]
    assert "Tables: 1 migrated, 3 already" in migrate(servers, redis)
    assert table.at(new).move(view["toAct"], move)["table"]["labels"] == {"room": "7"}


def load_dump(redis):
    keys, tables = dumps.read(dumps.RELEASED / "format-1.jsonl")
    for line in keys:
        shard = TAGS.index(re.search("{(.*)}", line["key"])[1])
        dumps.load([line], redis.master(new_table_id(shard)).client)
    return [table["views"][0]["id"] for table in tables]


def test_a_cluster_is_migrated_whole_or_not_begun(servers):
    redis = Cluster(servers, released_access(), replicas=0, patience=30_000)
    ids = load_dump(redis)
    damaged = redis.master(ids[0])
    damaged.client.hset(table_keys(ids[0]).table, "state", b"\0\1 not what was written")
    damaged.kill()
    assert "Run this again when it is back" in migrate(servers, redis, status=1)
    damaged.start()
    redis.wait_settled()
    assert {stored_format(redis, table_id) for table_id in ids} == {1}

    said = migrate(servers, redis)
    assert f"Table {ids[0]} is damaged" in said
    assert f"Tables: {len(ids) - 1} migrated, 0 already in format 2, 1 unreadable" in said
    assert {stored_format(redis, table_id) for table_id in ids[1:]} == {2}


def test_dev_migrates_by_itself(servers, tmp_path):
    redis = Single(servers)
    ids = load_dump(redis)
    env = environment(HTTP_PORT=0, GRPC_PORT=0, REDIS_URL=redis.url)
    dev = servers.process([sys.executable, "-m", "cardtable", "dev"], env=env, cwd=tmp_path)
    wait_until(lambda: "cardtable is running" in dev.logs() or dev.popen.poll() is not None)
    assert f"Tables: {len(ids)} migrated" in dev.logs()
    client = redis.master().client
    assert set(recorded(client, "migrated")) == {2}
    # The last is a quick-join table whose bots are overdue, so its timer fires.
    wait_until(lambda: client.llen(table_keys(ids[-1]).log) >= 5)
