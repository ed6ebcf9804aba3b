"""Bounds on what a port holds for strangers: callers whose credential has not been checked.

Room is made by turning away whoever has been a stranger longest. Refusing newcomers instead would
let anybody lock the port, while an honest caller is a stranger only for a moment.
"""

import asyncio
import time
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import islice
from typing import Protocol

from cardtable.errors import Refusal
from cardtable.runtime.support import metrics

# More than this is more than a connection and an ordinary request.
_HEAVY_BYTES = 64 * 1024
# For this long, a queue for turns is taken for an honest burst that will pass by itself.
_QUEUE_SECONDS = 2.0
# A turn that ends in a refusal has inflated a large message on the event loop. Taken back to back,
# such turns would keep gRPC, which picks up one call in each round of the loop, from later calls.
_REST_SECONDS = 0.1


class Stranger(Protocol):
    def turn_away(self) -> None:
        """Drop the connection or the call, and free what it holds."""


class _Group:
    __slots__ = ("sizes", "total")

    def __init__(self) -> None:
        self.sizes: OrderedDict[Stranger, int] = OrderedDict()
        self.total = 0


class Strangers:
    """A budget of memory, in bytes. Zero means no limit."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        # Apart, so that a few large requests cannot push out thousands of ordinary ones.
        self._light, self._heavy = _Group(), _Group()

    def hold(self, stranger: Stranger, size: int) -> None:
        """Note that the stranger now takes about this many bytes."""
        light, heavy = self._light, self._heavy
        group, other = (heavy, light) if size > _HEAVY_BYTES else (light, heavy)
        other.total -= other.sizes.pop(stranger, 0)
        group.total += size - group.sizes.get(stranger, 0)
        group.sizes[stranger] = size
        while 0 < self._budget < light.total + heavy.total:
            group = heavy if heavy.total * 4 > self._budget else light
            oldest, size = group.sizes.popitem(last=False)
            group.total -= size
            _turn_away(oldest)

    def forget(self, stranger: Stranger) -> None:
        """It has shown a credential, or has gone."""
        self._light.total -= self._light.sizes.pop(stranger, 0)
        self._heavy.total -= self._heavy.sizes.pop(stranger, 0)


class Turns:
    """Lets only so many strangers at a time into a step whose memory a library holds unseen."""

    def __init__(self, count: int, shortest_seconds: float) -> None:
        self._free = asyncio.Semaphore(count)
        self._shortest = shortest_seconds
        # Each with the time since which it has been there, the earliest first.
        self._waiting: OrderedDict[Stranger, float] = OrderedDict()
        self._inside: OrderedDict[Stranger, float] = OrderedDict()
        self._timer: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def take(self, stranger: Stranger) -> AsyncIterator[None]:
        self._waiting[stranger] = time.monotonic()
        if self._free.locked() and self._timer is None:
            self._move_queue()
        try:
            await self._free.acquire()
        finally:
            del self._waiting[stranger]
        self._inside[stranger], is_refused = time.monotonic(), False
        try:
            yield
        except Refusal:
            is_refused = True
            raise
        finally:
            self._inside.pop(stranger, None)
            if is_refused:
                asyncio.get_running_loop().call_later(_REST_SECONDS, self._free.release)
            else:
                self._free.release()

    def _move_queue(self) -> None:
        self._timer = None
        if not self._waiting:
            return
        now = time.monotonic()
        if now - next(iter(self._waiting.values())) > _QUEUE_SECONDS:
            for stranger, since in list(islice(self._inside.items(), len(self._waiting))):
                if now - since > self._shortest:
                    del self._inside[stranger]
                    _turn_away(stranger)
        self._timer = asyncio.get_running_loop().call_later(self._shortest / 2, self._move_queue)


def _turn_away(stranger: Stranger) -> None:
    metrics.STRANGERS_TURNED_AWAY.inc()
    stranger.turn_away()
