"""TLS handshakes, a few hundred at a time. The event loop would begin any number of them."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress

from cardtable.api.strangers import Strangers, Turns

# What OpenSSL and the event loop's buffers add to a connection.
TLS_BYTES = 64 * 1024
_WAITING_BYTES = 8 * 1024
_AT_ONCE = 400
_SHORTEST_SECONDS = 0.5
_ACCEPTS_AT_ONCE = 256


class _Handshake:
    task: asyncio.Task[None]

    def turn_away(self) -> None:
        self.task.cancel()


class TlsAcceptor:
    def __init__(
        self,
        context: ssl.SSLContext,
        seconds: float,
        strangers: Strangers,
        new_connection: Callable[[], asyncio.Protocol],
    ) -> None:
        self._context = context
        self._seconds = seconds
        self._strangers = strangers
        self._new_connection = new_connection
        self._turns = Turns(_AT_ONCE, _SHORTEST_SECONDS)
        self._tasks: set[asyncio.Task[None]] = set()

    def serve(self, listener: socket.socket) -> None:
        listener.setblocking(False)
        task = asyncio.create_task(self._accept(listener))
        task.add_done_callback(lambda _: listener.close())
        self._tasks.add(task)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _accept(self, listener: socket.socket) -> None:
        while True:
            try:
                self._begin((await asyncio.get_running_loop().sock_accept(listener))[0])
                for _ in range(_ACCEPTS_AT_ONCE):
                    self._begin(listener.accept()[0])
            except (BlockingIOError, ConnectionError):
                pass
            except OSError:  # No file descriptor is free.
                await asyncio.sleep(0.1)

    def _begin(self, sock: socket.socket) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            self._strangers.forget(handshake)
            del handshake.task
            sock.close()

        handshake = _Handshake()
        handshake.task = asyncio.create_task(self._shake_hands(handshake, sock))
        handshake.task.add_done_callback(finished)
        self._tasks.add(handshake.task)
        self._strangers.hold(handshake, _WAITING_BYTES)

    async def _shake_hands(self, handshake: _Handshake, sock: socket.socket) -> None:
        with suppress(OSError):
            async with self._turns.take(handshake):
                await asyncio.get_running_loop().connect_accepted_socket(
                    self._new_connection,
                    socket.socket(fileno=sock.detach()),  # From here on, the loop closes it.
                    ssl=self._context,
                    ssl_handshake_timeout=self._seconds,
                )
