"""What balancers, proxies and identity providers need of a replica's connections."""

import errno
import socket
import time

import jwt
import psutil
import pytest

from cardtable.api import listening
from cardtable.api.options import ApiOptions
from tests.api import raw
from tests.api.sessions import GrpcSession, WebSocketSession
from tests.support.caller import PROTOCOLS
from tests.support.replica import TENANT, TOKEN_SECRET, api_key
from tests.support.tables import new_table
from tests.support.topologies import start_balancer
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def server(module_servers, shared_redis):
    return module_servers.replica(
        shared_redis,
        PAGE="true",
        GUEST_TENANT=TENANT,
        TRUSTED_PROXIES="127.0.0.1, 10.0.0.0/8",
        GRPC_CONNECTION_AGE="300ms",
    )


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_token_may_nearly_fill_the_headers(replica, protocol):
    claims = {"iss": "cardtable", "sub": "ann", "tenant": TENANT, "exp": time.time() + 600}
    token = jwt.encode(claims | {"groups": "g" * 47_000}, TOKEN_SECRET)
    assert len(token) > 62_000
    for _ in range(5):
        assert "tables" in replica.caller(protocol).using(token).call("ListTables", pageSize=1)


def test_a_websocket_opens_beside_a_sites_large_cookies(replica, rest):
    with WebSocketSession(replica, additional_headers={"cookie": "c" * 30_000}) as session:
        assert session.start(new_table(rest), api_key())


@pytest.mark.parametrize("balanced", [False, True], ids=["direct", "through HAProxy"])
def test_grpc_calls_move_to_new_connections_while_streams_go_on(servers, server, balanced):
    front = start_balancer(servers, [server]) if balanced else server
    table, clients = new_table(front.caller("grpc")), set()

    def connections_seen():
        table.view()
        connections = psutil.Process(server.pid).net_connections()
        clients.update(each.raddr for each in connections if each.laddr.port == server.grpc_port)
        return len(clients)

    with table.watch() as watch, GrpcSession(front) as session:
        session.start(table, api_key())
        before = connections_seen()
        wait_until(lambda: connections_seen() >= before + 3, interval=0)
        version = table.deal()["table"]["version"]
        watch.until_version(version)
        session.until_version(version)


def test_events_are_not_chunked_for_an_http_1_0_proxy(replica, rest):
    table = new_table(rest)
    request = raw.head(f"GET /v1/tables/{table.id}/watch", raw.AUTHORIZATION)
    with raw.connect(replica) as sock:
        sock.sendall(request.replace(b"HTTP/1.1", b"HTTP/1.0"))
        sock.recv(1, socket.MSG_PEEK)
        table.call(None, "CloseTable")
        head, _, body = raw.read_to_end(sock).partition(b"\r\n\r\n")
    assert b"transfer-encoding" not in head
    assert [line[:3] for line in body.split(b"\n")] == [b"id:", b"dat", b""] * 2 + [b""]


def sign_ins_allowed(server, forwarded_for):
    """Of 100 in a row. `forwarded_for` gives the header for each."""
    replies = [
        server.http.post("/page/guest", headers={"x-forwarded-for": forwarded_for(number)})
        for number in range(100)
    ]
    assert {reply.status_code for reply in replies} <= {200, 429}
    return sum(reply.is_success for reply in replies)


@pytest.mark.parametrize(
    ("forwarded_for", "one_guest"),
    [
        ("192.0.2.{}", False),
        ("198.51.100.{}:4711, 10.1.2.3", False),
        ("192.0.2.{}, 203.0.113.1", True),
        ("2001:db8::{}", True),
        ("unknown:{}:", True),
    ],
)
def test_a_trusted_proxy_says_which_guests_share_a_limit(server, forwarded_for, one_guest):
    assert (sign_ins_allowed(server, forwarded_for.format) < 100) == one_guest


def test_haproxy_names_the_guest_whatever_the_guest_claims(servers, server):
    assert sign_ins_allowed(start_balancer(servers, [server]), "192.0.2.{}".format) < 100


def test_every_address_is_ipv4_alone_where_ipv6_is_off(monkeypatch):
    class WithoutIpv6(socket.socket):
        def __init__(self, family, *rest):
            if family == socket.AF_INET6:
                raise OSError(errno.EAFNOSUPPORT, "Address family not supported by protocol")
            super().__init__(family, *rest)

    monkeypatch.setattr(socket, "socket", WithoutIpv6)
    (sock,) = listening.bind("HTTP", ApiOptions("::", 0, 0), 0)
    with sock:
        assert sock.getsockname()[0] == "0.0.0.0"
