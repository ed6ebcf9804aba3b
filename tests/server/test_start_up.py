"""What a replica says about its ports and its Redis, as it starts and when Redis refuses it."""

import json
import re
import socket

import pytest

from cardtable.store.connection.health import judge
from cardtable.store.connection.pipeline import CommitWait
from tests.store.stores import connected
from tests.support.errors import refused
from tests.support.ports import free_port
from tests.support.probes import messages, only_line
from tests.support.proxy import Proxy
from tests.support.tables import new_table
from tests.support.topologies import OPEN, Access, Node, Single
from tests.support.waiting import wait_until


@pytest.mark.parametrize(
    ("what", "workers"), [("HTTP", 1), ("gRPC", 1), ("metrics", 1), ("gRPC", 2)]
)
def test_a_taken_port_is_one_line(servers, shared_redis, what, workers):
    port = free_port()
    # Another replica with several workers would offer to share its port like this.
    with socket.create_server(("127.0.0.1", port), reuse_port=True):
        settings = {f"{what.upper()}_PORT": port, "WORKERS": workers}
        line = only_line(servers.replica(shared_redis, wait=False, **settings))
    assert f"Cannot serve {what} on 127.0.0.1:{port}: Address already in use" in line


def test_eviction_a_lack_of_persistence_and_a_misspelt_setting_are_warned_of(servers):
    redis = servers.redis("--maxmemory-policy", "allkeys-lru", "--appendonly", "no")
    typo, eviction, persistence = messages(servers.replica(redis, WORKER=2), "warning")
    assert "did you mean CARDTABLE_WORKERS?" in typo
    assert "set maxmemory-policy to noeviction" in eviction
    assert "set appendonly to yes" in persistence


@pytest.mark.parametrize(
    ("command", "settings", "cause"),
    [
        ("REPLICAOF 127.0.0.1 {nowhere}", {}, "only replica"),
        ("CONFIG SET maxmemory 1", {}, "maxmemory"),
        ("CONFIG SET min-replicas-to-write 1", {}, "replicas"),
        ("ACL SETUSER default -evalsha", {}, "'evalsha'"),
        ("PING", {"COMMIT_WAIT": "replica"}, "No replica confirmed"),
    ],
    ids=["read-only", "full", "too few replicas", "no permission", "no confirmation"],
)
def test_why_redis_refuses_writes_is_logged_once(servers, command, settings, cause):
    redis = servers.redis()
    replica = servers.replica(redis, **settings)
    redis.client.execute_command(*command.format(nowhere=free_port()).split())
    for _ in range(2):
        with refused("STORE_UNAVAILABLE"):
            new_table(replica.caller())
    (warning,) = [line for line in messages(replica, "warning") if "refusing calls" in line]
    assert cause in warning


class Backdated(Proxy):
    """Makes a Redis report version 6.2, so that the tests need no such server."""

    def _pump(self, link, source, sink, may_pass):
        super()._pump(link, _Backdating(source), sink, may_pass)


class _Backdating:
    def __init__(self, source):
        self._source = source

    def recv(self, size):
        before, marker, after = self._source.recv(size).partition(b"redis_version:")
        return before + marker + (b"6.2" + after[3:] if marker else b"")


@pytest.mark.parametrize("workers", [1, 2])
def test_an_old_redis_is_refused(servers, shared_redis, workers):
    old = servers.add(Backdated(shared_redis.port))
    replica = servers.replica(old, wait=False, WORKERS=workers)
    assert replica.wait() == 1
    *before, last = replica.logs().splitlines()
    assert re.fullmatch(r"cardtable: Redis .* is version 6\.2\..* needs 7 or later", last)
    assert all(map(json.loads, before))


def test_a_redis_that_is_down_is_waited_for_and_then_examined(servers, shared_redis):
    good, old = servers.proxy(shared_redis), servers.add(Backdated(shared_redis.port))
    good.cut()
    old.cut()
    patient, doomed = [servers.replica(proxy, wait=False) for proxy in (good, old)]
    wait_until(lambda: all("Serving" in replica.logs() for replica in (patient, doomed)))
    assert [patient.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    with refused("STORE_UNAVAILABLE"):
        new_table(patient.caller())
    good.mend()
    old.mend()
    assert new_table(patient.wait_ready().caller()).view()
    assert doomed.wait() == 1
    assert "needs 7 or later" in doomed.logs().splitlines()[-1]


async def _errors(url, wait=CommitWait.NONE):
    async with connected(url, wait) as store:
        return (await store.client.examine()).errors


async def test_a_wrong_or_missing_password_or_permission_is_an_error(servers):
    access = Access("right", "cardtable", "~* &* +@all -info")
    redis = Single(servers, access)
    for login in (Access("wrong"), Access("wrong", "cardtable"), OPEN):
        (error,) = await _errors(login.url("", redis.nodes))
        assert "password" in error
        assert "wrong" not in error
    (error,) = await _errors(redis.url)
    assert "'info'" in error


async def test_a_url_of_the_wrong_kind_is_an_error(servers, shared_redis):
    in_cluster = Single(servers, options=["--cluster-enabled", "yes"])
    assert "use a redis+cluster:// URL" in (await _errors(in_cluster.url))[0]
    sentinel = Node(servers, OPEN, [], "--sentinel").wait_ready()
    for url, complaint in [
        (OPEN.url("+cluster", [shared_redis]), "cluster support disabled"),
        (OPEN.url("+sentinel", [shared_redis], "/main"), "SENTINEL"),
        (OPEN.url("+sentinel", [sentinel], "/misspelt"), "No such master"),
        (OPEN.url("", [sentinel]), "redis+sentinel://"),
    ]:
        assert complaint in "".join(await _errors(url))


async def test_a_database_that_does_not_exist_is_not_taken_for_an_outage(shared_redis):
    assert "DB index" in "".join(await _errors(shared_redis.url + "/99"))


@pytest.mark.parametrize(
    ("version", "aof", "fit"),
    [("7.0.15", 1, False), ("7.2.0", 0, False), ("7.2.0", 1, True), ("10.0.1", 1, True)],
)
def test_waiting_for_the_file_needs_redis_7_2_and_a_file(version, aof, fit):
    report = f"# Server\r\nredis_version:{version}\r\naof_enabled:{aof}\r\n".encode()
    errors = judge("here", report, waits_for_aof=True, cluster=False).errors
    assert ["--commit-wait aof needs" in error for error in errors] == ([] if fit else [True])
