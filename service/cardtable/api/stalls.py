"""Finds the connections whose reader has stopped for good."""

import asyncio


class StallWatch:
    __slots__ = ("_limit", "_since", "_transport", "_unsent")

    def __init__(self, transport: asyncio.Transport, limit: float) -> None:
        self._transport = transport
        self._limit = limit
        self._unsent = 0
        self._since = 0.0

    def progressed(self) -> None:
        self._unsent = 0

    def check(self, now: float) -> bool:
        """Drop the connection if its backlog has not shrunk for too long. True if it has one."""
        unsent = self._transport.get_write_buffer_size()
        if unsent < self._unsent or not self._unsent:
            self._since = now
        elif now - self._since > self._limit:
            self._transport.abort()
        self._unsent = unsent
        return unsent > 0
