"""The strong bot's share of the event loop."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from cardtable.bots.levels import Bot, warm_up

T = TypeVar("T")

SLICE_SECONDS = 0.001


class Thinking:
    """However many bots are due at once, they get one short slice in each turn of the event loop.

    They do not share the pacer's slice, or a player who asked for long pages could delay them.
    """

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._loading: asyncio.Future[None] | None = None
        self._waiting: deque[tuple[Callable[[], Any], asyncio.Future[Any]]] = deque()

    def load(self) -> asyncio.Future[None]:
        """Begin to load NumPy and the weights, which a replica with no use for them never does."""
        if self._loading is None:
            self._loading = self._loop.run_in_executor(None, warm_up, Bot.STRONG)
        return self._loading

    async def loaded(self) -> None:
        await asyncio.shield(self.load())

    async def in_line(self, choice: Callable[[], T]) -> T:
        """Make the choice after those that are already waiting."""
        await self.loaded()
        if not self._waiting:
            self._loop.call_soon(self._take_a_slice)
        answer: asyncio.Future[T] = self._loop.create_future()
        self._waiting.append((choice, answer))
        return await answer

    def _take_a_slice(self) -> None:
        stop = time.perf_counter() + SLICE_SECONDS
        while self._waiting:
            choice, answer = self._waiting.popleft()
            if answer.cancelled():
                continue
            try:
                answer.set_result(choice())
            except Exception as error:
                answer.set_exception(error)
            if self._waiting and time.perf_counter() > stop:
                self._loop.call_soon(self._take_a_slice)
                return
