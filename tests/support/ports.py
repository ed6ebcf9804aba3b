"""Ports that no other test, in this process or another, will be given."""

import fcntl
import os
import random
import socket
import tempfile
from functools import cache
from pathlib import Path

# Below the range of outgoing connections, so none takes a port while its server restarts.
# A Redis Cluster node also listens 10,000 higher, which is still below it.
_PORTS = list(range(12_000, 22_000))
random.SystemRandom().shuffle(_PORTS)


@cache
def _lock_file():
    path = Path(tempfile.gettempdir()) / f"cardtable-test-ports-{os.getuid()}"
    return os.open(path, os.O_CREAT | os.O_RDWR, 0o600)


def free_port():
    """Return a free loopback port, which stays this process's until it exits."""
    while True:
        port = _PORTS.pop()
        try:
            fcntl.lockf(_lock_file(), fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            continue
        return port
