"""The four ways to follow a table and move at it, behind one interface.

`updates(cursor)` yields a `View` for each update of one connection. `move(request)` takes a
SessionMove and returns the `Update` that acknowledged it. Both raise `Failure`.
"""

import asyncio
import contextlib
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

import grpc
import msgspec
from google.rpc import error_details_pb2, status_pb2
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from cardtable.wire.encoding.json_out import to_json
from cardtable.wire.gen import move_pb2, service_pb2, session_pb2
from tests.chaos.checks.journal import Update
from tests.chaos.play.http_client import Connection, Failure, connected_socket

SERVICE = "/cardtable.v1.CardTableService/"
RPCS = {
    move_pb2.MOVE_KIND_DECLARE_CONTRACT: ("DeclareContract", "declare-contract"),
    move_pb2.MOVE_KIND_PLAY: ("Play", "play"),
    move_pb2.MOVE_KIND_PASS: ("Pass", "pass"),
    move_pb2.MOVE_KIND_INTERRUPT: ("Interrupt", "interrupt"),
    move_pb2.MOVE_KIND_REVEAL: ("Reveal", "reveal"),
}


class View(NamedTuple):
    update: Update
    turn_number: int
    deal_number: int
    legal_moves: Sequence
    has_ended: bool


class Route:
    """The way to a balancer or a replica, for the clients of one table."""

    def __init__(self, endpoint, *, narrow=False):
        self.endpoint = endpoint
        self.narrow = narrow
        self._channel = None

    @property
    def channel(self):
        if self._channel is None:
            options = {
                "grpc.enable_http_proxy": 0,
                "grpc.enable_retries": 0,
                "grpc.use_local_subchannel_pool": 1,
                "grpc.initial_reconnect_backoff_ms": 100,
                "grpc.max_reconnect_backoff_ms": 500,
                "grpc.http2.bdp_probe": 0,
            }
            address = self.endpoint.grpc_address
            self._channel = grpc.aio.insecure_channel(address, list(options.items()))
        return self._channel

    async def close(self):
        if channel := self._channel:
            self._channel = None
            await channel.close()


class Transport:
    def __init__(self, route, table_id, credential):
        self.route = route
        self.table_id = table_id
        self.credential = credential
        self.metadata = (("authorization", f"Bearer {credential}"),)

    def close(self):
        pass


class Rest(Transport):
    name = "REST and SSE"

    def __init__(self, route, table_id, credential):
        super().__init__(route, table_id, credential)
        self._calls = Connection.to(route.endpoint, credential)

    async def updates(self, cursor):
        connection = Connection.to(self.route.endpoint, self.credential, narrow=self.route.narrow)
        events = connection.events(f"/v1/tables/{self.table_id}/watch", cursor)
        with contextlib.closing(connection):
            async with contextlib.aclosing(events):
                async for message in events:
                    yield _json_view(message)

    async def move(self, request):
        path = f"/v1/tables/{self.table_id}/{RPCS[request.move.kind][1]}"
        body = msgspec.json.decode(to_json(_as_call(self.table_id, request)))
        return _json_view(await self._calls.call(path, body)).update

    def close(self):
        self._calls.close()


class GrpcCalls(Transport):
    name = "gRPC calls"

    async def updates(self, cursor):
        request = service_pb2.WatchTableRequest(table_id=self.table_id, cursor=cursor)
        method = self.route.channel.unary_stream(SERVICE + "WatchTable")
        with _grpc_call(method(request.SerializeToString(), metadata=self.metadata)) as call:
            while (data := await call.read()) is not grpc.aio.EOF:
                message = service_pb2.WatchTableResponse.FromString(data)
                yield _view(message, message.reset)

    async def move(self, request):
        rpc = RPCS[request.move.kind][0]
        data = _as_call(self.table_id, request).SerializeToString()
        method = self.route.channel.unary_unary(SERVICE + rpc)
        with _grpc_call(method(data, metadata=self.metadata)) as call:
            return _view(getattr(service_pb2, f"{rpc}Response").FromString(await call)).update


