"""Runs a program for as long as this process's standard input stays open.

The pipe closes however the parent dies, even by SIGKILL, so no Redis is ever left behind.

    python keeper.py LOCK_FILE SCRATCH_FOLDER PROGRAM [ARGUMENT ...]
"""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO

IN_USE = 75
LOCK_PATIENCE = 2


def lock(file: IO[str]) -> bool:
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


def main(lock_file: str, scratch: str, *command: str) -> int:
    with Path(lock_file).open("w") as file:
        if not lock(file):
            return IN_USE
        # The program shares the lock, so its files stay its own even if this process is killed.
        program = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[file.fileno()])

        def stop_with_parent() -> None:
            os.read(sys.stdin.fileno(), 1)
            program.terminate()

        signal.signal(signal.SIGTERM, lambda *_: program.terminate())
        threading.Thread(target=stop_with_parent, daemon=True).start()
        status = program.wait()
    shutil.rmtree(scratch, ignore_errors=True)
    return 1 if status else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
