"""`cardtable dev`."""

import json
import re
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.caller import Caller
from tests.support.probes import alive, family_of, only_line
from tests.support.processes import require_program
from tests.support.replica import Endpoint, environment
from tests.support.tables import new_table
from tests.support.topologies import embedded_server
from tests.support.waiting import PATIENCE, wait_until


@pytest.fixture
def launch(servers, tmp_path):
    def launch(*flags, **env):
        command = [sys.executable, "-m", "cardtable", "dev", *flags]
        any_ports = environment(HTTP_PORT=0, GRPC_PORT=0)
        return servers.process(command, env=any_ports | env, cwd=tmp_path)

    return launch


@pytest.fixture
def portal_of(servers):
    """A caller made from nothing but what a dev has printed."""

    def portal_of(dev):
        wait_until(lambda: "curl" in dev.logs() or dev.popen.poll() is not None)
        patterns = r"REST +http://127.0.0.1:(\d+)", r"gRPC +127.0.0.1:(\d+)", r"API key +(\S+)"
        http, grpc, key = [re.search(pattern, dev.logs())[1] for pattern in patterns]
        return Caller(servers.add(Endpoint(int(http), int(grpc))), "grpc", key)

    return portal_of


def redis_of(dev):
    (server,) = [process for process in family_of(dev) if process.name().endswith("-server")]
    return server


def end(dev, number):
    """Signal only the process that the user started, and see all that it started end."""
    family = family_of(dev)
    dev.signal(number)
    status = dev.popen.wait(PATIENCE)
    wait_until(lambda: not alive(family))
    return status


def test_tables_and_credentials_outlive_any_ending_and_no_process_does(launch, portal_of, tmp_path):
    on_path = Path(require_program("redis-server")).resolve()
    require_program("curl")
    folder, scratch = tmp_path / 'Rıfkı\'s "new" tables', tmp_path / ("100% long #" * 10)
    scratch.mkdir()

    dev = launch("--data-dir", folder, PATH="", TMPDIR=str(scratch))
    portal = portal_of(dev)
    assert Path(redis_of(dev).exe()) == Path(embedded_server()).resolve()
    assert redis_of(dev).net_connections("inet") == []
    pasted = re.search(r"^ +(curl .*)$", dev.logs(), re.MULTILINE)[1]
    reply = subprocess.check_output(pasted, shell=True, env=environment() | {"no_proxy": "*"})
    made = json.loads(reply)["table"]
    token = portal.with_token("me").credential
    table = new_table(portal)
    table.deal()
    hand = table.view(0)["you"]["hand"]
    assert end(dev, signal.SIGKILL) == -signal.SIGKILL

    # The Redis on PATH takes over the embedded one's files.
    dev = launch("--data-dir", folder)
    again = portal_of(dev)
    assert Path(redis_of(dev).exe()) == on_path
    assert again.credential == portal.credential
    assert again.using(token).call("GetTable", tableId=made["id"])["table"]["you"]["seat"] == 0
    assert table.at(again.server).view(0)["you"]["hand"] == hand
    assert end(dev, signal.SIGINT) == 0
    assert "Traceback" not in dev.logs()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert stat.S_IMODE((folder / "api-key").stat().st_mode) == 0o600
    assert list(scratch.iterdir()) == []


def test_two_run_at_once_but_not_on_one_folder_or_port(launch, portal_of, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("a%41")
    first, second = launch(TMPDIR=str(scratch)), launch("--data-dir", "other")
    one, other = portal_of(first), portal_of(second)
    port = one.server.http_port
    same_folder, same_port = launch(), launch("--data-dir", "third", "--http-port", port)
    table = new_table(one)
    assert other.attempt("GetTable", tableId=table.id) == "TABLE_NOT_FOUND"
    assert "Another cardtable dev is using .cardtable" in only_line(same_folder)
    assert f"{port}: Address already in use" in only_line(same_port)
    assert table.view()
    assert (end(first, signal.SIGTERM), end(second, signal.SIGHUP)) == (0, -signal.SIGHUP)
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [(["--host", "192.0.2.1"], "loopback"), (["--data-dir", "file/tables"], "cannot write to")],
)
def test_a_wrong_setting_is_one_line(launch, tmp_path, flags, complaint):
    (tmp_path / "file").touch()
    assert complaint in only_line(launch(*flags))


def test_its_redis_is_started_again_when_it_dies(launch, portal_of):
    dev = launch()
    table = new_table(portal_of(dev))
    version = table.deal()["table"]["version"]
    for _ in range(2):
        server = redis_of(dev)
        server.kill()
        wait_until(lambda server=server: not server.is_running())
        wait_until(lambda: table.attempt(None, "GetTable") != "STORE_UNAVAILABLE")
        assert table.view()["version"] == version
    assert end(dev, signal.SIGTERM) == 0
