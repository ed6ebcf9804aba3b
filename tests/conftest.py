"""Fixtures for every test. `tests/support/__init__.py` shows their use."""

import os
import signal

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support", "tests.operations.dumps")

from tests.support.caller import PROTOCOLS  # noqa: E402
from tests.support.in_memory import Memory  # noqa: E402
from tests.support.replica import SPARE_TENANTS  # noqa: E402
from tests.support.servers import Servers  # noqa: E402

pytest_plugins = ["tests.support.tiers"]

settings.register_profile(
    "cardtable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("cardtable")

# nohup and background jobs ignore these. A server would inherit that, but inherits no handler.
for number in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(number) is signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


def _servers(tmp_path_factory):
    with Servers(tmp_path_factory.mktemp("servers")) as started:
        yield started


servers = pytest.fixture(_servers, name="servers")
module_servers = pytest.fixture(_servers, name="module_servers", scope="module")
session_servers = pytest.fixture(_servers, name="session_servers", scope="session")


@pytest.fixture(scope="session")
def shared_redis(session_servers):
    return session_servers.redis()


@pytest.fixture(scope="session")
def replicas(session_servers, shared_redis):
    """Two replicas on the shared Redis. Other tests use them too, so do them no harm."""
    return session_servers.replicas(shared_redis)


@pytest.fixture
async def memory():
    """Replicas and a Redis inside this process: see `tests/support/in_memory.py`."""
    started = Memory()
    yield started
    await started.close()


@pytest.fixture(params=PROTOCOLS)
def protocol(request):
    return request.param


@pytest.fixture
def portal(replicas, protocol):
    return replicas[0].caller(protocol)


@pytest.fixture(scope="session")
def new_tenant():
    """A function that names a tenant which no test has used, for `replica.caller`."""
    return iter(SPARE_TENANTS).__next__


def _forbid_skip(report):
    forbidden = os.environ.get("CARDTABLE_TESTS_NO_SKIP") == "1"
    if forbidden and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CARDTABLE_TESTS_NO_SKIP=1 allows no skip. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and report.when == "call":
        for value in getattr(item, "funcargs", {}).values():
            if isinstance(value, Servers):
                report.sections += [(name, text[-4000:]) for name, text in value.logs() if text]
    return _forbid_skip(report)
