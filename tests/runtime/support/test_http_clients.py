"""The proxy and certificate variables either work, or are named in one line."""

import gc
import os

import click
import pytest

from cardtable.cli.remote import with_server
from cardtable.runtime.support.http_clients import HttpClients, WrongVariable
from cardtable.wire.gen.service_pb2 import ListTablesRequest
from tests.support.socks_proxy import SocksProxy
from tests.support.web_server import WebServer

WRONG_PROXIES = ["socks4://u:hunter2@127.0.0.1:1", "http://u:hunter2@127.0.0.1:x", "http://", "[::"]
WRONG_PROXIES += ["127.0.0.1:70000"]


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT"):
            monkeypatch.delenv(name)
    return monkeypatch.setenv


@pytest.fixture(scope="module")
def site(module_servers):
    return module_servers.add(WebServer())


@pytest.fixture
def socks(servers, site):
    return servers.add(SocksProxy(site.port))


async def get(url):
    async with HttpClients().client_for(url) as client:
        return (await client.get(url)).status_code


@pytest.mark.parametrize("name", ["ALL_PROXY", "all_proxy", "HTTP_PROXY"])
async def test_a_socks_proxy_is_used(environment, site, socks, name):
    environment(name, socks.url)
    environment("NO_PROXY", "[::1]")
    assert await get(site.url) == 200
    assert socks.asked == [("127.0.0.1", site.port)]


async def test_the_schemes_own_proxy_comes_first_and_may_lack_its_scheme(
    environment, site, servers
):
    proxy = servers.add(WebServer())
    environment("HTTP_PROXY", f"127.0.0.1:{proxy.port}")
    environment("ALL_PROXY", WRONG_PROXIES[0])
    environment("SSL_CERT_FILE", "absent.pem")
    assert await get(f"{site.url}/hook") == 200
    assert [request.path for request in proxy.requests] == [f"{site.url}/hook"]


@pytest.mark.parametrize(
    ("url", "no_proxy", "is_exempt"),
    [
        ("http://[::1]:81", "[::1]", True),
        ("http://[::1]:81", "localhost, ::1", True),
        ("http://[::1]:81", "[::1]:81", True),
        ("http://[::1]:81", "[::1]:82,[::2],fe80::/10", False),
        ("http://127.0.0.1:81", "127.0.0.1", True),
        ("http://127.0.0.1:81", "[::1],127.0.0.2,", False),
        ("http://a.portal.test", "other.test,*", True),
        ("http://a.portal.test", "PORTAL.test", True),
        ("http://a.portal.test", ".portal.test", True),
        ("http://a.portal.test", "*.portal.test", True),
        ("http://a.portal.test", "portal.test:80", True),
        ("http://a.portal.test", "http://a.portal.test", True),
        ("http://a.portal.test", "https://a.portal.test", False),
        ("http://a.portal.test", "tal.test,b.portal.test,.", False),
    ],
)
def test_no_proxy_is_read_as_people_write_it(environment, url, no_proxy, is_exempt):
    # Nothing is sent: a proxy that cannot be read is complained of only where it would be used.
    environment("ALL_PROXY", WRONG_PROXIES[0])
    environment("NO_PROXY", no_proxy)
    if is_exempt:
        HttpClients().client_for(url)
    else:
        with pytest.raises(WrongVariable):
            HttpClients().client_for(url)


@pytest.mark.parametrize("value", WRONG_PROXIES)
def test_a_wrong_proxy_is_named_without_its_password(environment, value):
    environment("HTTPS_PROXY", value)
    with pytest.raises(WrongVariable, match=r"^HTTPS_PROXY") as raised:
        HttpClients().client_for("https://127.0.0.1")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("file", "why"), [("absent", "No such file"), ("", "directory|no PEM"), ("junk", "no PEM")]
)
def test_a_wrong_file_of_certificates_is_named(environment, tmp_path, file, why):
    (tmp_path / "junk").write_text("junk")
    environment("SSL_CERT_FILE", str(tmp_path / file))
    with pytest.raises(WrongVariable, match=f"SSL_CERT_FILE.*({why})"):
        HttpClients().client_for("https://127.0.0.1")


def list_tables(server):
    return with_server(
        server, "key", lambda it: it.call_for_json("ListTables", ListTablesRequest())
    )


def test_a_command_uses_the_proxy_except_for_this_machine(environment, site, socks):
    site.routes["/v1/tables"] = lambda _: (200, {}, b'{"tables": []}')
    environment("ALL_PROXY", socks.url)
    environment("NO_PROXY", "[::1]")
    assert list_tables(site.url) == list_tables("http://cards.test:81") == {"tables": []}
    assert socks.asked == [("cards.test", 81)]


def test_a_command_names_a_wrong_variable(environment, site):
    environment("SSL_CERT_FILE", "absent.pem")
    with pytest.raises(click.ClickException, match="SSL_CERT_FILE"):
        list_tables(f"https://127.0.0.1:{site.port}")


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_command_reports_a_proxy_that_speaks_no_socks(environment, servers):
    proxy = servers.proxy(servers.add(WebServer()))
    proxy.cut()
    environment("ALL_PROXY", f"socks5://127.0.0.1:{proxy.port}")
    with pytest.raises(click.ClickException, match="No answer"):
        list_tables("http://cards.test:81")
    gc.collect()  # After a failed SOCKS handshake, httpcore leaves its socket to the collector.
