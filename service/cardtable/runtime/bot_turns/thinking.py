"""The strong bot's share of the event loop."""

import asyncio
import heapq
import time
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple, TypeVar

from cardtable.bots.levels import Bot, warm_up

T = TypeVar("T")

SLICE_SECONDS = 0.001
COURTESY_SECONDS = 0.05
"""How long a choice that gives way waits for a moment with no call under way."""
POLL_SECONDS = 0.001


class _Waiting(NamedTuple):
    latest_start: float
    number: int
    choice: Callable[[], Any]
    answer: asyncio.Future[Any]


class Thinking:
    """Bots choose one at a time, in the gaps between callers' calls.

    Those that can wait no longer get one short slice in each turn of the event loop. They do not
    share the pacer's slice, or a player who asked for long pages could delay them.
    """

    def __init__(self, is_answering: Callable[[], bool]) -> None:
        self._is_answering = is_answering
        self._loop = asyncio.get_running_loop()
        self._loading: asyncio.Future[None] | None = None
        self._waiting: list[_Waiting] = []
        self._numbers = count()

    def load(self) -> asyncio.Future[None]:
        """Begin to load NumPy and the weights, which a replica with no use for them never does."""
        if self._loading is None:
            self._loading = self._loop.run_in_executor(None, warm_up, Bot.STRONG)
        return self._loading

    async def loaded(self) -> None:
        await asyncio.shield(self.load())

    async def in_line(self, choice: Callable[[], T], *, gives_way: bool) -> T:
        await self.loaded()
        if not self._waiting:
            self._loop.call_soon(self._let_calls_begin)
        answer: asyncio.Future[T] = self._loop.create_future()
        latest_start = time.perf_counter() + COURTESY_SECONDS * gives_way
        heapq.heappush(self._waiting, _Waiting(latest_start, next(self._numbers), choice, answer))
        return await answer

    def _let_calls_begin(self) -> None:
        """A request that has just been read becomes a call only in this turn of the loop."""
        self._loop.call_soon(self._take_a_slice)

    def _take_a_slice(self) -> None:
        waiting, now = self._waiting, time.perf_counter()
        if waiting[0].latest_start > now and self._is_answering():
            self._loop.call_later(POLL_SECONDS, self._let_calls_begin)
            return
        stop = now + SLICE_SECONDS
        self._choose()
        while waiting and waiting[0].latest_start <= time.perf_counter() < stop:
            self._choose()
        if waiting and waiting[0].latest_start <= time.perf_counter():
            self._loop.call_soon(self._take_a_slice)
        elif waiting:
            self._loop.call_soon(self._let_calls_begin)

    def _choose(self) -> None:
        *_, choice, answer = heapq.heappop(self._waiting)
        if answer.cancelled():
            return
        try:
            answer.set_result(choice())
        except Exception as error:
            answer.set_exception(error)
