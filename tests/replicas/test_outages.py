"""What happens when Redis, or the way to it, fails."""

import shutil
from uuid import uuid4

import pytest

from tests.support.errors import refused
from tests.support.positions import king_lead, without
from tests.support.tables import KING, PLAYERS, new_table, of_kind
from tests.support.waiting import at_once, wait_until

# A display name is in every write of its table and in no read, so it picks out a commit.
MARK = "marked-commit"
MARKED_SEATS = [{"playerId": "ann", "displayName": MARK}, *PLAYERS[1:]]


@pytest.fixture(scope="module")
def redis(module_servers):
    return module_servers.redis()


@pytest.fixture(scope="module")
def proxy(module_servers, redis):
    return module_servers.proxy(redis)


@pytest.fixture(scope="module")
def pair(module_servers, redis, proxy):
    launched = [module_servers.replica(way, wait=False) for way in (proxy, redis)]
    return [replica.wait_ready() for replica in launched]


@pytest.fixture
def replicas(pair, proxy):
    """The first goes through the proxy, and the second straight to Redis."""
    proxy.mend()
    recover(pair)
    return pair


def recover(replicas):
    for replica in replicas:
        replica.wait_ready()


def persist(caller, rpc, **fields):
    """Repeat a call while Redis is away, as a client should."""

    def answered():
        outcome = caller.attempt(rpc, **fields)
        return outcome != "STORE_UNAVAILABLE" and outcome

    return wait_until(answered)


@pytest.mark.parametrize("retried_on", [0, 1], ids=["same replica", "other replica"])
def test_a_move_whose_reply_from_redis_is_lost_is_made_once(portal, replicas, proxy, retried_on):
    table = king_lead(portal, seats=MARKED_SEATS)
    request = {"cards": ["2C"], "requestId": "r", "turnNumber": 2}
    with table.watch() as watch:
        dropped = proxy.drop_reply(MARK.encode())
        first = table.attempt(0, "Play", **request)
        assert dropped.is_set()
        again = table.at(replicas[retried_on]).call(0, "Play", **request)
        assert first == "STORE_UNAVAILABLE" or first["events"] == again["events"]
        assert watch.next()["events"] == again["events"] == table.events()[7:]


def test_a_lost_reply_is_no_reason_to_refuse_a_move_with_no_id(portal, proxy):
    table = king_lead(portal, seats=MARKED_SEATS)
    dropped = proxy.drop_reply(MARK.encode())
    outcome = table.attempt(0, "Play", cards=["2C"])
    assert dropped.is_set()
    assert outcome == "STORE_UNAVAILABLE" or outcome["events"] == table.events()[7:]
    assert table.view()["king"]["trick"] == [{"seat": 0, "card": "2C"}]


@pytest.mark.parametrize("rpc", ["CreateTable", "QuickJoin"])
def test_a_lost_reply_makes_no_second_table(replicas, protocol, proxy, new_tenant, rpc):
    ann = replicas[0].caller(protocol, new_tenant()).with_token("ann", displayName=MARK)
    dropped = proxy.drop_reply(MARK.encode())
    ann.attempt(rpc, game=KING, requestId="r")
    assert dropped.is_set()
    reply = ann.call(rpc, game=KING, requestId="r")
    assert of_kind("playerJoined", reply["events"]) == [{"seat": 0, "playerId": "ann"}]
    assert [table["id"] for table in ann.call("ListTables")["tables"]] == [reply["table"]["id"]]


def test_a_replica_outlives_redis_and_loses_nothing(portal, replicas, redis):
    table = king_lead(portal)
    before = table.view(0)
    with table.watch() as watch:
        redis.kill()
        try:
            for rpc, fields in [
                ("GetTable", {}),
                ("ListEvents", {}),
                ("Play", {"cards": ["2C"]}),
                ("Play", {"cards": ["AC"]}),  # Not even a refusal may come from the cache.
            ]:
                with refused("STORE_UNAVAILABLE"):
                    table.call(0, rpc, **fields)
            with refused("STORE_UNAVAILABLE"):
                portal.call("ListTables")
            with refused("STORE_UNAVAILABLE"):
                table.watch()
            wait_until(lambda: replicas[0].http.get("/readyz").status_code == 503)
            assert replicas[0].http.get("/healthz").status_code == 200
        finally:
            redis.start()
        recover(replicas)
        assert without(table.view(0)) == without(before)
        reply = table.at(replicas[1]).play(0, "2C")
        assert watch.next()["events"] == reply["events"]


def test_a_redis_that_hangs_is_reported_too(replicas, proxy):
    table = king_lead(replicas[0].caller())
    callers = [table.caller(0).over(protocol) for protocol in ["rest", "grpc"]]
    request = {"tableId": table.id, "cards": ["2C"], "requestId": str(uuid4())}
    proxy.stall()
    outcomes = at_once(lambda one=one: one.attempt("Play", **request) for one in callers)
    assert outcomes == ["STORE_UNAVAILABLE"] * 2
    proxy.mend()
    assert persist(callers[0], "Play", **request)["events"] == table.events()[7:]


def test_a_watch_catches_up_on_the_notices_that_it_missed(portal, replicas, proxy):
    table = king_lead(portal)
    with table.watch() as watch:
        proxy.cut()
        view = table.at(replicas[1]).play_until(lambda view: view["turnNumber"] == 10)
        proxy.mend()
        watch.until_version(view["version"])
    assert watch.events == table.events()[7:]
    assert [message["reset"] for message in watch.messages] == [False, False]


def test_a_full_redis_refuses_moves_but_still_reads_and_deletes(portal, redis):
    table, ended = king_lead(portal), new_table(portal)
    ended.call(None, "CloseTable")
    before = table.view()
    redis.client.config_set("maxmemory", 1)
    try:
        with refused("STORE_UNAVAILABLE"):
            table.play(0, "2C")
        assert without(table.view()) == without(before)
        assert ended.call(None, "DeleteTable") == {}
    finally:
        redis.client.config_set("maxmemory", 0)
    assert table.play(0, "2C")["events"] == table.events()[7:]


def test_when_redis_loses_its_last_writes_watchers_are_reset(portal, replicas, redis, tmp_path):
    table = king_lead(portal)
    journal = redis.directory / "appendonlydir"
    shutil.copytree(journal, tmp_path / "backup")
    with table.watch() as watch:
        undone = table.play(0, "2C")["table"]
        watch.until_version(undone["version"])
        redis.kill()
        shutil.rmtree(journal)
        shutil.copytree(tmp_path / "backup", journal)
        redis.start()
        recover(replicas)
        # Another card now takes the same version, which the first replica has cached.
        view = table.at(replicas[1]).play(0, "2D")["table"]
        assert view["version"] == undone["version"]
        watch.until(lambda seen: seen["cursor"] == view["cursor"])
    assert any(message["reset"] for message in watch.messages)
    assert table.play(1, "3D")["table"]["king"]["trick"][0]["card"] == "2D"
    with table.watch(cursor=undone["cursor"]) as resumed:
        assert resumed.first["reset"]
