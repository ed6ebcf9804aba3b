"""uvicorn's HTTP/1.1 connection, with what it lacks: deadlines, a cap on headers, request ids."""

import asyncio
import math
from collections.abc import Callable
from typing import Any

import httptools
from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import (
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)
from uvicorn.server import ServerState

from cardtable.api import calls
from cardtable.api.http.replies import problem_reply
from cardtable.api.http.sse import EventOutlet
from cardtable.api.http.stalls import StallWatch
from cardtable.api.http.websocket import SESSION_PATH
from cardtable.api.options import Timeouts
from cardtable.errors import Refusal, invalid

Upgrade = Callable[[asyncio.Transport, bytes], None]

_REQUEST_ID = calls.REQUEST_ID.encode()
_SESSION_PATH = SESSION_PATH.encode()


class HttpConnection(HttpToolsProtocol):
    def __init__(
        self, config: Config, state: ServerState, timeouts: Timeouts, upgrade: Upgrade
    ) -> None:
        super().__init__(config, state, {})
        self._timeouts = timeouts
        self._upgrade = upgrade
        # When the request that is arriving must be complete, or else the next must have begun.
        self._due = self.loop.time() + timeouts.idle
        self._receiving = False
        # Bytes since the parser last gave us anything, all of which it may be holding.
        self._unparsed = 0
        # uvicorn's `cycle` is the latest request to arrive, which may be queued behind this one.
        self._answering: RequestResponseCycle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._stalls = StallWatch(transport, self._timeouts.stall)
        self._outlet = EventOutlet(transport, self.flow)

    def connection_lost(self, exc: Exception | None) -> None:
        self._tell_app_of_disconnect()
        super().connection_lost(exc)

    def check(self, now: float) -> None:
        """Close the connection if it is overdue. One sweep costs less than a timer a request."""
        self._stalls.check(now)
        if now > self._due and not self.pipeline:
            self.transport.close()

    def abort(self) -> None:
        self.transport.abort()

    def resume_writing(self) -> None:
        self._stalls.progressed()
        super().resume_writing()

    def data_received(self, data: bytes) -> None:
        self._unparsed += len(data)
        while data:
            try:
                self.parser.feed_data(data)
                break
            except httptools.HttpParserUpgrade as upgrade:
                data = self._upgrade_or_ignore(data[upgrade.args[0] :])
            except httptools.HttpParserError as error:
                cause = error.__context__
                self._refuse(cause if isinstance(cause, Refusal) else _malformed())
                return
        if self._unparsed > calls.MAX_REQUEST_BYTES:
            self._refuse(_head_too_large())

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._receiving = True
        self._due = self.loop.time() + self._timeouts.request

    def on_headers_complete(self) -> None:
        if self._unparsed > calls.MAX_REQUEST_BYTES and len(self._head()) > calls.MAX_REQUEST_BYTES:
            raise _head_too_large()
        self._unparsed = 0
        if self.parser.should_upgrade():
            return
        super().on_headers_complete()
        request_id = calls.request_id(dict(self.headers).get(_REQUEST_ID, b"").decode("latin-1"))
        scope: Any = self.scope
        scope["request_id"], scope["outlet"] = request_id, self._outlet
        self.cycle.default_headers = [
            *self.cycle.default_headers,
            (_REQUEST_ID, request_id.encode()),
        ]
        self.headers = []  # Or a chunked body's trailers would join the request's headers.

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self.parser.should_upgrade():
            return
        super().on_message_complete()
        self._receiving = False
        answered = self.cycle.response_complete
        self._due = self.loop.time() + self._timeouts.idle if answered else math.inf

    def on_response_complete(self) -> None:
        if self.transport.is_closing():
            return
        self.flow.resume_reading()
        if self.pipeline:
            self._start_asgi_task(*self.pipeline.pop())
            if self._receiving:  # We were not reading, so the delay is not the client's.
                self._due = self.loop.time() + self._timeouts.request
        elif not self._receiving:
            self._due = self.loop.time() + self._timeouts.idle

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._answering = cycle
        super()._start_asgi_task(cycle, app)

    def _tell_app_of_disconnect(self) -> None:
        if cycle := self._answering:
            cycle.disconnected = True
            cycle.message_event.set()

    def _head(self, without: bytes = b"") -> bytes:
        """The request line and the headers, as they were sent."""
        version = self.parser.get_http_version().encode()
        lines = [b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, version)]
        lines += [b"%b: %b" % header for header in self.headers if header[0] != without]
        return b"\r\n".join([*lines, b"", b""])

    def _upgrade_or_ignore(self, rest: bytes) -> bytes:
        """Act on a request that asks for another protocol, and return what is left to parse."""
        if self.parser.get_method() == b"CONNECT":
            self._refuse(_malformed())
            return b""
        busy = self.cycle is not None and not self.cycle.response_complete
        wanted = self._get_upgrade(), self.url.partition(b"?")[0]
        if wanted == (b"websocket", _SESSION_PATH) and not busy:
            self.connections.discard(self)
            self._upgrade(self.transport, self._head() + rest)
            return b""
        # Java's client and `curl --http2` offer h2c with any request. The parser then skips the
        # body, which would be taken for {}, so it gets the request again without the offer.
        again = self._head(without=b"upgrade") + rest
        self.parser = httptools.HttpRequestParser(self)
        return again

    def _refuse(self, refusal: Refusal) -> None:
        """Answer a request that cannot be handed to the app, and close."""
        cycle = self._answering
        if cycle is None or cycle.response_complete or not cycle.response_started:
            status, headers, body = problem_reply(refusal)
            lines = [b"%b: %b\r\n" % header for header in (*headers, (b"connection", b"close"))]
            self.transport.write(b"".join([STATUS_LINE[status], *lines, b"\r\n", body]))
        self._tell_app_of_disconnect()
        self.transport.close()


def _malformed() -> Refusal:
    return invalid("request", "This is not an HTTP/1.1 request: gRPC has a port of its own")


def _head_too_large() -> Refusal:
    return calls.too_large("request's URL with its headers")
