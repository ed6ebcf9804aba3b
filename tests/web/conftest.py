import sys

import pytest

from tests.support.ports import free_port
from tests.support.replica import TENANT, Endpoint, environment
from tests.support.waiting import PATIENCE, wait_until
from tests.web.browser import Browser
from tests.web.guests import Guest
from tests.web.screen import Screen


@pytest.fixture(scope="session")
def server(session_servers, shared_redis):
    """A replica that serves the page and lets guests in."""
    return session_servers.replica(shared_redis, PAGE="true", GUEST_TENANT=TENANT)


@pytest.fixture(scope="session")
def dev(session_servers, shared_redis, tmp_path_factory):
    """`cardtable dev`, with every origin allowed to call its API."""
    endpoint = session_servers.add(Endpoint(free_port(), free_port()))
    settings = environment(
        REDIS_URL=shared_redis.url,
        DATA_DIR=tmp_path_factory.mktemp("dev"),
        HTTP_PORT=endpoint.http_port,
        GRPC_PORT=endpoint.grpc_port,
        ALLOWED_ORIGINS="*",
    )
    session_servers.process([sys.executable, "-m", "cardtable", "dev"], env=settings)
    wait_until(endpoint.is_ready, "cardtable dev", timeout=2 * PATIENCE)
    return endpoint


@pytest.fixture
def portal(server):
    return server.caller()


@pytest.fixture(scope="session")
def browser(session_servers):
    return session_servers.add(Browser())


@pytest.fixture
def new_screen(browser):
    """Opens a browser with storage of its own. Any error in its console fails the test."""
    pages = []

    def open_one(**options):
        pages.append(browser.open(**{"reducedMotion": "reduce"} | options))
        return Screen(pages[-1])

    yield open_one
    errors = [error for page in pages for error in page.takeErrors()]
    for page in pages:
        page.close()
    assert errors == []


@pytest.fixture
def screen(new_screen):
    return new_screen()


@pytest.fixture
def guest(server, screen):
    return Guest(server, screen)
