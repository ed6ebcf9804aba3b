"""Both clients against a replica that has a private authority's certificate."""

import socket

import grpc
import pytest

from cardtable_client import Portal
from tests.clients.kit import create, examples, fails, run
from tests.support.processes import require_program
from tests.support.replica import api_key
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "cert.pem"
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cardtable"
    options += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    run(require_program("openssl"), *options.split(), cwd=path.parent)
    return path


@pytest.fixture(scope="module")
def secure(module_servers, shared_redis, certificate):
    key = certificate.with_name("key.pem")
    replica = module_servers.replica(shared_redis, wait=False, TLS_CERT=certificate, TLS_KEY=key)

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", replica.http_port)) == 0

    wait_until(listening)
    return replica


def test_python(secure, certificate):
    server = f"https://{secure.grpc_address}"
    tls = grpc.ssl_channel_credentials(certificate.read_bytes())
    with Portal(server, api_key(), tls=tls) as portal:
        table = create(portal)
        assert next(portal.follow(table)).table.id == table.id
    with Portal(server, api_key(), timeout=0.5) as untrusting, fails("UNREACHABLE"):
        untrusting.get_table(table)
    with fails("INVALID_REQUEST"):
        Portal(f"http://{secure.grpc_address}", api_key(), tls=tls)


def test_typescript(secure, certificate, node_project):
    def node(script, **env):
        settings = {"SERVER": f"https://127.0.0.1:{secure.http_port}", "API_KEY": api_key()}
        return run(
            "node", "--input-type=module", "-e", script, cwd=node_project, env=env, **settings
        )

    match = examples("clients/typescript/README.md", "js")[0]
    assert "Final scores:" in node(match, NODE_EXTRA_CA_CERTS=str(certificate))
    untrusting = """
        import { Portal } from "@cardtable/client";
        const { CARDTABLE_SERVER: server, CARDTABLE_API_KEY: apiKey } = process.env;
        const portal = new Portal({ server, apiKey, timeoutMs: 500 });
        for (const attempt of [portal.getTable("any"), portal.follow("any").done]) {
            await attempt.catch((error) => console.log(error.reason));
        }"""
    assert node(untrusting).split() == ["UNREACHABLE", "UNREACHABLE"]
