"""HAProxy keeps a table's calls on one replica, and nothing but cost depends on that."""

import contextlib
import socket
import struct
import subprocess
import threading
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import yaml

from cardtable.wire.gen.service_pb2 import GetTableRequest, WatchTableRequest
from tests.api.sessions import GrpcSession, WebSocketSession
from tests.deploy.test_haproxy import wait_for_states
from tests.deploy.test_manifests import CHART, IMAGE
from tests.support.caller import SERVICE
from tests.support.ports import free_port
from tests.support.processes import require_program
from tests.support.proxy import Proxy
from tests.support.tables import new_table
from tests.support.topologies import Balancer, start_balancer
from tests.support.waiting import PATIENCE, wait_until

# Fixed, so that their places on the hash ring are too. No table need have them.
IDS = [f"{number:034x}" for number in range(24)]


@pytest.fixture
def balancer(servers, replicas):
    balancer = start_balancer(servers, replicas)
    wait_for_states(balancer, "UP", "UP")
    return balancer


def counts(balancer, figure="lbtot"):
    """For each replica, over both its ports."""
    both = zip(balancer.servers("http"), balancer.servers("grpc"), strict=True)
    return [int(http[figure]) + int(grpc[figure]) for http, grpc in both]


def replica_of(balancer, action, *arguments):
    """The number of the one replica that takes this call."""
    before = counts(balancer)
    action(*arguments)
    (number,) = [n for n, count in enumerate(counts(balancer)) if count > before[n]]
    return number


def homes(balancer):
    """The replica of each of IDS. The calls share a connection, so no two are ever open at once."""
    return [replica_of(balancer, balancer.http.get, f"/v1/tables/{one}") for one in IDS]


def hinted(table, hint):
    return [*table.portal.headers.items(), *([("cardtable-table", hint)] if hint else [])]


def get_over_grpc(server, table, hint):
    request = GetTableRequest(table_id=table.id).SerializeToString()
    call = server.channel.unary_unary(f"/{SERVICE}/GetTable")
    assert table.id.encode() in call(request, metadata=hinted(table, hint), timeout=PATIENCE)


def watch_over_grpc(stack, server, table, hint):
    request = WatchTableRequest(table_id=table.id).SerializeToString()
    call = server.channel.unary_stream(f"/{SERVICE}/WatchTable")
    stream = call(request, metadata=hinted(table, hint), timeout=PATIENCE)
    stack.callback(stream.cancel)
    assert table.id.encode() in next(stream)


def websocket(stack, server, table, hint):
    query = f"?table={quote(hint)}" if hint else ""
    session = stack.enter_context(WebSocketSession(server, query=query))
    assert session.start(table, table.portal.credential)["table"]["id"] == table.id


def grpc_session(stack, server, table, hint):
    session = stack.enter_context(GrpcSession(server, hinted(table, hint)))
    assert session.start(table, "")["table"]["id"] == table.id


def test_all_of_a_tables_transports_meet_on_one_replica(balancer, replicas):
    tables = [new_table(replicas[0].caller()) for _ in range(4)]
    portal = balancer.caller("rest")
    with contextlib.ExitStack() as others:
        # The bound on load is a share of all that is open, so an empty balancer would spread them.
        for _ in range(40):
            websocket(others, balancer, tables[0], None)
            watch_over_grpc(others, balancer, tables[0], None)
        assert min(counts(balancer)) >= 30, "with no hint, calls are spread"
        for table in tables:
            header = {"cardtable-table": table.id}
            with contextlib.ExitStack() as stack:
                found = [
                    replica_of(balancer, websocket, stack, balancer, table, table.id),
                    replica_of(balancer, grpc_session, stack, balancer, table, table.id),
                    replica_of(balancer, watch_over_grpc, stack, balancer, table, table.id),
                    replica_of(balancer, get_over_grpc, balancer, table, table.id),
                    replica_of(balancer, lambda t: stack.enter_context(portal.watch(t.id)), table),
                    replica_of(balancer, table.at(balancer).deal),
                    replica_of(
                        balancer, lambda h: balancer.http.get("/healthz", headers=h), header
                    ),
                ]
            assert len(set(found)) == 1, found


def test_one_hint_cannot_put_all_the_load_on_one_replica(balancer, replicas):
    table = new_table(replicas[0].caller())
    with contextlib.ExitStack() as stack:
        for _ in range(40):
            watch_over_grpc(stack, balancer, table, table.id)
        assert sorted(counts(balancer)) == [10, 30]


def test_only_a_dead_replicas_tables_move(servers, replicas):
    doors = [servers.add(Proxy(replicas[0].http_port)) for _ in range(3)]
    ports = [SimpleNamespace(http_port=d.port, grpc_port=replicas[0].grpc_port) for d in doors]
    balancer = start_balancer(servers, ports)
    wait_for_states(balancer, "UP", "UP", "UP")
    before = homes(balancer)
    assert set(before) == {0, 1, 2}

    doors[1].cut()
    wait_for_states(balancer, "UP", "DOWN", "UP")
    after = homes(balancer)
    assert {new for old, new in zip(before, after, strict=True) if old == 1} == {0, 2}
    assert all(new == old for old, new in zip(before, after, strict=True) if old != 1)

    doors[1].mend()
    wait_for_states(balancer, "UP", "UP", "UP")
    assert homes(balancer) == before


