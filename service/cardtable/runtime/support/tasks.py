"""Work that no caller waits for."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from cardtable.runtime.support.error_reporting import report_error


class Tasks:
    """Holds on to background tasks, logs their faults, and can end them all."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._running: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = self._loop.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def every(self, seconds: float, job: Callable[[], Awaitable[object] | None]) -> None:
        """Do the job now and again after each pause, whatever becomes of it."""

        async def repeat() -> None:
            while True:
                try:
                    if waiting := job():
                        await waiting
                except Exception as error:
                    report_error(error)
                await asyncio.sleep(seconds)

        self.start(repeat())

    async def cancel(self) -> None:
        while self._running:
            for task in self._running:
                task.cancel()
            # A cancellation that meets a failure inside `gather` is lost, so it is repeated.
            await asyncio.wait(self._running, timeout=1)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            report_error(error)
