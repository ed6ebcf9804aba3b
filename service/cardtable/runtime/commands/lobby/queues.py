"""Letting one player's calls, or one pool's, through a replica one at a time.

This only saves work: a rush would spend itself on conflicts. Redis keeps them right either way.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from weakref import WeakValueDictionary

from cardtable.errors import Refusal
from cardtable.store.connection.client import is_outage


class _Queue:
    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.outage: Refusal | None = None


class Queues:
    def __init__(self) -> None:
        self._queues: WeakValueDictionary[bytes, _Queue] = WeakValueDictionary()

    @contextlib.asynccontextmanager
    async def turn(self, name: bytes) -> AsyncIterator[None]:
        queue = self._queues.setdefault(name, _Queue())
        known_outage = queue.outage
        async with queue.lock:
            # Those who waited behind a call that found Redis down need not each find it again.
            if queue.outage and queue.outage is not known_outage:
                raise queue.outage.with_traceback(None)
            try:
                yield
            except Refusal as refusal:
                if is_outage(refusal):
                    queue.outage = refusal
                raise
