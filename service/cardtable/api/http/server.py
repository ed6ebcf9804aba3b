"""The HTTP port: REST, SSE and the WebSocket.

It drives uvicorn's connections itself. `uvicorn.Server` would take the process's signals, and exit
when it cannot bind.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from email.utils import formatdate
from typing import Any

from starlette.routing import BaseRoute
from uvicorn import Config
from uvicorn.server import ServerState

from cardtable.api import listening
from cardtable.api.http.app import http_app
from cardtable.api.http.connection import HttpConnection
from cardtable.api.http.stalls import limit_stalls
from cardtable.api.http.websocket import WebSocket, WebSockets
from cardtable.api.options import ApiOptions
from cardtable.runtime.service import Service

# Room for every stream of a lost replica to come back at once. The kernel may allow less.
_BACKLOG = 8192


class HttpServer:
    def __init__(
        self, service: Service, options: ApiOptions, extra_routes: Sequence[BaseRoute] = ()
    ) -> None:
        self._options = options
        self._config = Config(
            http_app(service, options, extra_routes),
            http="httptools",
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            access_log=False,
            proxy_headers=False,
        )
        self._state = ServerState()
        self._websockets = WebSockets(service, options)
        self._listeners: list[asyncio.Server] = []
        self._sweeper: asyncio.Task[None] | None = None

    async def start(self) -> int:
        """Listen, and return the port. Raises OSError, with a line fit to show."""
        options = self._options
        tls = listening.tls_context(options)
        sockets = listening.bind("HTTP", options, options.http_port)
        port: int = sockets[0].getsockname()[1]
        try:
            for sock in sockets:
                limit_stalls(sock, options.timeouts.stall)
                sock.listen(_BACKLOG)
        except OSError as error:  # Another process bound the port at the same moment.
            for sock in sockets:
                sock.close()
            raise listening.cannot_listen("HTTP", options, port, str(error.strerror)) from None
        self._config.load()
        self._sweeper = asyncio.create_task(self._sweep())
        for sock in sockets:
            listener = await asyncio.get_running_loop().create_server(
                self._connection,
                sock=sock,
                backlog=_BACKLOG,
                ssl=tls,
                ssl_handshake_timeout=options.timeouts.request if tls else None,
            )
            self._listeners.append(listener)
        return port

    async def stop(self, grace: float) -> None:
        """Take no more requests, and drop those that are still open after `grace` seconds."""
        for listener in self._listeners:
            listener.close()
        for connection in self._connections():
            connection.shutdown()
        with suppress(TimeoutError):
            async with asyncio.timeout(grace):
                while self._state.tasks or self._connections():  # noqa: ASYNC110 (no event tells)
                    await asyncio.sleep(0.02)
        for connection in self._connections():
            connection.abort()
        await asyncio.sleep(0)  # Streams end quietly once they hear that their connection is lost.
        await asyncio.sleep(0)
        tasks = [*self._state.tasks, *filter(None, [self._sweeper])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _connection(self) -> HttpConnection:
        timeouts = self._options.timeouts
        return HttpConnection(self._config, self._state, timeouts, self._websockets.take_over)

    def _connections(self) -> list[HttpConnection | WebSocket]:
        http: Any = self._state.connections
        return [*http, *self._websockets.open]

    async def _sweep(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            self._state.default_headers = [(b"date", formatdate(usegmt=True).encode())]
            # Deadlines are judged as of before the pause, so that if this process was the slow one
            # it has read what arrived meanwhile.
            before = loop.time()
            await asyncio.sleep(self._options.timeouts.sweep)
            for connection in self._connections():
                connection.check(before)
