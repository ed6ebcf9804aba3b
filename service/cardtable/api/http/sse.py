"""WatchTable as Server-Sent Events."""

import asyncio
from typing import Protocol

from starlette.types import Receive, Scope, Send

from cardtable.api.http.rest import Endpoint, Headers
from cardtable.api.http_replies import EVENT_STREAM, send_problem
from cardtable.runtime.support.error_reporting import as_refusal
from cardtable.tables.callers import Caller
from cardtable.wire.encoding.json_out import to_json
from cardtable.wire.gen.service_pb2 import WatchTableRequest
from cardtable.wire.outbound.problems import problem
from cardtable.wire.outbound.replies import Update

# Proxies that compress or buffer a reply would hold updates back.
STREAM_HEADERS = ((b"cache-control", b"no-store, no-transform"), (b"x-accel-buffering", b"no"))
_HEADERS = ((b"content-type", EVENT_STREAM.encode()), *STREAM_HEADERS)
_HEARTBEAT = b": heartbeat\n\n"


class Flow(Protocol):
    write_paused: bool

    async def drain(self) -> None: ...


class EventWriter:
    """Writes a reply's events straight to its transport, so that an update need wake no task."""

    __slots__ = ("_chunked", "_flow", "_transport")

    def __init__(self, transport: asyncio.Transport, flow: Flow, *, chunked: bool) -> None:
        self._transport = transport
        self._flow = flow
        self._chunked = chunked

    @property
    def writable(self) -> bool:
        return not (self._flow.write_paused or self._transport.is_closing())

    async def drain(self) -> None:
        await self._flow.drain()

    def send(self, update: Update) -> None:
        self.write(b"id: %b\ndata: %b\n\n" % (update.cursor.encode(), update.json()))

    def write(self, event: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(b"%x\r\n%b\r\n" % (len(event), event) if self._chunked else event)


class WatchEndpoint(Endpoint):
    async def _answer(
        self,
        caller: Caller,
        request: WatchTableRequest,
        headers: Headers,
        scope: Scope,
        receive: Receive,
        send: Send,
    ) -> None:
        # A client that reconnects keeps its first URL, so the header is the newer of the two.
        if last_event_id := headers.get(b"last-event-id"):
            request.cursor = last_event_id.decode("latin-1")
        stream = asyncio.create_task(self._stream(caller, request, scope, send))
        try:
            # This also comes once the reply is complete.
            while (await receive())["type"] != "http.disconnect":
                pass
        finally:
            stream.cancel()

    async def _stream(
        self, caller: Caller, request: WatchTableRequest, scope: Scope, send: Send
    ) -> None:
        writer: EventWriter | None = None
        try:
            with self._service.watch(caller, request) as watch:
                async for update in watch:
                    if writer is None:
                        writer = scope["connection"].event_writer()
                        await send(
                            {"type": "http.response.start", "status": 200, "headers": _HEADERS}
                        )
                        if scope["method"] == "HEAD":
                            break
                        watch.outlet = writer
                    if update is None:
                        writer.write(_HEARTBEAT)
                    else:
                        writer.send(update)
                    await writer.drain()
        except Exception as error:
            if writer is None:
                await send_problem(send, as_refusal(error))
                return
            writer.write(b"event: error\ndata: %b\n\n" % to_json(problem(as_refusal(error))))
        await send({"type": "http.response.body"})
