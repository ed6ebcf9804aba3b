"""A stand-in for a later release, which sends what these clients have never heard of."""

import contextlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import grpc
import pytest
from google.protobuf.any_pb2 import Any
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status
from grpc_status.rpc_status import to_status
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from cardtable_client import Move, Table, TableEvent
from cardtable_client.gen.service_pb2 import GetTableResponse
from cardtable_client.gen.session_pb2 import SessionRequest, SessionResponse
from tests.clients.kit import fails, versions
from tests.support.caller import SERVICE
from tests.support.ports import free_port

UNKNOWN_FIELD = b"\xc2\x3e\x03new"  # Number 1000, a string.
UNKNOWN_VALUE = 99
AHEAD = timedelta(hours=5)


def newer(message):
    return type(message).FromString(message.SerializeToString() + UNKNOWN_FIELD)


MOVE = newer(Move(kind=UNKNOWN_VALUE, cards=["2C"]))


def table(version):
    you = {"hand": ["2C"], "legal_moves": [MOVE]}
    view = Table(id="t", game=UNKNOWN_VALUE, version=version, cursor=str(version), you=you)
    view.server_time.FromDatetime(datetime.now(UTC) + AHEAD)
    return newer(view)


class NewerServer:
    """Answers a call, and a move, first with a new reason to try again."""

    def __init__(self):
        self.moves = []
        self.calls = 0
        self.http_port, self.grpc_port = free_port(), free_port()
        self._http = serve(self._socket, "127.0.0.1", self.http_port, process_request=self._rest)
        threading.Thread(target=self._http.serve_forever, daemon=True).start()
        handlers = {
            "GetTable": grpc.unary_unary_rpc_method_handler(self._get_table),
            "Session": grpc.stream_stream_rpc_method_handler(lambda asked, _: self._session(asked)),
        }
        handler = grpc.method_handlers_generic_handler(SERVICE, handlers)
        self._grpc = grpc.server(ThreadPoolExecutor(), [handler])
        self._grpc.add_insecure_port(f"127.0.0.1:{self.grpc_port}")
        self._grpc.start()

    def close(self):
        self._http.shutdown()
        self._grpc.stop(0).wait()

    def _get_table(self, request, context):
        self.calls += 1
        if b"haunted" in request or self.calls == 1:
            reason, code = ("HAUNTED", 9) if b"haunted" in request else ("RESTING", 14)
            info = Any()
            info.Pack(ErrorInfo(domain="cardtable", reason=reason))
            context.abort_with_status(to_status(Status(code=code, message="New", details=[info])))
        return GetTableResponse(table=table(1)).SerializeToString() + UNKNOWN_FIELD

    def _rest(self, connection, request):
        if request.path.startswith("/v1/session"):
            return None
        self.calls += 1
        if "haunted" in request.path or self.calls == 1:
            reason, status = ("HAUNTED", 409) if "haunted" in request.path else ("RESTING", 503)
            body = {"status": status, "reason": reason, "detail": "New", "new": 1}
            return connection.respond(status, json.dumps(body))
        you = {"hand": ["2C"], "legalMoves": [{"kind": "MOVE_KIND_NEW", "new": {}}]}
        view = {"id": "t", "game": "GAME_NEW", "seats": [{"bot": "BOT_NEW"}], "you": you}
        return connection.respond(200, json.dumps({"table": view | {"new": [1]}, "new": None}))

    def _socket(self, connection):
        with contextlib.suppress(ConnectionClosed):
            for response in self._session(iter(connection)):
                connection.send(response)

    def _session(self, requests):
        def response(**kind):
            return SessionResponse(**kind).SerializeToString()

        if b"haunted" in next(requests):
            yield response(error={"status": 409, "reason": "HAUNTED"})
            return
        yield UNKNOWN_FIELD
        yield response(update={"table": table(8), "events": [newer(TableEvent(version=8))]})
        for request in requests:
            move = SessionRequest.FromString(request).move
            self.moves.append(move)
            if len(self.moves) == 1:
                problem = {"status": 503, "reason": "RESTING"}
                yield response(refusal={"request_id": move.request_id, "problem": problem})
                continue
            yield response(update={"table": table(9), "events": [{"version": 9}]})
            yield response(update={"table": table(3), "reset": True})
            answer = {"events": [{"version": 4}], "request_ids": [move.request_id]}
            yield response(update={"table": table(4), **answer})


@pytest.fixture
def server(servers):
    return servers.add(NewerServer())


@pytest.fixture
def replicas(server):
    return [server]


def test_a_reply_with_unknown_fields_values_and_reasons(server, kit):
    ann = kit.player("token")
    view = ann.get_table("t")
    assert (view.id, list(view.you.hand), server.calls) == ("t", ["2C"], 2)
    with fails("INVALID_REQUEST"):
        ann.move(view, view.you.legal_moves[0])
    with fails("HAUNTED"):
        ann.get_table("haunted")
    assert server.calls == 3


def test_a_session_with_unknown_messages_events_and_moves(server, kit):
    session, _ = kit.follow(kit.player("token"), "t")
    first = next(session)
    assert first.table.game == UNKNOWN_VALUE
    assert [event.WhichOneof("kind") for event in first.events] == [None]
    assert abs(session.server_now() - datetime.now(UTC) - AHEAD) < timedelta(minutes=1)

    session.move(first.table, first.table.you.legal_moves[0])
    refused, accepted = server.moves
    assert refused == accepted
    assert accepted.move == MOVE

    # The reset undid event 9 before it was read.
    after = next(session)
    assert (after.reset, after.table.version, versions(after.events)) == (True, 4, [4])


def test_a_session_ends_with_the_reason_in_its_last_message(kit):
    """Whatever status or close code follows it, since a proxy may replace those."""
    with fails("HAUNTED"):
        next(kit.follow(kit.player("token"), "haunted")[0])
