"""uvicorn's HTTP/1.1 connection, with what it lacks: deadlines, bounds on memory, request ids.

All that depends on private parts of uvicorn is here, and tests/api/test_library_internals.py
fails when one of them changes.
"""

import asyncio
import logging
import math
from collections.abc import Callable
from typing import Any

import httptools
from starlette.types import ASGIApp
from uvicorn import Config
from uvicorn.protocols.http.flow_control import FlowControl
from uvicorn.protocols.http.httptools_impl import (
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)
from uvicorn.server import ServerState

from cardtable.api import calls
from cardtable.api.http.sse import EventWriter
from cardtable.api.http.stalls import StallWatch
from cardtable.api.http.tls import TLS_BYTES
from cardtable.api.http.websocket.session import SESSION_PATH
from cardtable.api.http_replies import Header, problem_reply
from cardtable.api.options import Timeouts
from cardtable.api.strangers import Strangers
from cardtable.errors import Refusal, invalid

Upgrade = Callable[[asyncio.Transport, bytes, Strangers, int], None]

_REQUEST_ID = calls.REQUEST_ID.encode()
_SESSION_PATH = SESSION_PATH.encode()
_HANDSHAKE_HEADERS = (b"host", b"origin", b"upgrade", b"sec-websocket-", _REQUEST_ID)
# The parser takes every request in what it is given, so it is given this much at a time.
_SLICE_BYTES = 2048
# What a plain connection may have unsent before its writer waits. With TLS it would be 512 KiB.
_UNSENT_BYTES = 64 * 1024
# What Python's objects take for each, besides the bytes that were sent.
_CONNECTION_BYTES, _REQUEST_BYTES, _HEADER_BYTES = 7 * 1024, 4 * 1024, 160


class HttpConnections:
    """The open connections of one port, and what they share."""

    def __init__(
        self, app: ASGIApp, timeouts: Timeouts, strangers: Strangers, upgrade: Upgrade | None
    ) -> None:
        # A stranger's request is cancelled when its connection goes, which is no fault of the app.
        logging.getLogger("uvicorn.error").addFilter(calls.is_no_cancellation)
        self.config = Config(
            app,
            http="httptools",
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            access_log=False,
            proxy_headers=False,
        )
        self.config.load()
        self.state = ServerState()
        self.timeouts = timeouts
        self.strangers = strangers
        self.upgrade = upgrade

    @property
    def open(self) -> set["HttpConnection"]:
        connections: Any = self.state.connections
        return set(connections)

    @property
    def tasks(self) -> set[asyncio.Task[None]]:
        return self.state.tasks

    def add_to_replies(self, headers: list[Header]) -> None:
        self.state.default_headers = headers

    def accept(self) -> "HttpConnection":
        return HttpConnection(self)


class _Flow(FlowControl):
    unread = b""
    """What has arrived behind requests that wait their turn. No more is read until it is parsed."""

    def resume_reading(self) -> None:
        if self.read_paused and not self.unread:
            super().resume_reading()


