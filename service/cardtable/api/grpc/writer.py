"""Writing to a gRPC stream, and giving up on a client that has stopped reading."""

import asyncio
from collections.abc import Awaitable, Callable
from types import TracebackType
from typing import Self

import grpc

from cardtable.errors import Reason, Refusal

_CHECKS_A_STALL = 4


class StreamWriter:
    """A block of a handler, which ends with OVERLOADED if a write waits for too long.

    One timer checks on all its writes, since a timeout for each would cost as much as the write.
    """

    __slots__ = ("_checks_waited", "_interval", "_limit", "_timer", "_write")

    _limit: asyncio.Timeout

    def __init__(self, write: Callable[[bytes], Awaitable[None]], stall_seconds: float) -> None:
        self._write = write
        self._interval = stall_seconds / _CHECKS_A_STALL
        self._checks_waited: int | None = None
        """None unless a write is under way."""
        self._timer: asyncio.TimerHandle | None = None

    async def __aenter__(self) -> Self:
        self._limit = await asyncio.timeout(None).__aenter__()
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if self._timer:
            self._timer.cancel()
        try:
            await self._limit.__aexit__(kind, error, traceback)
        except TimeoutError:
            detail = "The stream was not being read: open it again, from your last cursor"
            raise Refusal(Reason.OVERLOADED, detail) from None

    async def write(self, message: bytes) -> None:
        self._checks_waited = 0
        if self._timer is None:
            self._check_later()
        try:
            await self._write(message)
        except grpc.aio.BaseError:
            # The client has gone, and grpc.aio has yet to cancel the handler.
            raise asyncio.CancelledError from None
        finally:
            self._checks_waited = None

    def _check_later(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(self._interval, self._check)

    def _check(self) -> None:
        self._timer = None
        if self._checks_waited == _CHECKS_A_STALL:
            self._limit.reschedule(0)
        elif self._checks_waited is not None:
            self._checks_waited += 1
            self._check_later()
