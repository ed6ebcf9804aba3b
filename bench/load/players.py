"""A player on each of cardtable's transports. Each sends `requestId` and `turnNumber`."""

import asyncio
import secrets
import uuid
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple, Protocol

import grpc
import picows

from bench.load import bare_http
from bench.rig.servers import HOST, Door
from cardtable.wire.gen import move_pb2, service_pb2, session_pb2

SERVICE = "/cardtable.v1.CardTableService/"
CALLS = {
    move_pb2.MOVE_KIND_DECLARE_CONTRACT: ("DeclareContract", service_pb2.DeclareContractRequest),
    move_pb2.MOVE_KIND_PLAY: ("Play", service_pb2.PlayRequest),
}
ROUTES = {"MOVE_KIND_DECLARE_CONTRACT": "declare-contract", "MOVE_KIND_PLAY": "play"}


class View(NamedTuple):
    deal_number: int
    turn: int
    to_act: int | None
    legal_moves: Sequence[Any]


class Seat(NamedTuple):
    door: Door
    table_id: str
    token: str
    saw: Callable[[View], None]

    def show(self, update: Any) -> None:
        self.saw(_view(update.table))


def _view(table: Any) -> View:
    to_act = table.to_act if table.HasField("to_act") else None
    return View(table.deal_number, table.turn_number, to_act, table.you.legal_moves)


class Player(Protocol):
    async def connect(self) -> None: ...

    def send(self, move: Any, turn_number: int) -> Awaitable[Any] | None: ...

    async def close(self) -> None: ...


def _session_move(move: Any, turn_number: int) -> bytes:
    # The id comes back in the update, so it is as long as those that the client libraries make.
    message = session_pb2.SessionMove(
        move=move, request_id=secrets.token_urlsafe(12), turn_number=turn_number
    )
    return session_pb2.SessionRequest(move=message).SerializeToString()


def _session_start(seat: Seat, *, compact: bool = False) -> bytes:
    start = session_pb2.SessionStart(table_id=seat.table_id, credential=seat.token, compact=compact)
    return session_pb2.SessionRequest(start=start).SerializeToString()


def _take_session_message(data: bytes, take_update: Callable[[Any], None]) -> None:
    message = session_pb2.SessionResponse.FromString(data)
    if message.HasField("update"):
        take_update(message.update)
    elif not message.HasField("heartbeat"):
        raise RuntimeError(str(message))


class WebSocketPlayer(picows.WSListener):
    is_compact = False

    def __init__(self, seat: Seat) -> None:
        self._seat = seat

    async def connect(self) -> None:
        seat = self._seat
        url = f"ws://{HOST}:{seat.door.http_port}/v1/session?table={seat.table_id}"
        self._socket, _ = await picows.ws_connect(lambda: self, url, websocket_handshake_timeout=60)
        self._socket.send(picows.WSMsgType.BINARY, _session_start(seat, compact=self.is_compact))

    def on_ws_frame(self, transport: picows.WSTransport, frame: picows.WSFrame) -> None:
        if frame.msg_type == picows.WSMsgType.BINARY:
            _take_session_message(frame.get_payload_as_bytes(), self.take)

    def take(self, update: Any) -> None:
        self._seat.show(update)

    def send(self, move: Any, turn_number: int) -> None:
        self._socket.send(picows.WSMsgType.BINARY, _session_move(move, turn_number))

    async def close(self) -> None:
        self._socket.disconnect()


class CompactPlayer(WebSocketPlayer):
    """Keeps only the fields that it plays by. Whole tables would take CPU from the server."""

    is_compact = True
    _held: View

    def take(self, update: Any) -> None:
        if update.HasField("table"):
            view = _view(update.table)
        else:
            held, changed, cleared = self._held, _view(update.changes), list(update.cleared)
            to_act = None if "toAct" in cleared else held.to_act
            moves = () if "you.legalMoves" in cleared else held.legal_moves
            view = View(
                changed.deal_number or held.deal_number,
                changed.turn or held.turn,
                to_act if changed.to_act is None else changed.to_act,
                changed.legal_moves or moves,
            )
        self._held = view
        self._seat.saw(view)


class RestPlayer:
    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._path = f"/v1/tables/{seat.table_id}/"

    async def connect(self) -> None:
        seat = self._seat
        self._calls = await bare_http.connect(seat.door.http_port, seat.token)
        self._stream = await bare_http.connect(seat.door.http_port, seat.token)
        self._stream.follow(self._path + "watch", self._take)

    def _take(self, update: dict[str, Any]) -> None:
        table = update["table"]
        moves = table["you"]["legalMoves"]
        self._seat.saw(View(table["dealNumber"], table["turnNumber"], table.get("toAct"), moves))

    def send(self, move: Any, turn_number: int) -> Awaitable[Any]:
        body = {name: value for name, value in move.items() if value and name != "kind"}
        body |= {"turnNumber": turn_number, "requestId": str(uuid.uuid4())}
        return self._calls.request("POST", self._path + ROUTES[move["kind"]], body)

    async def close(self) -> None:
        self._calls.close()
        self._stream.close()


class GrpcPlayer:
    """Has a connection of its own, as the other players have."""

    _reader: asyncio.Task[None]

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._channel = grpc.aio.insecure_channel(
            f"{HOST}:{seat.door.grpc_port}", [("grpc.use_local_subchannel_pool", 1)]
        )
        self._metadata = (("authorization", f"Bearer {seat.token}"),)

    def _read(self, stream: Any, take: Callable[[bytes], None]) -> None:
        async def read() -> None:
            async for data in stream:
                take(data)

        self._reader = asyncio.create_task(read())

    async def close(self) -> None:
        self._reader.cancel()
        await self._channel.close(None)


class GrpcSessionPlayer(GrpcPlayer):
    async def connect(self) -> None:
        session: Any = self._channel.stream_stream(SERVICE + "Session")
        self._stream = session()
        await self._stream.write(_session_start(self._seat))
        self._read(self._stream, lambda data: _take_session_message(data, self._seat.show))

    def send(self, move: Any, turn_number: int) -> Any:
        return self._stream.write(_session_move(move, turn_number))


class GrpcUnaryPlayer(GrpcPlayer):
    async def connect(self) -> None:
        request = service_pb2.WatchTableRequest(table_id=self._seat.table_id).SerializeToString()
        watch: Any = self._channel.unary_stream(SERVICE + "WatchTable")
        self._read(watch(request, metadata=self._metadata), self._take)
        self._calls: dict[str, Any] = {
            rpc: self._channel.unary_unary(SERVICE + rpc) for rpc, _ in CALLS.values()
        }

    def _take(self, data: bytes) -> None:
        self._seat.show(service_pb2.WatchTableResponse.FromString(data))

    def send(self, move: Any, turn_number: int) -> Any:
        rpc, kind = CALLS[move.kind]
        request = kind(
            table_id=self._seat.table_id,
            turn_number=turn_number,
            request_id=str(uuid.uuid4()),
            **{field.name: value for field, value in move.ListFields() if field.name != "kind"},
        )
        return self._calls[rpc](request.SerializeToString(), metadata=self._metadata)


PLAYERS: dict[str, Callable[[Seat], Player]] = {
    "websocket": WebSocketPlayer,
    "websocket_compact": CompactPlayer,
    "rest": RestPlayer,
    "grpc_session": GrpcSessionPlayer,
    "grpc_unary": GrpcUnaryPlayer,
}
