"""--workers, and stopping."""

import contextlib
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.support.caller import PROTOCOLS
from tests.support.errors import refused
from tests.support.ports import free_port
from tests.support.probes import alive, family_of, messages, metric
from tests.support.replica import Endpoint, api_key
from tests.support.tables import new_table
from tests.support.waiting import PATIENCE, wait_until


def workers_of(replica):
    """The processes that listen on the replica's HTTP port."""
    listening = []
    for process in family_of(replica):
        with contextlib.suppress(psutil.NoSuchProcess):
            if _connections(process, replica.http_port, psutil.CONN_LISTEN):
                listening.append(process)
    return listening


def _connections(process, port, status):
    return sum((c.laddr.port, c.status) == (port, status) for c in process.net_connections())


def _announced(replica):
    wait_until(lambda: "Serving" in messages(replica, "info"), timeout=2 * PATIENCE)
    return replica


def test_workers_share_the_calls_count_them_together_and_are_replaced(
    servers, shared_redis, tmp_path
):
    port, keys = free_port(), tmp_path / "keys"
    keys.write_text(f"acme:{api_key()}")
    settings = {"WORKERS": 2, "METRICS_PORT": port, "API_KEYS": None, "API_KEYS_FILE": keys}
    replica = _announced(servers.replica(shared_redis, SHUTDOWN_GRACE="3s", **settings))
    workers = workers_of(replica)
    assert len(workers) == 2
    table = new_table(replica.caller())

    with contextlib.ExitStack() as stack:
        watches = [stack.enter_context(table.watch()) for _ in range(30)]
        for _ in range(30):
            fresh = Endpoint(replica.http_port, replica.grpc_port)
            with contextlib.closing(fresh):
                table.at(fresh).view()
        for worker in workers:
            assert _connections(worker, replica.http_port, psutil.CONN_ESTABLISHED)
        table.deal()
        assert Counter(watch.next()["table"]["version"] for watch in watches) == {6: 30}
        assert metric(port, "cardtable_calls_total", rpc="GetTable", result="OK") == 30
        assert metric(port, "cardtable_streams") == 30
        assert metric(port, "cardtable_store_up") == 1

        # Its heir cannot start while the file is wrong, and the other worker serves on.
        keys.write_text("half a line")
        workers[0].kill()
        wait_until(lambda: any("will be tried again" in m for m in messages(replica, "error")))
        assert 0 < metric(port, "cardtable_streams") < 30
        assert table.view()["version"] == 6
        keys.write_text(f"acme:{api_key()}")
        wait_until(lambda: len(workers_of(replica)) == 2, timeout=2 * PATIENCE, interval=0.1)
    assert workers[1] in workers_of(replica)
    assert metric(port, "cardtable_calls_total", rpc="GetTable") == 31
    wait_until(lambda: metric(port, "cardtable_streams") == 0)
    wait_until(lambda: metric(port, "cardtable_store_up") == 1)

    # One worker drains, and one that hangs is killed at the end of the grace period.
    family = family_of(replica)
    workers[1].suspend()
    replica.signal(signal.SIGTERM)
    assert replica.popen.wait(30) == 0
    wait_until(lambda: not alive(family))
    assert messages(replica, "info").count("Stopping") == 1


def test_no_worker_or_search_process_outlives_a_killed_supervisor(servers, shared_redis):
    replica = _announced(servers.replica(shared_redis, WORKERS=2, SHUTDOWN_DELAY="0s"))
    before = len(family_of(replica))
    table = new_table(replica.caller(), seats=["ann", {"bot": "BOT_EXPERT"}])
    wait_until(lambda: len(family_of(replica)) > before)
    table.call(None, "CloseTable")
    family = family_of(replica)
    replica.signal(signal.SIGKILL)
    wait_until(lambda: not alive(family))


def test_on_sigterm_a_replica_turns_unready_serves_on_and_ends_streams(servers, shared_redis):
    replica = servers.replica(shared_redis, SHUTDOWN_DELAY="2s", SHUTDOWN_GRACE="30s")
    table = new_table(replica.caller())
    portals = [replica.caller(protocol) for protocol in PROTOCOLS]
    with portals[0].watch(table.id) as rest, portals[1].watch(table.id) as grpc:
        replica.signal(signal.SIGTERM)
        wait_until(lambda: replica.http.get("/readyz").json().get("reason") == "SHUTTING_DOWN")
        assert table.deal()["events"]
        for watch in (rest, grpc):
            with refused("SHUTTING_DOWN"):
                watch.until_end()
            assert watch.table["version"] == 6
    assert replica.wait() == 0
    assert messages(replica, "error") == []


def test_calls_under_way_at_sigterm_are_answered(servers, shared_redis):
    proxy = servers.proxy(shared_redis)
    replica = servers.replica(proxy, SHUTDOWN_DELAY="0s", SHUTDOWN_GRACE="30s", MAX_CALLS=2)
    table = new_table(replica.caller())
    portals = [replica.caller(protocol) for protocol in PROTOCOLS]

    def look(portal):
        return portal.call("GetTable", tableId=table.id)

    def are_both_under_way():
        # A request that cannot be read is refused before it takes one of the two places.
        return table.portal.attempt("IssueToken", noSuchField=1) == "OVERLOADED"

    with table.watch() as watch, ThreadPoolExecutor() as pool:
        assert all(map(look, portals))
        proxy.stall()
        calls = [pool.submit(look, portal) for portal in portals]
        wait_until(are_both_under_way)
        replica.signal(signal.SIGTERM)
        with refused("SHUTTING_DOWN"):
            watch.until_end()
        proxy.mend()
        assert [call.result()["table"]["id"] for call in calls] == [table.id] * 2
    assert replica.wait() == 0
