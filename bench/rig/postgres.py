"""A PostgreSQL with its default settings, in a folder of its own."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import psycopg

from bench.rig.servers import HOST, START_LIMIT, free_port

NOBODY = 65534


@dataclass
class Postgres:
    process: psutil.Process
    port: int

    def url(self, database: str) -> str:
        return f"postgresql://bench@{HOST}:{self.port}/{database}"

    def connect(self, database: str) -> psycopg.Connection[Any]:
        return psycopg.connect(self.url(database), autocommit=True)

    def new_database(self, name: str) -> str:
        with self.connect("postgres") as connection:
            connection.execute(f"CREATE DATABASE {name}".encode())
        return self.url(name)

    def cpu_seconds(self) -> float:
        """A process that has ended is counted in its parent."""
        total = 0.0
        for process in (self.process, *self.process.children()):
            with contextlib.suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total


@contextlib.contextmanager
def postgres(*options: str) -> Iterator[Postgres]:
    programs, port = _programs(), free_port()
    with tempfile.TemporaryDirectory() as folder:
        how: dict[str, Any] = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.getuid() == 0:  # PostgreSQL refuses to run as root.
            os.chown(folder, NOBODY, NOBODY)
            how |= {"user": NOBODY, "group": NOBODY}
        made = ["--no-sync", "--auth=trust", "--username=bench", "--no-locale", "-EUTF8", "data"]
        subprocess.run([str(programs / "initdb"), *made], check=True, **how)
        flags = ["-D", "data", "-h", HOST, "-p", str(port), "-k", "", "--log_min_messages=panic"]
        with subprocess.Popen([str(programs / "postgres"), *flags, *options], **how) as process:
            try:
                server = Postgres(psutil.Process(process.pid), port)
                give_up = time.monotonic() + START_LIMIT
                while not _answers(server):
                    if process.poll() is not None or time.monotonic() > give_up:
                        raise RuntimeError("PostgreSQL did not start")
                    time.sleep(0.1)
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)


def _programs() -> Path:
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    if found := shutil.which("initdb", path=os.pathsep.join([*debian, os.environ["PATH"]])):
        return Path(found).parent
    raise RuntimeError("This needs PostgreSQL: apt or brew install postgresql")


def _answers(server: Postgres) -> bool:
    with contextlib.suppress(psycopg.OperationalError), server.connect("postgres"):
        return True
    return False
