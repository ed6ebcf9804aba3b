"""What the library sends, on its way to the connection."""

import base64

from starlette.types import Message, Scope, Send

from cardtable.api.http.sse import STREAM_HEADERS, EventWriter
from cardtable.api.http_replies import NO_STORE, Header


class Reply:
    """A stream is written as it comes. Any other reply is gathered, and sent with its length."""

    def __init__(self, scope: Scope, send: Send, *, streams: bool, in_base64: bool) -> None:
        self._connection = scope["connection"]
        self._send = send
        self._streams = streams
        self._in_base64 = in_base64
        self._status = 0
        self._headers: list[Header] = []
        self._gathered = b""
        self._writer: EventWriter | None = None

    async def take(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._status = message["status"]
            self._headers = [self._header(*header) for header in message["headers"]]
        elif self._streams and message["more_body"]:
            if self._writer is None:
                self._writer = self._connection.event_writer()
                await self._start(*STREAM_HEADERS)
            self._writer.write(self._encoded(message["body"]))
            await self._writer.drain()
        else:
            self._gathered += message["body"]

    async def finish(self, *, is_last: bool) -> None:
        """A connection's last reply is left open, for whoever reads the rest of the request."""
        body = self._encoded(self._gathered)
        if self._writer:
            self._writer.write(body)
            await self._send({"type": "http.response.body"})
        else:
            closing = [(b"connection", b"close")] if is_last else []
            await self._start(NO_STORE, (b"content-length", b"%d" % len(body)), *closing)
            await self._send({"type": "http.response.body", "body": body, "more_body": is_last})

    async def _start(self, *more: Header) -> None:
        headers = [*self._headers, *more]
        await self._send(
            {"type": "http.response.start", "status": self._status, "headers": headers}
        )

    def _header(self, name: bytes, value: bytes) -> Header:
        if self._in_base64 and name == b"content-type":
            return name, value.replace(b"grpc-web", b"grpc-web-text")
        return name, value

    def _encoded(self, data: bytes) -> bytes:
        return base64.b64encode(data) if self._in_base64 else data
