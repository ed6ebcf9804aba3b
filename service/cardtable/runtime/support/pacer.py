"""Doing long work in slices, so that other people's moves do not wait for it."""

import asyncio
import time
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

SLICE_SECONDS = 0.002


class Pacer:
    """All long work together gets one slice in each turn of the event loop, taken in turns."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    async def collect(self, work: Iterable[T]) -> list[T]:
        """The items of a lazy iterable, each of which takes a short while to make."""
        items, made = iter(work), []
        while True:
            async with self._turn:
                stop = time.perf_counter() + SLICE_SECONDS
                for item in items:
                    made.append(item)
                    if time.perf_counter() > stop:
                        break
                else:
                    return made
                await asyncio.sleep(0)
