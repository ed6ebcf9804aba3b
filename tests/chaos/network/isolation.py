"""Running a function in a process with a network namespace of its own.

The process also has its own user namespace. So it needs no privilege, and even under root it has
none over the machine's own interfaces, routes and firewall.
"""

import pickle
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from tests.chaos.network.hosts import Network
from tests.support.processes import require_program

ROOT = Path(__file__).parents[3]
LONGEST_RUN = 1_200


def require_namespaces():
    """Return the words that run a command in new namespaces, or skip the test."""
    enter = [require_program("unshare"), "--user", "--map-root-user", "--net"]
    for probe in (
        [require_program("ip"), "link", "add", "one", "type", "veth", "peer", "name", "two"],
        [require_program("ip"), "link", "add", "hub", "type", "bridge"],
        [require_program("nft"), "add", "table", "inet", "probe"],
    ):
        tried = subprocess.run([*enter, *probe], capture_output=True, text=True, check=False)
        if tried.returncode:
            pytest.skip(f"needs network namespaces, which failed with: {tried.stderr.strip()}")
    return enter


def in_own_network(servers, function, say):
    """Return `function(network, say=…)`. Both the function and its result must pickle."""
    exchange = servers._new_directory("network") / "exchange.pickle"
    exchange.write_bytes(pickle.dumps(function))
    command = [*require_namespaces(), sys.executable, "-m", __name__, exchange]
    child, give_up = servers.process(command, cwd=ROOT), time.monotonic() + LONGEST_RUN
    with child.log_path.open() as log:
        is_running = True
        while is_running and time.monotonic() < give_up:
            time.sleep(0.1)
            is_running = child.popen.poll() is None
            for line in log:
                say(line.rstrip("\n"))
    assert child.wait() == 0, "the run in its own network failed, as it says above"
    return pickle.loads(exchange.read_bytes())


def _main(exchange):
    with Network(exchange.parent) as network:
        result = pickle.loads(exchange.read_bytes())(network, say=partial(print, flush=True))
    exchange.write_bytes(pickle.dumps(result))


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