class Session(Transport):
    """Subclasses have `_connection()`, which gives a way to send and the messages that come."""

    _send = None
    _waiting = ("", None)

    async def updates(self, cursor):
        start = {"table_id": self.table_id, "cursor": cursor, "credential": self.credential}
        try:
            async with self._connection() as (send, receive):
                await send(session_pb2.SessionRequest(start=start).SerializeToString())
                self._send = send
                while data := await receive():
                    message = session_pb2.SessionResponse.FromString(data)
                    match message.WhichOneof("kind"):
                        case "update":
                            view = _view(message.update, message.update.reset)
                            for request_id in message.update.request_ids:
                                self._answer(request_id, view.update)
                            yield view
                        case "refusal":
                            refusal = message.refusal
                            self._answer(refusal.request_id, Failure(refusal.problem.reason))
                        case "error":
                            raise Failure(message.error.reason)
        finally:
            self._send = None
            self._answer(self._waiting[0], Failure())

    async def move(self, request):
        if self._send is None:
            raise Failure
        answer = asyncio.get_running_loop().create_future()
        self._waiting = request.request_id, answer
        data = session_pb2.SessionRequest(move=request).SerializeToString()
        # A send that fails also ends the stream, which answers the move.
        with contextlib.suppress(WebSocketException):
            await self._send(data)
        if isinstance(result := await answer, Failure):
            raise result
        return result

    def _answer(self, request_id, result):
        waiting_for, answer = self._waiting
        if answer and request_id == waiting_for and not answer.done():
            answer.set_result(result)


class WebSocket(Session):
    name = "WebSocket"

    @contextlib.asynccontextmanager
    async def _connection(self):
        try:
            port, address = self.route.endpoint.http_port, self.route.endpoint.host.address
            made = await connected_socket(port, address=address, narrow=self.route.narrow)
            line = await connect(
                "ws://cardtable/v1/session",
                sock=made,
                compression=None,
                ping_interval=None,
                open_timeout=30,
                max_queue=4,
            )
            with contextlib.ExitStack() as stack:
                stack.callback(line.transport.abort)
                messages = aiter(line)
                yield line.send, lambda: anext(messages, None)
        except (OSError, WebSocketException) as error:
            raise Failure from error


class GrpcSession(Session):
    name = "gRPC session"

    @contextlib.asynccontextmanager
    async def _connection(self):
        method = self.route.channel.stream_stream(SERVICE + "Session")
        with _grpc_call(method(metadata=self.metadata)) as call:

            async def send(data):
                # A write that fails also ends the call, and the next read says why.
                with contextlib.suppress(Failure, asyncio.InvalidStateError), _grpc_errors():
                    await call.write(data)

            yield send, call.read


TRANSPORTS = (WebSocket, GrpcSession, Rest, GrpcCalls)


@contextlib.contextmanager
def _grpc_call(call):
    try:
        with _grpc_errors():
            yield call
    finally:
        call.cancel()


@contextlib.contextmanager
def _grpc_errors():
    try:
        yield
    except grpc.aio.AioRpcError as error:
        info = error_details_pb2.ErrorInfo(reason="BROKEN")
        for name, value in error.trailing_metadata() or ():
            if name == "grpc-status-details-bin":
                for detail in status_pb2.Status.FromString(value).details:
                    detail.Unpack(info)
        raise Failure(info.reason) from None
    except asyncio.CancelledError:
        # This is also how grpc.aio says that another task has cancelled the call.
        if asyncio.current_task().cancelling():
            raise
        raise Failure from None


def _as_call(table_id, request):
    given = [*request.ListFields(), *request.move.ListFields()]
    fields = {field.name: value for field, value in given if field.name not in ("move", "kind")}
    return getattr(service_pb2, f"{RPCS[request.move.kind][0]}Request")(table_id=table_id, **fields)


def _view(message, reset=False):
    table = message.table
    you = table.you
    update = Update(
        time.time(),
        sys.intern(table.cursor),
        table.version,
        reset,
        tuple([(event.version, event.SerializeToString()) for event in message.events]),
        you.seat if table.HasField("you") else None,
        sys.intern(" ".join(you.hand)),
    )
    ended = table.HasField("result")
    return View(update, table.turn_number, table.deal_number, you.legal_moves, ended)


def _json_view(message):
    table = message["table"]
    you = table.get("you", {})
    update = Update(
        time.time(),
        sys.intern(table["cursor"]),
        table["version"],
        message.get("reset", False),
        tuple([(e["version"], msgspec.json.encode(e)) for e in message["events"]]),
        you.get("seat"),
        sys.intern(" ".join(you.get("hand", ()))),
    )
    moves = [
        move_pb2.Move(
            kind=move["kind"],
            cards=move["cards"],
            contract=move.get("contract"),
            trump_suit=move.get("trumpSuit"),
        )
        for move in you.get("legalMoves", ())
    ]
    return View(update, table["turnNumber"], table["dealNumber"], moves, "result" in table)
