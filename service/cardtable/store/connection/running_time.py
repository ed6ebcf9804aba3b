"""Time limits that count only the time in which the event loop could have heard from Redis.

A limit is counted in short steps, and a stall of the loop, however long, uses up only one.
"""

import asyncio
from typing import Any

STEP = 0.1


class RunningTimeout:
    """Used as `asyncio.timeout` is."""

    __slots__ = ("_loop", "_next_step", "_steps_left", "_timeout")

    def __init__(self, seconds: float) -> None:
        self._steps_left = round(seconds / STEP)
        self._timeout = asyncio.timeout(None)
        self._loop = asyncio.get_running_loop()

    async def __aenter__(self) -> None:
        await self._timeout.__aenter__()
        self._next_step = self._loop.call_later(STEP, self._step)

    async def __aexit__(self, *raised: Any) -> None:
        self._next_step.cancel()
        await self._timeout.__aexit__(*raised)

    def _step(self) -> None:
        self._steps_left -= 1
        if self._steps_left > 0:
            self._next_step = self._loop.call_later(STEP, self._step)
        else:
            self._timeout.reschedule(self._loop.time())


async def running_sleep(seconds: float) -> None:
    for _ in range(round(seconds / STEP)):
        await asyncio.sleep(STEP)
