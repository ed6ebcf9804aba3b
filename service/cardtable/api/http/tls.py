"""TLS handshakes, a few hundred at a time. The event loop would begin any number of them."""

import asyncio
import ssl
from collections.abc import Callable
from contextlib import suppress

from cardtable.api.strangers import Strangers, Turns

# What OpenSSL and the event loop's buffers add to a connection.
TLS_BYTES = 48 * 1024
_WAITING_BYTES = 6 * 1024
_AT_ONCE = 512
_SHORTEST_SECONDS = 0.5


class Handshakes:
    def __init__(
        self,
        context: ssl.SSLContext,
        seconds: float,
        strangers: Strangers,
        new_connection: Callable[[], asyncio.Protocol],
    ) -> None:
        self.context = context
        self.seconds = seconds
        self.strangers = strangers
        self.new_connection = new_connection
        self.turns = Turns(_AT_ONCE, _SHORTEST_SECONDS)
        self.under_way: set[_Handshake] = set()

    def accept(self) -> asyncio.Protocol:
        return _Handshake(self)

    def abort(self) -> None:
        for handshake in list(self.under_way):
            handshake.turn_away()


class _Handshake(asyncio.Protocol):
    def __init__(self, owner: Handshakes) -> None:
        self._owner = owner
        self._early = b""
        """What is decrypted before the task that waits for the handshake has woken."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._transport = transport
        self._task = asyncio.create_task(self._shake_hands())
        self._owner.under_way.add(self)
        self._owner.strangers.hold(self, _WAITING_BYTES)
        transport.pause_reading()

    def data_received(self, data: bytes) -> None:
        self._early += data

    def turn_away(self) -> None:
        self._leave()
        self._task.cancel()
        self._transport.abort()

    async def _shake_hands(self) -> None:
        owner, secured = self._owner, None
        with suppress(OSError):
            async with owner.turns.take(self):
                secured = await asyncio.get_running_loop().start_tls(
                    self._transport,
                    self,
                    owner.context,
                    server_side=True,
                    ssl_handshake_timeout=owner.seconds,
                )
        self._leave()
        if secured is None or secured.is_closing():
            self._transport.abort()
            return
        secured.set_write_buffer_limits(64 * 1024)  # As without TLS, in place of half a megabyte.
        connection = owner.new_connection()
        secured.set_protocol(connection)
        connection.connection_made(secured)
        if self._early:
            connection.data_received(self._early)

    def _leave(self) -> None:
        self._owner.under_way.discard(self)
        self._owner.strangers.forget(self)
