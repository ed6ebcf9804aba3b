"""The transports on which one connection carries both the updates and the moves."""

import asyncio
import contextlib
import socket

import msgspec
import picows

from cardtable.wire.encoding.json_out import to_json
from cardtable.wire.gen.session_pb2 import SessionRequest, SessionResponse
from tests.chaos.transports.base import SERVICE, Transport, grpc_call, grpc_errors
from tests.chaos.transports.http_client import Failure, connected_socket
from tests.chaos.transports.views import JsonViews, Views

MOST_UNREAD = 4


class Session(Transport):
    """Subclasses have `_connection()`, which gives a way to send and a way to receive."""

    _send = None
    _waiting = ("", None)

    async def updates(self, cursor):
        start = {"table_id": self.table_id, "cursor": cursor, "credential": self.credential}
        views, read = (JsonViews(), self._read_json) if self.is_json else (Views(), self._read)
        try:
            async with self._connection() as (send, receive):
                await send(SessionRequest(start=start | {"compact": self.compact}))
                self._send = send
                while data := await receive():
                    if view := read(data, views):
                        yield view
        finally:
            self._send = None
            self._answer(self._waiting[0], Failure())

    async def move(self, request):
        if self._send is None:
            raise Failure
        answer = asyncio.get_running_loop().create_future()
        self._waiting = request.request_id, answer
        # A send that fails also ends the stream, which answers the move.
        await self._send(SessionRequest(move=request))
        if isinstance(result := await answer, Failure):
            raise result
        return result

    def _read(self, data, views):
        message = SessionResponse.FromString(data)
        match message.WhichOneof("kind"):
            case "update":
                update = message.update
                return self._acknowledge(update.request_ids, views.after(update))
            case "refusal":
                self._answer(message.refusal.request_id, Failure(message.refusal.problem.reason))
            case "error":
                raise Failure(message.error.reason)
        return None

    def _read_json(self, data, views):
        match msgspec.json.decode(data):
            case {"update": update}:
                return self._acknowledge(update["requestIds"], views.after(update))
            case {"refusal": refusal}:
                self._answer(refusal["requestId"], Failure(refusal["problem"]["reason"]))
            case {"error": error}:
                raise Failure(error["reason"])
        return None

    def _acknowledge(self, request_ids, view):
        for request_id in request_ids:
            self._answer(request_id, view.update)
        return view

    def _answer(self, request_id, result):
        waiting_for, answer = self._waiting
        if answer and request_id == waiting_for and not answer.done():
            answer.set_result(result)


class WebSocket(Session):
    name = "WebSocket"

    @contextlib.asynccontextmanager
    async def _connection(self):
        endpoint, frames = self.route.endpoint, _Frames()
        try:
            made = await connected_socket(
                endpoint.http_port, address=endpoint.host.address, narrow=self.route.narrow
            )
            line = await self._shake_hands(made, frames)
        except (OSError, picows.WSError) as error:
            raise Failure from error

        async def send(request):
            if self.is_json:
                line.send(picows.WSMsgType.TEXT, to_json(request))
            else:
                line.send(picows.WSMsgType.BINARY, request.SerializeToString())

        try:
            yield send, frames.next
        finally:
            line.disconnect(graceful=False)

    async def _shake_hands(self, made, frames):
        headers = {"Sec-WebSocket-Protocol": "cardtable.v1.json"} if self.is_json else {}
        try:
            line, _ = await picows.ws_connect(
                lambda: frames,
                f"ws://cardtable/v1/session?table={self.table_id}",
                socket_factory=lambda _: made,
                websocket_handshake_timeout=30,
                extra_headers=headers,
            )
        except asyncio.CancelledError:
            # picows would leave its transport open. This makes it read an end, and close.
            with contextlib.suppress(OSError):
                made.shutdown(socket.SHUT_RDWR)
            raise
        return line


class JsonWebSocket(WebSocket):
    name = "JSON WebSocket"
    is_json = True


class _Frames(picows.WSListener):
    """Stops reading when its messages are not taken, so that the server feels a stall."""

    def __init__(self):
        self._unread = asyncio.Queue()
        self._paused = None

    def on_ws_frame(self, transport, frame):
        if frame.msg_type == picows.WSMsgType.CLOSE:
            self._unread.put_nowait(b"")
        elif frame.msg_type in (picows.WSMsgType.BINARY, picows.WSMsgType.TEXT):
            self._unread.put_nowait(frame.get_payload_as_bytes())
            if self._unread.qsize() > MOST_UNREAD and not self._paused:
                self._paused = transport.underlying_transport
                self._paused.pause_reading()

    def on_ws_disconnected(self, transport):
        self._paused = None
        self._unread.put_nowait(b"")

    def next(self):
        """To be awaited. The message is empty at the connection's end."""
        if self._paused and self._unread.empty():
            self._paused.resume_reading()
            self._paused = None
        return self._unread.get()


class GrpcSession(Session):
    name = "gRPC session"

    @contextlib.asynccontextmanager
    async def _connection(self):
        method = self.route.channel.stream_stream(SERVICE + "Session")
        with grpc_call(method(metadata=self.metadata)) as call:

            async def send(request):
                # A write that fails also ends the call, and the next read says why.
                with contextlib.suppress(Failure, asyncio.InvalidStateError), grpc_errors():
                    await call.write(request.SerializeToString())

            yield send, call.read
