"""One leg of the long run, in a process of its own so that its memory is given back."""

import gc
import resource
import shutil
import sys
import time
from functools import partial
from pathlib import Path

from tests.chaos.long.legs import LEGS
from tests.chaos.long.results import Result, save
from tests.chaos.running import run_plan
from tests.support.servers import Servers


def _main(name, attempt):
    """`attempt` is an empty folder. The servers' files stay there if anything was found."""
    files, began = attempt / "servers", time.time()
    files.mkdir()
    with Servers(files) as servers:
        outcome = run_plan(servers, LEGS[name], partial(print, flush=True))
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cpu_seconds = sum(each.ru_utime + each.ru_stime for each in used)
    save(attempt, Result(outcome, began, time.time(), cpu_seconds))
    if not outcome.findings:
        shutil.rmtree(files)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # The journal is millions of objects, none of them garbage.
    _main(sys.argv[1], Path(sys.argv[2]))
