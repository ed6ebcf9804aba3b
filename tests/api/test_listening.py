"""Ports, addresses and TLS."""

import asyncio
import socket
import ssl
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import grpc
import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from websockets.sync.client import connect

from cardtable.api.grpc.server import GrpcServer
from cardtable.api.http.server import HttpServer
from cardtable.api.options import ApiOptions
from cardtable.wire.gen.session_pb2 import SessionResponse
from tests.api.sessions import encoded
from tests.support.replica import api_key
from tests.support.tables import new_table
from tests.support.waiting import PATIENCE, wait_until

ANY_PORT = ApiOptions("127.0.0.1", 0, 0)
both_servers = pytest.mark.parametrize("kind", [HttpServer, GrpcServer])


def write_certificate(directory, name="server"):
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name.from_rfc4514_string("CN=cardtable test")
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1)
        .not_valid_before(now - timedelta(hours=1))
        .not_valid_after(now + timedelta(hours=1))
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    paths = directory / f"{name}.crt", directory / f"{name}.key"
    paths[0].write_bytes(certificate.public_bytes(pem))
    paths[1].write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    return paths


# A server that is only started and stopped never calls its service, so these give it none.


@both_servers
async def test_a_port_is_shared_only_when_asked(kind, capfd, caplog):
    first = kind(None, replace(ANY_PORT, reuse_port=True))
    port = await first.start()
    same = replace(ANY_PORT, http_port=port, grpc_port=port)
    with pytest.raises(OSError, match=rf"^Cannot serve \w+ on 127.0.0.1:{port}: .* in use$"):
        await kind(None, same).start()
    second = kind(None, replace(same, reuse_port=True))
    assert await second.start() == port
    await asyncio.gather(first.stop(0), second.stop(0))
    assert (capfd.readouterr().err, caplog.text) == ("", "")
    with pytest.raises(ConnectionRefusedError):
        await asyncio.open_connection("127.0.0.1", port)


@both_servers
@pytest.mark.parametrize("host", ["localhost", "::1"])
async def test_a_host_may_be_a_name_or_ipv6(kind, host):
    try:
        socket.create_server((host, 0), family=socket.getaddrinfo(host, 0)[0][0]).close()
    except OSError:
        with pytest.raises(OSError, match=r"^Cannot serve \w+ on \[::1\]:0: "):
            await kind(None, replace(ANY_PORT, host=host)).start()
        return
    server = kind(None, replace(ANY_PORT, host=host))
    _, writer = await asyncio.open_connection(host, port := await server.start())
    assert writer.get_extra_info("peername")[1] == port
    writer.close()
    await server.stop(0)


@both_servers
async def test_a_wrong_option_is_one_line(kind, tmp_path, capfd):
    certificate, key = write_certificate(tmp_path)
    _, other_key = write_certificate(tmp_path, "other")
    for options, words in [
        ({"host": "a..b"}, "Cannot serve"),
        ({"http_port": 70_000, "grpc_port": 70_000}, "0 to 65535"),
        ({"tls_cert": tmp_path / "absent", "tls_key": key}, "No such file"),
        ({"tls_cert": certificate, "tls_key": other_key}, "belong together"),
        ({"tls_key": key}, "without a certificate"),
    ]:
        with pytest.raises(OSError, match=rf"\A.*{words}.*\Z"):
            await kind(None, replace(ANY_PORT, **options)).start()
    assert capfd.readouterr().err == ""


def test_tls_on_both_ports(servers, shared_redis, rest, tmp_path):
    certificate, key = write_certificate(tmp_path)
    replica = servers.replica(shared_redis, wait=False, TLS_CERT=certificate, TLS_KEY=key)
    trust = ssl.create_default_context(cafile=certificate)
    address, table = f"127.0.0.1:{replica.http_port}", new_table(rest)
    with httpx.Client(base_url=f"https://{address}", verify=trust, trust_env=False) as client:

        def ready():
            try:
                return client.get("/readyz").status_code == 200
            except httpx.TransportError:
                return False

        wait_until(ready, interval=0.1)
        with client.stream("GET", f"/v1/tables/{table.id}/watch", headers=rest.headers) as reply:
            assert next(reply.iter_lines()).startswith("id: ")

    with connect(f"wss://{address}/v1/session", ssl=trust, proxy=None) as websocket:
        websocket.send(encoded(start={"tableId": table.id, "credential": api_key()}))
        assert SessionResponse.FromString(websocket.recv(PATIENCE)).update.table.id == table.id

    credentials = grpc.ssl_channel_credentials(certificate.read_bytes())
    options = [("grpc.enable_http_proxy", 0)]
    with grpc.secure_channel(replica.grpc_address, credentials, options) as channel:
        reply = HealthStub(channel).Check(HealthCheckRequest(), PATIENCE, wait_for_ready=True)
        assert reply.status == HealthCheckResponse.SERVING

    assert not replica.is_ready()
    with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
        HealthStub(replica.channel).Check(HealthCheckRequest(), PATIENCE)
    assert replica.stop() == 0
    assert "Traceback" not in replica.logs()
