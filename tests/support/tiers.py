"""`--fast` keeps the tests that start no server: the rules, the tables, the wire, the use cases."""

import pytest

from tests.support.processes import Process

_SERVER_FIXTURES = {"servers", "module_servers", "session_servers"}


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="leave out slow tests and all servers")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: needs no server, but is too slow for --fast")


def pytest_collection_modifyitems(config, items):
    if config.option.fast:
        config.hook.pytest_deselected(items=[item for item in items if not _is_fast(item)])
        items[:] = filter(_is_fast, items)


def _is_fast(item):
    return _SERVER_FIXTURES.isdisjoint(item.fixturenames) and not item.get_closest_marker("slow")


@pytest.fixture(autouse=True, scope="session")
def _no_process_in_the_fast_tier(request):
    def refuse(process):
        pytest.fail(f"A fast test started {process.command[0]}: mark it slow")

    with pytest.MonkeyPatch.context() as patch:
        if request.config.option.fast:
            patch.setattr(Process, "launch", refuse)
        yield
