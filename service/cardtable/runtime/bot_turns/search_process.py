"""What runs in a process of the search pool."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from random import Random

from cardtable.bots.levels import Bot, choose, warm_up
from cardtable.bots.standing import Standing
from cardtable.games.game import Knowledge
from cardtable.games.moves import Move

MOST_CPU_SECONDS = 0.15
# Linux can let even a process of the lowest priority keep a core for milliseconds while the replica
# waits for it. The shortest sleep gives the core back, which `sched_yield` does not.
SECONDS_BETWEEN_NAPS = 0.0003


def prepare() -> None:
    # Ctrl-C reaches the whole process group, and the replica ends its pool itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    warm_up()
    with contextlib.suppress(OSError):
        if sys.platform != "win32":
            os.nice(19)
        if sys.platform == "linux":
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def search(knowledge: Knowledge, standing: Standing, give_up: float) -> Move | None:
    """`give_up` is a time of the machine's monotonic clock, after which nobody waits for this."""
    if time.monotonic() > give_up:
        raise TimeoutError
    spent = time.process_time() + MOST_CPU_SECONDS
    next_nap = 0.0

    def enough() -> bool:
        nonlocal next_nap
        if time.monotonic() > next_nap:
            time.sleep(1e-6)
            next_nap = time.monotonic() + SECONDS_BETWEEN_NAPS
        return time.process_time() > spent or time.monotonic() > give_up

    return choose(Bot.EXPERT, knowledge, Random(), enough=enough, standing=standing)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
