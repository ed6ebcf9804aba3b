"""`make cluster`."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

from tests.archive.databases import Archive
from tests.support.caller import Caller
from tests.support.ports import free_port
from tests.support.probes import alive, family_of, metric
from tests.support.processes import require_program
from tests.support.replica import Endpoint, environment
from tests.support.tables import new_table
from tests.support.waiting import PATIENCE, wait_until

SCRIPT = Path(__file__).parents[2] / "deploy" / "cluster.py"


def test_its_printed_lines_work_and_it_leaves_no_process(servers, tmp_path):
    require_program("haproxy")
    require_program("curl")
    port, env = free_port(), environment(ARCHIVE_AFTER="0s") | {"no_proxy": "*"}
    command = [sys.executable, SCRIPT, "--port", port, "--data-dir", "my tables"]
    cluster = servers.process(command, env=env, cwd=tmp_path)
    wait_until(lambda: "kill" in cluster.logs() or cluster.popen.poll(), timeout=4 * PATIENCE)
    curl, kill = re.findall(r"^  ((?:curl|kill) .*)$", cluster.logs(), re.MULTILINE)
    key = re.search(r"API key +(\S+)", cluster.logs())[1]
    portal = Caller(servers.add(Endpoint(port, port)), "grpc", key)

    made = json.loads(subprocess.check_output(curl, shell=True, env=env))["table"]
    assert portal.call("GetTable", tableId=made["id"])["table"]["status"] == "TABLE_STATUS_READY"
    table = new_table(portal, dealCount=1)
    table.play_until(lambda view: view["turnNumber"] == 10)
    metrics = re.findall(r"metrics on port (\d+)", cluster.logs())
    assert [metric(port, "cardtable_calls_total") > 0 for port in metrics] == [True] * 3

    family = family_of(cluster)
    subprocess.run(kill, shell=True, check=True)
    wait_until(lambda: len(alive(family)) == len(family) - 2)  # The replica and its child guard.
    assert table.play_out()["status"] == "TABLE_STATUS_FINISHED"
    archive = Archive(f"sqlite:///{tmp_path}/my tables/archive.sqlite")
    wait_until(lambda: archive.table_ids() == [table.id])
    assert table.view()["status"] == "TABLE_STATUS_FINISHED"

    second = servers.process(command, env=env, cwd=tmp_path)
    assert second.wait() == 1
    assert second.logs() == f"Error: Cannot use port {port}: Address already in use\n"
    cluster.signal(signal.SIGINT)
    assert cluster.popen.wait(PATIENCE) == 0
    assert alive(family) == []
