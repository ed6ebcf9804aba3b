"""The HTTP port: REST, SSE, Connect, gRPC-Web and the WebSocket.

It drives uvicorn's connections itself. `uvicorn.Server` would take the process's signals, and exit
when it cannot bind.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from email.utils import formatdate

from starlette.routing import Route
from starlette.types import ASGIApp

from cardtable.api import listening
from cardtable.api.http.app import http_app
from cardtable.api.http.connection import HttpConnection, HttpConnections
from cardtable.api.http.stalls import limit_stalls
from cardtable.api.http.tls import TlsAcceptor
from cardtable.api.http.websocket.session import WebSocket, WebSockets
from cardtable.api.options import ApiOptions
from cardtable.api.strangers import Strangers
from cardtable.runtime.service import Service

# Room for every stream of a lost replica to come back at once. The kernel may allow less.
_BACKLOG = 8192


class Listener:
    """Serves an app on a port. `name` is for messages."""

    def __init__(
        self,
        name: str,
        app: ASGIApp,
        options: ApiOptions,
        port: int,
        websockets: WebSockets | None = None,
    ) -> None:
        self._name = name
        self._options = options
        self._port = port
        self._strangers = Strangers(options.stranger_bytes * 3 // 4)
        upgrade = websockets.take_over if websockets else None
        self._http = HttpConnections(app, options.timeouts, self._strangers, upgrade)
        self._websockets = websockets.open if websockets else set()
        self._listeners: list[asyncio.Server | TlsAcceptor] = []
        self._sweeper: asyncio.Task[None] | None = None

    async def start(self) -> int:
        """Listen, and return the port. Raises OSError, with a line fit to show."""
        options = self._options
        tls = listening.tls_context(options)
        sockets = listening.bind(self._name, options, self._port)
        port: int = sockets[0].getsockname()[1]
        try:
            for sock in sockets:
                limit_stalls(sock, options.timeouts.stall)
                sock.listen(_BACKLOG)
        except OSError as error:  # Another process bound the port at the same moment.
            for sock in sockets:
                sock.close()
            raise listening.cannot_listen(self._name, options, port, str(error.strerror)) from None
        self._sweeper = asyncio.create_task(self._sweep())
        loop, accept = asyncio.get_running_loop(), self._http.accept
        if tls:
            acceptor = TlsAcceptor(tls, options.timeouts.request, self._strangers, accept)
            self._listeners.append(acceptor)
        for sock in sockets:
            if tls:
                acceptor.serve(sock)
            else:
                self._listeners.append(
                    await loop.create_server(accept, sock=sock, backlog=_BACKLOG)
                )
        return port

    async def stop(self, grace: float) -> None:
        """Take no more requests, and drop those that are still open after `grace` seconds."""
        for listener in self._listeners:
            listener.close()
        for connection in self._connections():
            connection.shutdown()
        with suppress(TimeoutError):
            async with asyncio.timeout(grace):
                while self._http.tasks or self._connections():  # noqa: ASYNC110 (no event tells)
                    await asyncio.sleep(0.02)
        for connection in self._connections():
            connection.abort()
        await asyncio.sleep(0)  # Streams end quietly once they hear that their connection is lost.
        await asyncio.sleep(0)
        tasks = [*self._http.tasks, *filter(None, [self._sweeper])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _connections(self) -> list[HttpConnection | WebSocket]:
        return [*self._http.open, *self._websockets]

    async def _sweep(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            self._http.add_to_replies([(b"date", formatdate(usegmt=True).encode())])
            # Deadlines are judged as of before the pause, so that if this process was the slow one
            # it has read what arrived meanwhile.
            before = loop.time()
            await asyncio.sleep(self._options.timeouts.sweep)
            for connection in self._connections():
                connection.check(before)


class HttpServer(Listener):
    def __init__(
        self, service: Service, options: ApiOptions, extra_routes: Sequence[Route] = ()
    ) -> None:
        app = http_app(service, options, extra_routes)
        super().__init__("HTTP", app, options, options.http_port, WebSockets(service, options))