class HttpConnection(HttpToolsProtocol):
    flow: _Flow

    def __init__(self, port: HttpConnections) -> None:
        super().__init__(port.config, port.state, {})
        self._is_lost = False
        self.headers = []
        self._timeouts = port.timeouts
        self._strangers = port.strangers
        self._upgrade = port.upgrade
        # When the request that is arriving must be complete, or else the next must have begun.
        self._due = self.loop.time() + port.timeouts.idle
        self._receiving = False
        # Bytes since the parser last gave us anything, all of which it may be holding.
        self._unparsed = 0
        # uvicorn's `cycle` is the latest request to arrive, which may be queued behind this one.
        self._answering: RequestResponseCycle | None = None
        self._task: asyncio.Task[None] | None = None
        self._strangers_task: asyncio.Task[None] | None = None
        """The same task, until its request shows a credential or is answered."""
        # The memory of the request last begun, and of each that is queued behind it.
        self._request_sizes: list[int] = []
        self._body_size = 0
        self._is_weighed = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.flow = _Flow(transport)
        self._stalls = StallWatch(transport, self._timeouts.stall)
        self._own_size = _CONNECTION_BYTES
        if self.scheme == "https":
            self._own_size += TLS_BYTES
            transport.set_write_buffer_limits(_UNSENT_BYTES)
        self._weigh()

    def connection_lost(self, exc: Exception | None) -> None:
        self._let_go()
        super().connection_lost(exc)

    def identified(self) -> None:
        """The request that is being answered has a good credential."""
        self._strangers_task = None
        if self._is_weighed:
            self._is_weighed = False
            self._strangers.forget(self)

    def event_writer(self) -> EventWriter:
        """For the reply that is about to begin."""
        cycle = self._answering  # None if the reader has just gone, and then nothing is written.
        chunked = cycle is None or cycle.scope["http_version"] == "1.1"
        if cycle and not chunked:  # HTTP/1.0 has no chunks: the reply ends with the connection.
            cycle.chunked_encoding = cycle.keep_alive = False
        return EventWriter(self.transport, self.flow, chunked=chunked)

    def check(self, now: float) -> None:
        """Close the connection if it is overdue. One sweep costs less than a timer a request."""
        self._stalls.check(now)
        if now > self._due and not self.pipeline:
            self.transport.close()

    def abort(self) -> None:
        self.transport.abort()

    def turn_away(self) -> None:
        self.transport.abort()
        self._let_go()  # At once, since thousands more may arrive before the loop says it is lost.

    def pause_writing(self) -> None:
        super().pause_writing()
        if self._strangers_task:
            self._weigh()

    def resume_writing(self) -> None:
        self._stalls.progressed()
        super().resume_writing()

    def data_received(self, data: bytes) -> None:
        if self._is_lost:
            return
        data, start = self.flow.unread + data, 0
        while start < len(data) and not self.pipeline:
            piece = data[start : start + _SLICE_BYTES]
            self._unparsed += len(piece)
            try:
                self.parser.feed_data(piece)
                start += len(piece)
            except httptools.HttpParserUpgrade as upgrade:
                self.flow.unread = b""
                data, start = self._upgrade_or_ignore(data[start + upgrade.args[0] :]), 0
                if not data:
                    return
            except httptools.HttpParserError as error:
                cause = error.__context__
                self._refuse(cause if isinstance(cause, Refusal) else _malformed())
                return
            if self._unparsed > calls.MAX_REQUEST_BYTES:
                self._refuse(_head_too_large())
                return
        self.flow.unread = data[start:]
        if self.flow.unread:
            self.flow.pause_reading()
        # A player's next small request is spared this. If it is refused, it is weighed then.
        if self._is_weighed or self._receiving or self.pipeline or len(data) > _SLICE_BYTES:
            self._weigh()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._receiving = True
        self._due = self.loop.time() + self._timeouts.request

    def on_headers_complete(self) -> None:
        if self._unparsed > calls.MAX_REQUEST_BYTES and len(self._head()) > calls.MAX_REQUEST_BYTES:
            raise _head_too_large()
        size, self._unparsed, self._body_size = self._unparsed, 0, 0
        if self.parser.should_upgrade():
            return
        # A URL is kept both whole and in parts.
        size += _REQUEST_BYTES + len(self.headers) * _HEADER_BYTES + 3 * len(self.url)
        self._request_sizes.append(size)
        super().on_headers_complete()
        request_id = calls.request_id(dict(self.headers).get(_REQUEST_ID, b"").decode("latin-1"))
        scope: Any = self.scope
        scope["request_id"], scope["connection"] = request_id, self
        self.cycle.default_headers = [
            *self.cycle.default_headers,
            (_REQUEST_ID, request_id.encode()),
        ]
        self.headers = []  # Or a chunked body's trailers would join the request's headers.

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        self._body_size += len(body)
        # Beyond this, a body is thrown away as fast as it is read.
        if self._body_size <= 4 * calls.MAX_REQUEST_BYTES:
            self._request_sizes[-1] += 3 * len(body)  # It is copied as it is gathered.
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self.parser.should_upgrade():
            return
        super().on_message_complete()
        self._receiving = False
        answered = self.cycle.response_complete
        self._due = self.loop.time() + self._timeouts.idle if answered else math.inf

    def on_response_complete(self) -> None:
        self.tasks.discard(self._task)
        was_stranger, self._strangers_task = self._strangers_task, None
        if self.transport.is_closing():
            self.pipeline.clear()
        elif self.pipeline:
            self._start_asgi_task(*self.pipeline.pop())
            if self._receiving:  # We were not reading, so the delay is not the client's.
                self._due = self.loop.time() + self._timeouts.request
            if self.flow.unread and not self.pipeline:
                self.data_received(b"")
        elif not self._receiving:
            self._due = self.loop.time() + self._timeouts.idle
        if not self.transport.is_closing():
            self.flow.resume_reading()
        if was_stranger or self._strangers_task:
            self._weigh()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        if self._answering:
            del self._request_sizes[0]
        self._answering = cycle
        # It leaves the set with its reply, which costs less than uvicorn's callback for each task.
        self._task = self._strangers_task = self.loop.create_task(cycle.run_asgi(app))
        self.tasks.add(self._task)

    def _weigh(self) -> None:
        if not self._is_lost:
            arriving = self._unparsed + len(self.headers) * _HEADER_BYTES + len(self.flow.unread)
            unsent = self.transport.get_write_buffer_size()
            if self.scheme == "https":
                unsent *= 4  # The socket's own buffer is full as well, and OpenSSL's has grown.
            size = self._own_size + arriving + sum(self._request_sizes) + unsent
            self._is_weighed = True
            self._strangers.hold(self, size)

    def _let_go(self) -> None:
        """Stop answering, and free what would otherwise wait for the garbage collector."""
        self._is_lost = True
        self._tell_app_of_disconnect()
        if self._task:
            self._task.add_done_callback(self.tasks.discard)
        if self._strangers_task and self._answering:
            self._strangers_task.cancel()
            self._answering.scope["headers"].clear()  # type: ignore[attr-defined]
            self._answering.body = bytearray()
        self._strangers.forget(self)
        self.pipeline.clear()
        self._answering = self._task = self._strangers_task = None
        self.flow.unread = b""
        for name in ("cycle", "scope", "headers", "url", "parser"):
            setattr(self, name, None)

    def _tell_app_of_disconnect(self) -> None:
        if cycle := self._answering:
            cycle.disconnected = True
            cycle.message_event.set()

    def _head(self, keep: Callable[[bytes], bool] = lambda _: True) -> bytes:
        """The request line and the headers that are to be kept, as they were sent."""
        version = self.parser.get_http_version().encode()
        lines = [b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, version)]
        lines += [b"%b: %b" % header for header in self.headers if keep(header[0])]
        return b"\r\n".join([*lines, b"", b""])

    def _upgrade_or_ignore(self, rest: bytes) -> bytes:
        """Act on a request that asks for another protocol, and return what is left to parse."""
        if self.parser.get_method() == b"CONNECT":
            self._refuse(_malformed())
            return b""
        busy = self.cycle is not None and not self.cycle.response_complete
        wanted = self._get_upgrade(), self.url.partition(b"?")[0]
        if wanted == (b"websocket", _SESSION_PATH) and self._upgrade and not busy:
            # picows takes only 16 KiB of headers, which a site's cookies can fill.
            received = self._head(lambda name: name.startswith(_HANDSHAKE_HEADERS)) + rest
            self.connections.discard(self)
            self._let_go()
            self._upgrade(self.transport, received, self._strangers, self._own_size)
            return b""
        # Java's client and `curl --http2` offer h2c with any request. The parser then skips the
        # body, which would be taken for {}, so it gets the request again without the offer.
        again = self._head(lambda name: name != b"upgrade") + rest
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
        self._weigh()  # It stays for as long as the client leaves the reply unread.


def _malformed() -> Refusal:
    return invalid("request", "This is not an HTTP/1.1 request: gRPC has a port of its own")


def _head_too_large() -> Refusal:
    return calls.too_large("request's URL with its headers")
