"""With no credential, nobody adds 100 MB to a replica. With one, thousands can come at once."""

import ssl
from contextlib import ExitStack, suppress

import grpc
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from tests.api import floods, raw
from tests.api.floods import MB, WEBSOCKET_UPGRADE, Growth, flood, websocket_frame
from tests.api.sessions import encoded
from tests.api.test_listening import write_certificate
from tests.support.caller import PROTOCOLS, SERVICE
from tests.support.ports import free_port
from tests.support.probes import metric
from tests.support.replica import TENANT, api_key
from tests.support.tables import new_table
from tests.support.waiting import PATIENCE, wait_until

WATCH = "/grpc.health.v1.Health/Watch"
REFLECT = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"
SCRIPT = raw.head("GET /docs/swagger-ui-bundle.js")
BURST = 5_000
GZIP = grpc.Compression.Gzip


def http(count, data, **options):
    return lambda server: flood(server.http_port, count, data, **options)


def calls(method, count, message, **options):
    return lambda server: floods.grpc_flood(server, method, count, message, **options)


def silent_calls(rpc, count):
    return lambda server: floods.silent_grpc_flood(server, f"/{SERVICE}/{rpc}", count)


def asking_about(name):
    return HealthCheckRequest(service=name).SerializeToString()


def half_sent(request_line, size):
    return raw.head(request_line, f"content-length: {size}") + b" " * (size - 1)


EVERY_FILE = ServerReflectionRequest(file_containing_symbol=SERVICE).SerializeToString()
MANY_HEADERS = b"GET / HTTP/1.1\r\n" + b"a:b\r\n" * 12_000
FLOODS = {
    "pipelining": http(10, raw.head("GET /readyz") * 500_000),
    "pipelining with bodies": http(2, (half_sent("POST /v1/tables", 60_000) + b" ") * 2_000),
    "silent connections": http(12_000, b""),
    "many headers": http(200, MANY_HEADERS),
    "half-sent bodies": http(2_000, half_sent("POST /v1/tables", 65_000)),
    "half-sent sign-ins": http(500, half_sent("POST /page/guest", 2_000)),
    "docs unread": http(500, SCRIPT),
    "the page unread": http(500, raw.head("GET /page/page.js") * 100),
    "half-sent frames": http(300, websocket_frame(MB, MB - 1), first=WEBSOCKET_UPGRADE),
    "metrics": lambda server: flood(server.metrics_port, 200, MANY_HEADERS),
    "health, inflating": calls(WATCH, 200, asking_about("x" * 1_000_000), compression=GZIP),
    "health, long names": calls(WATCH, 2_000, asking_about("x" * 60_000), compression=GZIP),
    "compression bombs": calls(f"/{SERVICE}/GetTable", 2, bytes(120 * MB), compression=GZIP),
    "reflection unread": calls(REFLECT, 1_000, EVERY_FILE),
    "silent calls": silent_calls("GetTable", 3_000),
    "silent sessions": silent_calls("Session", 3_000),
}


def start(servers, redis, **settings):
    metrics_port = free_port()
    replica = servers.replica(redis, METRICS_PORT=metrics_port, **settings)
    replica.metrics_port = metrics_port
    return replica


@pytest.fixture(scope="module")
def server(module_servers, shared_redis):
    replica = start(module_servers, shared_redis, PAGE="true", GUEST_TENANT=TENANT)
    yield replica
    assert '"level": "error"' not in replica.logs()


@pytest.mark.parametrize("name", FLOODS)
def test_a_flood_adds_under_100_mb_and_players_play_on(server, name):
    table = new_table(server.caller())
    with table.watch() as watch, Growth(server) as growth, FLOODS[name](server):
        floods.wait_until_idle(server)
        assert growth.peak < 100 * MB
        for protocol in PROTOCOLS:
            server.caller(protocol).call("GetTable", tableId=table.id)
        watch.until_version(table.call(None, "CloseTable")["table"]["version"])


def test_large_metadata_is_freed_as_it_comes(server):
    unknown = server.channel.unary_unary("/no.Such/Method")
    with Growth(server) as growth:
        for _ in range(25):
            sent = [unknown.future(b"", metadata=[("a", "x" * 60_000)]) for _ in range(100)]
            assert {call.code() for call in sent} == {grpc.StatusCode.UNIMPLEMENTED}
    assert growth.peak < 50 * MB


def test_a_flood_of_tls_handshakes_adds_under_100_mb(servers, shared_redis, tmp_path):
    certificate, key = write_certificate(tmp_path)
    replica = servers.replica(shared_redis, wait=False, TLS_CERT=certificate, TLS_KEY=key)
    wait_until(lambda: "httpPort" in replica.logs())
    trust, hello = ssl.create_default_context(cafile=certificate), ssl.MemoryBIO()
    with suppress(ssl.SSLWantReadError):
        trust.wrap_bio(ssl.MemoryBIO(), hello, server_hostname="127.0.0.1").do_handshake()
    with Growth(replica) as growth, flood(replica.http_port, 1_000, hello.read()):
        with trust.wrap_socket(raw.connect(replica), server_hostname="127.0.0.1") as honest:
            honest.sendall(raw.head("GET /healthz"))
            assert raw.read_reply(honest)[0] == 200
        assert growth.peak < 100 * MB


def test_the_oldest_strangers_are_dropped_and_counted(servers, shared_redis):
    replica = start(servers, shared_redis, STRANGER_MEMORY=1)
    with ExitStack() as stack:
        first, *_, last = [stack.enter_context(raw.connect(replica)) for _ in range(200)]
        assert raw.read_to_end(first) == b""
        last.sendall(raw.head("GET /healthz"))
        assert raw.read_reply(last)[0] == 200
    watches = [replica.channel.unary_stream(WATCH)(b"", timeout=PATIENCE) for _ in range(20)]
    with pytest.raises(grpc.RpcError, match="without a credential"):
        list(watches[0])
    assert metric(replica.metrics_port, "cardtable_strangers_turned_away_total") > 50


def wait_for_streams(server, count):
    def open_streams():
        return metric(server.metrics_port, "cardtable_streams")

    wait_until(lambda: open_streams() == count, timeout=4 * PATIENCE, interval=0.3)


def test_thousands_of_websockets_can_all_connect_before_any_starts(server):
    start = encoded(start={"tableId": new_table(server.caller()).id, "credential": api_key()})
    wait_for_streams(server, 0)
    with flood(server.http_port, BURST, WEBSOCKET_UPGRADE) as sockets:
        for sock in sockets:
            sock.settimeout(PATIENCE)
            assert sock.recv(4096).startswith(b"HTTP/1.1 101")
        for sock in sockets:
            sock.sendall(bytes([0x82, 0x80 | len(start), 0, 0, 0, 0]) + start)
        wait_for_streams(server, BURST)


def test_thousands_of_event_streams_can_open_at_once(server):
    request = raw.head(f"GET /v1/tables/{new_table(server.caller()).id}/watch", raw.AUTHORIZATION)
    wait_for_streams(server, 0)
    with flood(server.http_port, BURST, request):
        wait_for_streams(server, BURST)


def test_thousands_of_grpc_sessions_can_open_at_once_with_their_credentials_in_start(server):
    start = encoded(start={"tableId": new_table(server.caller()).id, "credential": api_key()})
    wait_for_streams(server, 0)
    with floods.grpc_flood(server, f"/{SERVICE}/Session", BURST, start):
        wait_for_streams(server, BURST)
