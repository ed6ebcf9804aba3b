"""deploy/haproxy.cfg, run for real."""

import signal
import socket
import ssl

import grpc
import httpx
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from cardtable.wire.gen.service_pb2 import WatchTableRequest
from tests.api.sessions import GrpcSession, WebSocketSession
from tests.api.test_listening import write_certificate
from tests.support.caller import PROTOCOLS, SERVICE
from tests.support.errors import refused
from tests.support.ports import free_port
from tests.support.probes import metric
from tests.support.tables import new_table
from tests.support.topologies import HAPROXY_CONFIG, Balancer, start_balancer
from tests.support.waiting import PATIENCE, wait_until


@pytest.fixture
def balancer(servers, replicas):
    balancer = start_balancer(servers, replicas)
    wait_for_states(balancer, "UP", "UP")
    return balancer


def wait_for_states(balancer, *states):
    wait_until(lambda: tuple(server["status"] for server in balancer.servers()) == states)


def test_one_port_carries_all_four_protocols(balancer):
    table = new_table(balancer.caller("grpc"), dealCount=1)
    table.deal()
    portal = balancer.caller("rest")
    with (
        portal.watch(table.id) as sse,
        table.watch() as grpc_watch,
        WebSocketSession(balancer) as websocket,
        GrpcSession(balancer) as grpc_session,
    ):
        sessions = (websocket, grpc_session)
        for session, player in zip(sessions, table.players, strict=False):
            session.start(table, portal.with_token(player).credential)
        for number, session in enumerate(sessions):
            version = table.play_until(lambda view, seat=number: view["toAct"] == seat)["version"]
            session.until_version(version)
            move = session.table["you"]["legalMoves"][0]
            session.send(move={"move": move, "requestId": "r"})
            session.until_version(version + 1)
        ended = table.play_out()
        for follower in (sse, grpc_watch, *sessions):
            follower.until_version(ended["version"])
            assert follower.table["result"] == ended["result"]
        for follower in (sse, grpc_watch, websocket):
            assert follower.next() is None
        assert sse.events == grpc_watch.events == table.events()[6:]


def test_calls_on_one_connection_go_to_every_replica_with_their_errors(balancer, protocol):
    portal = balancer.caller(protocol)
    for number in range(30):
        with refused("TABLE_NOT_FOUND"):
            portal.call("GetTable", tableId=f"none{number}")
    backend = "grpc" if protocol == "grpc" else "http"
    assert all(int(server["lbtot"]) >= 3 for server in balancer.servers(backend))


def test_no_call_fails_as_replicas_stop_or_die_and_an_outage_keeps_its_reason(
    servers, shared_redis
):
    proxy, metrics = servers.proxy(shared_redis), free_port()
    stopping = servers.replica(proxy, wait=False, SHUTDOWN_DELAY="3s")
    dying = servers.replica(proxy, wait=False)
    staying = servers.replica(proxy, METRICS_PORT=metrics)
    balancer = start_balancer(servers, [stopping.wait_ready(), dying.wait_ready(), staying])
    wait_for_states(balancer, "UP", "UP", "UP")
    table = new_table(balancer.caller())

    def call_each_way():
        for protocol in PROTOCOLS * 3:
            assert balancer.caller(protocol).call("GetTable", tableId=table.id)

    dying.kill()
    call_each_way()  # Before the checks have noticed.
    stopping.signal(signal.SIGTERM)
    while stopping.popen.poll() is None:
        call_each_way()
    wait_for_states(balancer, "DOWN", "DOWN", "UP")
    assert balancer.http.get("/metrics").status_code == 404

    with table.watch(), balancer.caller("grpc").watch(table.id):
        assert metric(metrics, "cardtable_streams") == 2
    # Sooner than SSE's first heartbeat would find the reader gone.
    wait_until(lambda: metric(metrics, "cardtable_streams") == 0, timeout=8)

    balancer.close()
    balancer = start_balancer(servers, [staying])
    proxy.cut()
    wait_for_states(balancer, "DOWN")
    for protocol in PROTOCOLS:
        with refused("STORE_UNAVAILABLE"):
            balancer.caller(protocol).call("GetTable", tableId=table.id)
    proxy.mend()
    wait_for_states(balancer, "UP")
    call_each_way()


def test_tls_on_the_one_port(servers, replicas, tmp_path):
    certificate, key = write_certificate(tmp_path)
    (tmp_path / "both.pem").write_bytes(certificate.read_bytes() + key.read_bytes())
    address = start_balancer(servers, replicas, TLS_PEM=str(tmp_path / "both.pem")).grpc_address
    trust = ssl.create_default_context(cafile=certificate)
    reply = httpx.get(f"https://{address}/readyz", verify=trust, trust_env=False, timeout=PATIENCE)
    assert reply.status_code == 200
    credentials = grpc.ssl_channel_credentials(certificate.read_bytes())
    with grpc.secure_channel(address, credentials, [("grpc.enable_http_proxy", 0)]) as channel:
        health = HealthStub(channel).Check(HealthCheckRequest(), timeout=PATIENCE)
    assert health.status == HealthCheckResponse.SERVING


def test_with_a_nameserver_and_four_replicas_the_file_still_runs(servers, replicas):
    with socket.socket(type=socket.SOCK_DGRAM) as nameserver:
        nameserver.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{nameserver.getsockname()[1]}"
        balancer = start_balancer(servers, replicas * 2, NAMESERVER=address)
        wait_for_states(balancer, *["UP"] * 4)
        assert new_table(balancer.caller("grpc")).view()


def test_one_grpc_connection_carries_hundreds_of_streams(balancer):
    table = new_table(balancer.caller("grpc"))
    watch = balancer.channel.unary_stream(f"/{SERVICE}/WatchTable")
    request = WatchTableRequest(table_id=table.id).SerializeToString()
    metadata = list(table.portal.headers.items())
    streams = [watch(request, metadata=metadata, timeout=PATIENCE) for _ in range(300)]
    assert all(table.id.encode() in next(stream) for stream in streams)


def test_a_replica_found_by_name_is_also_its_own_backup(servers, replicas):
    with socket.socket(type=socket.SOCK_DGRAM) as nameserver:
        nameserver.bind(("127.0.0.1", 0))
        nameserver.settimeout(PATIENCE)
        ports = {"HTTP": replicas[0].http_port, "GRPC": replicas[0].grpc_port}
        config = servers._new_directory("named") / "haproxy.cfg"
        # So that the name is put to no resolver but the one here.
        config.write_text(HAPROXY_CONFIG.read_text().replace("last,libc,none", "none"))
        variables = {f"REPLICA_1_{kind}": f"replica.test:{port}" for kind, port in ports.items()}
        variables["NAMESERVER"] = f"127.0.0.1:{nameserver.getsockname()[1]}"
        balancer = servers.add(Balancer(config.parent, [], **variables))
        balancer.command[-1] = str(config)
        balancer.launch()

        def answer_a_query():
            query, sender = nameserver.recvfrom(512)
            question = query[12 : query.index(b"\0", 12) + 5]
            record = b"\xc0\x0c\0\1\0\1\0\0\0\5\0\4" + socket.inet_aton("127.0.0.1")
            nameserver.sendto(query[:2] + b"\x81\x80\0\1\0\1\0\0\0\0" + question + record, sender)
            return balancer.logs().count("changed its IP") == 4

        wait_until(answer_a_query, "both servers of both backends to have the address")
