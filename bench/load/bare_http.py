"""A bare HTTP client. An ordinary one costs more than the server, which would then sit idle."""

import asyncio
from collections.abc import Callable
from typing import Any, cast

import httptools
import msgspec

from bench.rig.servers import HOST


class Connection(asyncio.Protocol):
    """Keeps alive, and carries one request at a time."""

    def __init__(self, credential: str) -> None:
        self._head = (
            f"HTTP/1.1\r\nhost: {HOST}\r\nauthorization: Bearer {credential}\r\n"
            "content-type: application/json\r\ncontent-length: "
        )
        self._parser = httptools.HttpResponseParser(self)
        self.decodes = True
        """Or else a reply is its bytes."""
        self._body = b""
        self._on_event: Callable[[Any], None] | None = None
        self._reply: asyncio.Future[Any] | None = None

    def request(self, method: str, path: str, body: Any = None) -> asyncio.Future[Any]:
        self._reply = asyncio.get_running_loop().create_future()
        self._send(method, path, b"" if body is None else msgspec.json.encode(body))
        return self._reply

    def follow(self, path: str, on_event: Callable[[Any], None]) -> None:
        """Read Server-Sent Events."""
        self._on_event = on_event
        self._send("GET", path, b"")

    def close(self) -> None:
        self._transport.close()

    def _send(self, method: str, path: str, body: bytes) -> None:
        self._transport.write(f"{method} {path} {self._head}{len(body)}\r\n\r\n".encode() + body)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_body(self, body: bytes) -> None:
        self._body += body
        if self._on_event:
            *events, self._body = self._body.split(b"\n\n")
            for event in events:
                if data := event.partition(b"data: ")[2]:
                    self._on_event(msgspec.json.decode(data))

    def on_message_complete(self) -> None:
        body, self._body = self._body, b""
        if self._reply is None:
            return
        if self._parser.get_status_code() == 200:
            self._reply.set_result(msgspec.json.decode(body) if self.decodes else body)
        else:
            self._reply.set_exception(RuntimeError(body.decode()))


async def connect(port: int, credential: str) -> Connection:
    loop = asyncio.get_running_loop()
    return (await loop.create_connection(lambda: Connection(credential), HOST, port))[1]
