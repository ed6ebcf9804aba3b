"""Runs a program for as long as this process's standard input stays open.

The pipe closes however the parent dies, even by SIGKILL, so nothing is ever left behind.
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
LOCK_PATIENCE = 2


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

    give_up = time.monotonic() + LOCK_PATIENCE
    while time.monotonic() < give_up:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.05)
        else:
            return True
    return False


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
        program = subprocess.Popen(given.command, stdin=subprocess.DEVNULL, pass_fds=shared)

        def stop_with_parent() -> None:
            os.read(sys.stdin.fileno(), 1)
            program.terminate()

        signal.signal(signal.SIGTERM, lambda *_: program.terminate())
        threading.Thread(target=stop_with_parent, daemon=True).start()
        if given.pid:
            given.pid.write_text(str(program.pid))
            stack.callback(given.pid.unlink, missing_ok=True)
        status = program.wait()
    if given.scratch:
        shutil.rmtree(given.scratch, ignore_errors=True)
    return 1 if status else 0


if __name__ == "__main__":
    sys.exit(main())
