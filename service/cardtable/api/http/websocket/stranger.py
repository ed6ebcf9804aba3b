"""A WebSocket's connection, for as long as its session has not started."""

import asyncio
from collections.abc import Callable
from typing import Any

from cardtable.api import calls
from cardtable.api.strangers import Strangers

# The handshake, the largest `start` and more moves behind it than a session would take.
MOST_BYTES = 2 * calls.MAX_REQUEST_BYTES
_SESSION_BYTES = 4 * 1024
_DISCARDED = memoryview(bytearray(64 * 1024))


class StrangerProtocol(asyncio.BufferedProtocol):
    """Stands before picows and counts, since picows shows nothing of a frame until it is whole."""

    def __init__(
        self,
        transport: asyncio.Transport,
        inner: asyncio.BufferedProtocol,
        strangers: Strangers,
        connection_bytes: int,
        on_too_much: Callable[[], None],
    ) -> None:
        self._transport = transport
        self._inner = inner
        self._strangers = strangers
        self._size = connection_bytes + _SESSION_BYTES
        self._on_too_much = on_too_much
        self._received = 0

    def take_over(self, received: bytes) -> None:
        """`received` is the upgrade request, and whatever came after it."""
        # uvloop chooses between plain and buffered reads only when reading starts.
        self._transport.pause_reading()
        self._transport.set_protocol(self)
        self._transport.resume_reading()
        self._inner.connection_made(self._transport)
        while received and not self._transport.is_closing():
            buffer = self.get_buffer(-1)
            size = min(len(buffer), len(received))
            buffer[:size], received = received[:size], received[size:]
            self.buffer_updated(size)

    def step_aside(self) -> None:
        """The session has started."""
        self._strangers.forget(self)
        if not self._transport.is_closing():
            self._transport.set_protocol(self._inner)

    def turn_away(self) -> None:
        self._transport.abort()

    def get_buffer(self, sizehint: int) -> Any:
        return _DISCARDED if self._received > MOST_BYTES else self._inner.get_buffer(sizehint)

    def buffer_updated(self, nbytes: int) -> None:
        if self._received > MOST_BYTES:
            return
        self._received += nbytes
        # picows's buffer grows by doubling, and the session keeps what it parses.
        self._strangers.hold(self, self._size + 3 * self._received)
        self._inner.buffer_updated(nbytes)
        if self._received > MOST_BYTES:
            self._on_too_much()

    def eof_received(self) -> bool | None:
        return self._inner.eof_received()

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._strangers.forget(self)
        self._inner.connection_lost(exc)
        # They refer to each other, so picows's buffer would otherwise wait for the collector.
        del self._inner, self._on_too_much
