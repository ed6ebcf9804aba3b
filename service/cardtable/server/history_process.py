"""The low-priority process in which a worker packs and archives tables.

In a thread, that work would keep the interpreter's lock from moves for milliseconds at a time.
"""

import asyncio
import contextlib
import logging
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TYPE_CHECKING

from cardtable.runtime.history.steps import Report, Result, Steps
from cardtable.server.logs import set_up_logs
from cardtable.store.connection.client import Client
from cardtable.store.connection.pipeline import CommitWait
from cardtable.store.connection.urls import RedisUrl

if TYPE_CHECKING:
    from cardtable.archive.urls import ArchiveUrl

log = logging.getLogger(__name__)

NICENESS = 10
"""On a core that is full it still gets a tenth, which is more than that core's play can need."""
PATIENCE = 30.0


class HistoryProcess:
    """It starts with the first table that is due, so a replica that has none pays nothing."""

    def __init__(self, redis: RedisUrl, wait: CommitWait, archive: "ArchiveUrl | None") -> None:
        self._settings = (redis, wait, archive)
        self._executor: ProcessPoolExecutor | None = None
        self._pid: int | None = None
        self._turn = asyncio.Lock()

    async def pack(self, table_id: str, now: int) -> Report:
        return await self._run("pack", table_id, now)

    async def move(self, table_id: str) -> Report:
        return await self._run("move", table_id)

    async def close(self) -> None:
        if executor := self._executor:
            for process in multiprocessing.active_children():
                if process.pid == self._pid:
                    process.kill()  # It may be waiting for a database that hangs.
            self._executor = self._pid = None
            executor.shutdown(wait=False, cancel_futures=True)

    async def _run(self, step: str, *arguments: object) -> Report:
        loop = asyncio.get_running_loop()
        async with self._turn:
            try:
                async with asyncio.timeout(PATIENCE):
                    if self._executor is None:
                        spawn = multiprocessing.get_context("spawn")
                        self._executor = ProcessPoolExecutor(1, spawn, _prepare, self._settings)
                        self._pid = await loop.run_in_executor(self._executor, os.getpid)
                    return await loop.run_in_executor(self._executor, _do, step, *arguments)
            except (BrokenExecutor, TimeoutError):
                log.warning("The process that packs tables died or hung, and will be started again")
                await self.close()
                return Report(Result.INTERRUPTED)


_runner: asyncio.Runner
_steps: Steps


def _prepare(redis: RedisUrl, wait: CommitWait, archive: "ArchiveUrl | None") -> None:
    global _runner, _steps

    async def connect() -> Steps:
        return Steps(Client(redis, wait), archive)

    # Ctrl-C reaches the whole process group, and the worker ends this process itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    set_up_logs("error")  # The worker meets the same trouble with Redis, and warns of it.
    _runner = asyncio.Runner()
    _steps = _runner.run(connect())
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.nice(NICENESS)


def _do(step: str, *arguments: object) -> Report:
    try:
        report: Report = _runner.run(getattr(_steps, step)(*arguments))
    except Exception as error:
        # An exception reaches the worker without its stack, but with its notes.
        for frame in traceback.extract_tb(error.__traceback__):
            error.add_note(f"{frame.filename}:{frame.lineno} in {frame.name}")
        raise
    return report


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
