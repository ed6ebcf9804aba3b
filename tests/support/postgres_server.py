"""A real PostgreSQL, in a folder of its own."""

import contextlib
import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import psycopg
import pytest

from tests.support.ports import free_port
from tests.support.processes import Process
from tests.support.waiting import PATIENCE, wait_until

NOBODY = 65534
# PostgreSQL refuses to run as root. This becomes the program, so that signals reach it.
AS_NOBODY = (
    f"import os, sys; os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY}); "
    "os.execv(sys.argv[1], sys.argv[1:])"
)


def postgres_program(name):
    """Debian keeps the server's programs off PATH."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if path is None:
        pytest.skip(f"needs PostgreSQL's {name}, which is not on PATH")
    return path


class PostgresServer(Process):
    """Keeps what it has committed across `kill` and `start`. Add it to `servers`, and start it."""

    def __init__(self, *options):
        initdb, postgres = postgres_program("initdb"), postgres_program("postgres")
        # Not under pytest's own folder, which no other user may enter.
        self.directory = Path(tempfile.mkdtemp(prefix="cardtable-postgres-"))
        self.port = free_port()
        self._numbers = itertools.count(1)
        prefix = []
        if os.getuid() == 0:
            os.chown(self.directory, NOBODY, NOBODY)
            prefix = [sys.executable, "-I", "-S", "-c", AS_NOBODY]
        data = self.directory / "data"
        flags = ["--no-sync", "--auth=trust", "--username=cardtable", "--no-locale", "-EUTF8"]
        subprocess.run(
            [*prefix, initdb, *flags, data], cwd=self.directory, check=True, capture_output=True
        )
        settings = [
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            "dynamic_shared_memory_type=mmap",
            # Only the process is ever killed, never the machine, so fsync would add nothing.
            "fsync=off",
            *options,
        ]
        command = [*prefix, postgres, "-D", data, "-p", self.port, *(f"--{s}" for s in settings)]
        super().__init__(command, self.directory / "postgres.log", cwd=self.directory)

    def url(self, database="postgres"):
        return f"postgresql://cardtable@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URL of an empty database."""
        name = f"archive{next(self._numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def is_ready(self):
        with contextlib.suppress(psycopg.OperationalError):
            psycopg.connect(self.url(), connect_timeout=int(PATIENCE)).close()
            return True
        return False

    def signal(self, number):
        self._signal_family(number)

    def kill(self):
        if not self._running:
            return
        family = self._signal_family(signal.SIGKILL)
        super().kill()
        # A new server does not start while one of the old one's processes holds its memory.
        wait_until(lambda: not any(map(_is_running, family)))

    def close(self):
        if self._running:
            # Unlike SIGKILL, this frees its shared memory.
            self._signal_family(signal.SIGCONT)
            self.popen.send_signal(signal.SIGQUIT)
            self.wait()
        shutil.rmtree(self.directory, ignore_errors=True)

    def _signal_family(self, number):
        """Each connection has a process, in a process group of its own."""
        if self.popen.poll() is not None:
            return []
        self.popen.send_signal(signal.SIGSTOP)  # So that it starts no more meanwhile.
        family = psutil.Process(self.pid).children()
        for process in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        self.popen.send_signal(number)
        return family


def _is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
