"""Time limits that one sweep keeps, which costs less than a timer for each wait."""

import asyncio
import time
from collections.abc import Awaitable
from typing import Any, TypeVar

T = TypeVar("T")


class Patience:
    def __init__(self) -> None:
        self._deadlines: dict[asyncio.Task[Any], float] = {}

    async def within(self, seconds: float, task: asyncio.Task[Any], work: Awaitable[T]) -> T:
        """`task` is the current one. Raises TimeoutError up to two sweeps after the time."""
        deadlines = self._deadlines
        deadlines[task] = time.monotonic() + seconds
        try:
            return await work
        except asyncio.CancelledError:
            if task not in deadlines and not task.uncancel():
                raise TimeoutError from None
            raise
        finally:
            deadlines.pop(task, None)

    async def sweep(self, pause: float) -> None:
        while True:
            # Judged as of before the pause, in case this process was the slow one.
            before = time.monotonic()
            await asyncio.sleep(pause)
            for task in [task for task, due in self._deadlines.items() if due < before]:
                del self._deadlines[task]
                task.cancel()
