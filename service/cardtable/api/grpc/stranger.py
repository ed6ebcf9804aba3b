"""A gRPC call, for as long as it has shown no credential."""

import asyncio
from collections.abc import Awaitable, Callable
from types import TracebackType
from typing import Self

from cardtable.api.strangers import Strangers, Turns
from cardtable.errors import Reason, Refusal

# What a client may send ahead on a stream before the server reads from it.
WINDOW_BYTES = 16 * 1024
# An open call, in gRPC's core and in Python, with a full window.
_CALL_BYTES = 24 * 1024 + WINDOW_BYTES
# gRPC gathers and inflates a message of up to 1 MiB before it shows any of it.
_READS_AT_ONCE = 16
_SHORTEST_READ_SECONDS = 0.05
# Checking a credential seldom waits, so this many checks at a time are spared the bookkeeping.
UNWEIGHED_CHECKS = 16


class StrangerLimits:
    """What the calls of one port share."""

    def __init__(self, budget: int) -> None:
        self.strangers = Strangers(budget)
        self.reads = Turns(_READS_AT_ONCE, _SHORTEST_READ_SECONDS)
        self.checks_under_way = 0


class StrangerCall:
    """A block of a handler, which ends with OVERLOADED if its room is needed."""

    __slots__ = ("_limit", "_read", "_size", "_strangers", "_turns")

    def __init__(
        self,
        limits: StrangerLimits,
        read: Callable[[], Awaitable[bytes | None]],
        size: int,
    ) -> None:
        self._strangers = limits.strangers
        self._turns = limits.reads
        self._read = read
        self._size = _CALL_BYTES + size
        self._limit: asyncio.Timeout | None = None

    async def __aenter__(self) -> Self:
        self._limit = await asyncio.timeout(None).__aenter__()
        self._strangers.hold(self, self._size)
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        limit, self._limit = self._limit, None
        assert limit is not None
        self._strangers.forget(self)
        try:
            await limit.__aexit__(kind, error, traceback)
        except TimeoutError:
            detail = "This replica has too many calls open without a credential: try again shortly"
            raise Refusal(Reason.OVERLOADED, detail) from None

    async def read(self) -> bytes | None:
        async with self._turns.take(self):
            data = await self._read()
        if data and self._limit:
            # The message, and what is parsed from it.
            self._strangers.hold(self, self._size + 2 * len(data))
        return data

    def identified(self) -> None:
        self._strangers.forget(self)

    def turn_away(self) -> None:
        if self._limit and not self._limit.expired():
            self._limit.reschedule(0)
