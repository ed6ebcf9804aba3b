"""A live session over any transport. Messages go in and come out as JSON has them."""

import json
import queue
from contextlib import contextmanager, suppress

import grpc
import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from cardtable.wire.gen.session_pb2 import SessionRequest, SessionResponse
from tests.api import raw
from tests.support.caller import SERVICE
from tests.support.errors import Refused
from tests.support.waiting import PATIENCE


def encoded(**request):
    return ParseDict(request, SessionRequest()).SerializeToString()


class _Session:
    def __init__(self):
        self.updates = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def table(self):
        return self.updates[-1]["table"]

    @property
    def versions(self):
        return [event["version"] for update in self.updates for event in update["events"]]

    def send(self, **request):
        self.send_bytes(encoded(**request))

    def start(self, table, credential, **fields):
        """Send `start`, and return the first update."""
        self.send(start={"tableId": table.id, "credential": credential, **fields})
        return self.next()["update"]

    def move(self, request_id, kind, cards="", **fields):
        move = {"kind": f"MOVE_KIND_{kind}", "cards": cards.split()}
        self.send(move={"move": move, "requestId": request_id, **fields})

    def next(self, *, heartbeats=False):
        """The next message, or None at a normal end, or raise the refusal that ended it."""
        while (data := self._receive()) is not None:
            message = self._decode(data)
            if "error" in message:
                refusal = Refused.from_problem(message["error"])
                self._expect_end(refusal)
                raise refusal
            if "update" in message:
                self.updates.append(message["update"])
            if heartbeats or "heartbeat" not in message:
                return message
        return None

    def _decode(self, data):
        response = SessionResponse.FromString(data)
        return MessageToDict(response, always_print_fields_with_no_presence=True)

    def answer(self, request_id):
        """Read to a move's answer: the update that accepts it, or the refusal's reason."""
        while True:
            message = self.next()
            if "refusal" in message:
                assert message["refusal"]["requestId"] == request_id
                return message["refusal"]["problem"]["reason"]
            if request_id in message["update"]["requestIds"]:
                return message["update"]

    def until_version(self, version):
        while self.table["version"] < version:
            assert self.next()

    def until_end(self):
        while self.next():
            pass


class WebSocketSession(_Session):
    def __init__(self, server, *, query="", **options):
        super().__init__()
        self.socket = connect(
            f"ws://127.0.0.1:{server.http_port}/v1/session{query}",
            # With these, a test that stops reading soon fills the server's buffer.
            sock=raw.connect(server, small_buffer=True),
            max_queue=1,
            ping_interval=None,
            close_timeout=0.2,
            **options,
        ).__enter__()

    def send_bytes(self, data):
        # The server may close before the last frame is out. The next read says why, as in gRPC.
        with suppress(ConnectionClosed):
            self.socket.send(data)

    def _receive(self):
        try:
            return self.socket.recv(PATIENCE)
        except ConnectionClosed as closed:
            if closed.rcvd is None:
                raise
            self.close_frame = (closed.rcvd.code, closed.rcvd.reason)
            return None

    def _expect_end(self, _):
        assert self._receive() is None

    def close(self):
        self.socket.close()


class JsonSession(WebSocketSession):
    def __init__(self, server, **options):
        super().__init__(server, **{"subprotocols": ["cardtable.v1.json"]} | options)

    def send(self, **request):
        self.send_bytes(json.dumps(request))

    def _decode(self, data):
        assert isinstance(data, str)
        ParseDict(message := json.loads(data), SessionResponse())
        return message


class GrpcSession(_Session):
    def __init__(self, server, metadata=()):
        super().__init__()
        self._outgoing = queue.SimpleQueue()
        self._channel = narrow_channel(server)
        method = self._channel.stream_stream(f"/{SERVICE}/Session")
        self._call = method(iter(self._outgoing.get, None), metadata=metadata, timeout=PATIENCE)

    def send_bytes(self, data):
        self._outgoing.put(data)

    def half_close(self):
        self._outgoing.put(None)

    def _receive(self):
        with grpc_refusals():
            return next(self._call, None)

    def _expect_end(self, announced):
        with pytest.raises(Refused) as status:
            self._receive()
        assert status.value.reason == announced.reason

    def close(self):
        self.half_close()
        self._channel.close()


def narrow_channel(server):
    """A connection of its own, whose flow-control window stays small."""
    options = ["grpc.enable_http_proxy", "grpc.http2.bdp_probe"]
    own = [("grpc.use_local_subchannel_pool", 1), *((name, 0) for name in options)]
    return grpc.insecure_channel(server.grpc_address, options=own)


@contextmanager
def grpc_refusals():
    try:
        yield
    except grpc.RpcError as error:
        raise Refused.from_grpc(error) from None


TRANSPORTS = {"websocket": WebSocketSession, "json": JsonSession, "grpc": GrpcSession}
