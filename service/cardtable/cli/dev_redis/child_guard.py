"""Runs a program for as long as this process's standard input stays open.

The pipe closes however the parent dies, even by SIGKILL, so nothing is ever left behind.
Once the parent has written a byte to the pipe, a program that ends is started again.
It is run as a script, and imports nothing of the project.
"""

import argparse
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

IN_USE = 75
LOCK_LIMIT = 2
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 10.0


def guarding(command: Sequence[str], **files: Path) -> list[str]:
    """The command that runs a program under a guard. Start it with a pipe as its standard input.

    `lock` is a file that only one guard can hold, `scratch` a folder to remove at the end, and
    `pid` a file for the program's process id.
    """
    flags = [f"--{name}={path}" for name, path in files.items()]
    return [sys.executable, "-I", __file__, *flags, "--", *command]


def _lock(file: IO[str]) -> bool:
    """Take the lock, leaving the Redis of a parent that was just killed a moment to stop."""
    import fcntl

    give_up = time.monotonic() + LOCK_LIMIT
    while time.monotonic() < give_up:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.05)
        else:
            return True
    return False


class Guard:
    def __init__(self, command: list[str], shared: list[int], pid_file: Path | None) -> None:
        self._command = command
        self._shared = shared
        self._pid_file = pid_file
        self._restarts = False
        self._stopping = threading.Event()
        self._program = self._start()

    def run(self) -> int:
        """Returns the program's last exit status."""
        signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=self._stop).start())
        threading.Thread(target=self._listen_to_parent, daemon=True).start()
        pause = FIRST_PAUSE
        while True:
            started = time.monotonic()
            status = self._program.wait()
            ran_well = time.monotonic() - started > LONGEST_PAUSE
            pause = FIRST_PAUSE if ran_well else min(2 * pause, LONGEST_PAUSE)
            if not self._restarts or self._stopping.wait(pause):
                return status
            name = Path(self._command[0]).name
            print(f"{name} ended with status {status}: starting it again", file=sys.stderr)
            self._program = self._start()
            if self._stopping.is_set():  # Too late for `_stop` to have seen the new one.
                self._program.terminate()

    def _start(self) -> subprocess.Popen[bytes]:
        program = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, pass_fds=self._shared)
        if self._pid_file:
            self._pid_file.write_text(str(program.pid))
        return program

    def _listen_to_parent(self) -> None:
        while os.read(sys.stdin.fileno(), 1):
            self._restarts = True
        self._stop()

    def _stop(self) -> None:
        self._stopping.set()
        self._program.terminate()


def main() -> int:
    parser = argparse.ArgumentParser()
    for name in ("--lock", "--scratch", "--pid"):
        parser.add_argument(name, type=Path)
    parser.add_argument("command", nargs="+")
    given = parser.parse_args()
    with contextlib.ExitStack() as stack:
        locks = [stack.enter_context(given.lock.open("w"))] if given.lock else []
        if not all(map(_lock, locks)):
            return IN_USE
        # The program shares the lock, so its files stay its own even if this process is killed.
        shared = [file.fileno() for file in locks]
        if given.pid:
            stack.callback(given.pid.unlink, missing_ok=True)
        status = Guard(given.command, shared, given.pid).run()
    if given.scratch:
        shutil.rmtree(given.scratch, ignore_errors=True)
    return 1 if status else 0


if __name__ == "__main__":
    sys.exit(main())
