"""No client can hold a connection by being slow, and none is cut off for being quiet."""

import queue
import select
import socket
import sys
import time

import psutil
import pytest

from cardtable.api.http.stalls import limit_stalls
from cardtable.wire.gen.service_pb2 import WatchTableRequest
from tests.api import raw
from tests.api.connect import envelope, portal_over
from tests.api.sessions import GrpcSession, WebSocketSession, grpc_refusals, narrow_channel
from tests.support.caller import SERVICE
from tests.support.errors import refused
from tests.support.positions import king_lead, sasakki_lead
from tests.support.replica import api_key
from tests.support.waiting import PATIENCE, at_once, wait_until


@pytest.fixture(scope="module")
def server(module_servers, shared_redis):
    replica = module_servers.impatient_replica(shared_redis)
    yield replica
    assert "Traceback" not in replica.logs()


def test_slow_and_idle_connections_are_closed(server):
    def dribble(start, drop):
        """Send `start`, and then a drop at a time until the server hangs up."""
        with raw.connect(server) as sock:
            sock.sendall(start)
            received, deadline = b"", time.monotonic() + PATIENCE
            try:
                while time.monotonic() < deadline:
                    if not select.select([sock], [], [], 0.1)[0]:
                        sock.sendall(drop)
                    elif chunk := sock.recv(4096):
                        received += chunk
                    else:
                        break
                else:
                    return "still open"
            except ConnectionError:
                pass
            return received[9:12].decode()

    cases = [
        (b"", b"", ""),
        (b"GET /healthz HTTP/1.1\r\nslow: ", b"a", ""),
        (raw.head("POST /v1/tables", "content-length: 9999"), b" ", ""),
        (raw.head("POST /v1/tables", "content-length: 99999"), b" ", "413"),
        (raw.head("GET /healthz"), b"", "200"),
        (raw.head("GET /healthz"), b"\r\n", "200"),
    ]
    outcomes = at_once(lambda case=case: dribble(*case[:2]) for case in cases)
    assert outcomes == [case[2] for case in cases]


def test_a_grpc_request_that_never_comes_is_refused(server):
    never = queue.SimpleQueue()
    with narrow_channel(server) as channel, refused("INVALID_REQUEST"), grpc_refusals():
        channel.stream_unary(f"/{SERVICE}/GetTable")(iter(never.get, None), timeout=PATIENCE)
    never.put(None)


def test_streams_and_held_moves_outlast_the_time_outs(server, rest):
    table = king_lead(rest).at(server)
    held = sasakki_lead(rest, timing={"revealWindow": "2.5s"}).at(server)
    with (
        table.watch() as events,
        table.portal.over("grpc").watch(table.id) as stream,
        portal_over(server, "connect").watch(table.id) as over_connect,
        WebSocketSession(server) as session,
    ):
        session.start(table, api_key())
        held.play(0, "8C")
        version = table.play(0, "2C")["table"]["version"]
        for reader in (events, stream, over_connect, session):
            reader.until_version(version)


def test_readers_that_stall_for_good_are_dropped(server, shared_redis, rest):
    table = raw.bulky_table(rest)
    request = WatchTableRequest(table_id=table.id).SerializeToString()
    with (
        raw.connect(server, small_buffer=True) as events,
        raw.connect(server, small_buffer=True) as grpc_web,
        WebSocketSession(server) as websocket,
        GrpcSession(server) as session,
        narrow_channel(server) as channel,
    ):
        events.sendall(raw.head(f"GET /v1/tables/{table.id}/watch", raw.AUTHORIZATION))
        assert events.recv(12) == b"HTTP/1.1 200"
        lines = ["content-type: application/grpc-web", f"content-length: {len(request) + 5}"]
        head = raw.head(f"POST /{SERVICE}/WatchTable", raw.AUTHORIZATION, *lines)
        grpc_web.sendall(head + envelope(request))
        assert grpc_web.recv(12) == b"HTTP/1.1 200"
        websocket.start(table, api_key())
        session.start(table, api_key())
        watch = channel.unary_stream(f"/{SERVICE}/WatchTable")(
            request, metadata=list(rest.headers.items()), timeout=PATIENCE
        )
        next(watch)
        clients = {events.getsockname(), grpc_web.getsockname(), websocket.socket.local_address}
        process = psutil.Process(server.pid)

        def connected():
            return clients & {tuple(each.raddr) for each in process.net_connections()}

        assert connected() == clients
        wait_until(lambda: raw.is_watched(shared_redis, table))
        raw.churn(table)
        wait_until(lambda: not connected())
        wait_until(lambda: not raw.is_watched(shared_redis, table))
        with refused("OVERLOADED"):
            session.until_end()
        with refused("OVERLOADED"), grpc_refusals():
            list(watch)


@pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's socket options")
def test_the_kernels_limits_are_set_by_a_python_that_has_no_names_for_them(monkeypatch):
    options = [vars(socket).get("TCP_USER_TIMEOUT", 18), vars(socket).get("TCP_NOTSENT_LOWAT", 25)]
    monkeypatch.delattr(socket, "TCP_USER_TIMEOUT", raising=False)
    monkeypatch.delattr(socket, "TCP_NOTSENT_LOWAT", raising=False)
    with socket.socket() as listener:
        limit_stalls(listener, 3)
        values = [listener.getsockopt(socket.IPPROTO_TCP, option) for option in options]
    assert values == [3000, 65_536]
