"""Child processes that can be harmed and restarted, and never outlive the tests."""

import atexit
import contextlib
import os
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.waiting import PATIENCE, wait_until


class Host(NamedTuple):
    """Where a server runs. `enter` goes before a command to run it there."""

    address: str
    enter: tuple[str, ...] = ()


LOOPBACK = Host("127.0.0.1")


def require_program(name):
    """Return the path of a system program, or skip the test."""
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin:/usr/local/sbin")
    if path is None:
        pytest.skip(f"needs the program {name}, which is not on PATH")
    return path


def require_chromium():
    """The build without a window, where there is one: it needs a third less CPU."""
    return shutil.which("chromium-headless-shell") or require_program("chromium")


@cache
def _reaper():
    reaper = subprocess.Popen(
        [sys.executable, "-I", "-S", Path(__file__).with_name("reaper.py")],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    )
    atexit.register(reaper.communicate)
    return reaper.stdin


class Process:
    """A program in a process group of its own, with its output in a file."""

    def __init__(self, command, log_path, *, env=None, cwd=None):
        self.command = [str(word) for word in command]
        self.log_path = log_path
        self.env = env
        self.cwd = cwd
        self.popen = None
        self._running = False

    @property
    def pid(self):
        return self.popen.pid

    def logs(self):
        """Everything that it has written, over all its starts."""
        return self.log_path.read_text(errors="replace")

    def is_ready(self):
        return True

    def launch(self):
        assert not self._running, "it is already running"
        reaper = _reaper()
        with self.log_path.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command,
                env=self.env,
                cwd=self.cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self._running = True
        reaper.write(b"+%d\n" % self.pid)
        return self

    def wait_ready(self):
        def ready():
            assert self.popen.poll() is None, f"{self.command} exited:\n{self.logs()}"
            return self.is_ready()

        wait_until(ready, f"{self.command} to be ready", timeout=2 * PATIENCE)
        return self

    def start(self):
        """Start it, or start it again on the same ports, and wait until it is ready."""
        return self.launch().wait_ready()

    def signal(self, number):
        self.popen.send_signal(number)

    def pause(self):
        self.signal(signal.SIGSTOP)

    def resume(self):
        self.signal(signal.SIGCONT)

    def wait(self, timeout=PATIENCE):
        """Wait for it to exit, and return its exit status."""
        try:
            return self.popen.wait(timeout)
        finally:
            self.kill()

    def stop(self):
        """Ask it to stop, and return its exit status."""
        self.signal(signal.SIGTERM)
        self.resume()
        return self.wait()

    def kill(self):
        """End it and its children at once, with no chance to tidy up."""
        if not self._running:
            return
        self._running = False
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self.popen.wait()
        _reaper().write(b"-%d\n" % self.pid)

    def close(self):
        self.kill()