def test_routing_can_be_turned_off(servers, replicas):
    balancer = start_balancer(servers, replicas, ROUTING="off")
    wait_for_states(balancer, "UP", "UP")
    for _ in range(10):
        balancer.http.get(f"/v1/tables/{IDS[0]}")
    assert min(counts(balancer)) >= 4


def test_grpc_web_goes_to_the_http_port(balancer):
    for kind in ("application/grpc-web", "application/grpc-web+proto", "application/grpc-web-text"):
        assert balancer.http.get("/healthz", headers={"content-type": kind}).status_code == 200


def test_a_replica_ignores_a_hint_however_wrong(balancer, replicas):
    table, other = (new_table(replicas[0].caller()) for _ in range(2))
    for server in (replicas[0], balancer):
        for hint in (other.id, IDS[0], "../?&=%00 ,", "x" * 4000):
            with contextlib.ExitStack() as stack:
                for connect in (websocket, grpc_session, watch_over_grpc):
                    connect(stack, server, table, hint)
            get_over_grpc(server, table, hint)
            reply = server.http.get(f"/v1/tables/{table.id}", headers=dict(hinted(table, hint)))
            assert reply.json()["table"]["id"] == table.id


@contextlib.contextmanager
def nameserver(addresses):
    """Gives its own address. It answers every query with these, in an order that changes."""
    ended = threading.Event()

    def answer():
        while not ended.is_set():
            with contextlib.suppress(TimeoutError):
                query, sender = port.recvfrom(512)
                question = query[12 : query.index(b"\0", 12) + 5]
                head = query[:2] + struct.pack("!5H", 0x8180, 1, len(addresses), 0, 0)
                records = [b"\xc0\x0c\0\1\0\1\0\0\0\5\0\4" + socket.inet_aton(a) for a in addresses]
                port.sendto(head + question + b"".join(records), sender)
                addresses.reverse()

    with socket.socket(type=socket.SOCK_DGRAM) as port:
        port.bind(("127.0.0.1", 0))
        port.settimeout(0.1)
        thread = threading.Thread(target=answer)
        thread.start()
        try:
            yield f"127.0.0.1:{port.getsockname()[1]}"
        finally:
            ended.set()
            thread.join()


def test_the_charts_balancer_finds_the_replicas_by_name_and_routes(servers, replicas, tmp_path):
    command = [require_program("helm"), "template", "games", CHART, *IMAGE, "--namespace=play"]
    text = subprocess.check_output([*command, "--set", "balancer.enabled=true"], text=True)
    made = {(item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(text)}
    for service, deployment in (("-replicas", ""), ("", ""), ("-balancer", "-balancer")):
        pods = made["Deployment", f"games-cardtable{deployment}"]["spec"]["template"]
        selector = made["Service", f"games-cardtable{service}"]["spec"]["selector"]
        assert selector == pods["metadata"]["labels"]
    variables = {v["name"]: v["value"] for v in pods["spec"]["containers"][0]["env"]}
    assert variables["REPLICAS"] == "games-cardtable-replicas.play.svc.cluster.local"
    config = tmp_path / "haproxy.cfg"
    config.write_text(made["ConfigMap", "games-cardtable-balancer"]["data"]["haproxy.cfg"])

    # Pods have the same ports at different addresses, so another HAProxy gives the replicas such.
    addresses, ports = ["127.0.0.2", "127.0.0.3"], {"http": free_port(), "grpc": free_port()}
    (tmp_path / "pods.cfg").write_text(
        "".join(
            f"listen {kind}{address}\n bind {address}:{port}\n"
            f" server pod 127.0.0.1:{getattr(replica, f'{kind}_port')}\n"
            for address, replica in zip(addresses, replicas, strict=True)
            for kind, port in ports.items()
        )
    )
    servers.process([require_program("haproxy"), "-db", "-f", tmp_path / "pods.cfg"])
    del variables["LISTEN"]
    variables |= {f"{kind.upper()}_PORT": str(port) for kind, port in ports.items()}

    def up(backend):
        found = balancer.servers(backend)
        return [row for row in found if (row["status"], row["check_status"]) == ("UP", "L7OK")]

    with nameserver(addresses) as dns:
        balancer = servers.add(Balancer(tmp_path, [], NAMESERVER=dns, **variables))
        balancer.command[-1] = str(config)
        balancer.start()
        wait_until(lambda: len(up("http")) == len(up("grpc")) == 2)
        assert len(set(before := homes(balancer))) == 2
        assert homes(balancer) == before
        assert new_table(balancer.caller("grpc")).view()
