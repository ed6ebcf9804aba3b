"""Waking the one task that waits for something."""

import asyncio


class Bell:
    """Costs less than an `asyncio.Event`, but a ring that nobody waits for is not remembered."""

    __slots__ = ("_loop", "_waiter")

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiter: asyncio.Future[None] | None = None

    def wait(self) -> asyncio.Future[None]:
        waiter = self._waiter = self._loop.create_future()
        return waiter

    @property
    def is_awaited(self) -> bool:
        return self._waiter is not None and not self._waiter.done()

    def ring(self) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)
