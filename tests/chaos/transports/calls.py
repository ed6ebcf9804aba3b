"""The transports on which a move is a call of its own, beside a watch."""

import base64
import contextlib

import grpc
import msgspec
from google.rpc.error_details_pb2 import ErrorInfo

from cardtable.wire.encoding.json_out import to_json
from cardtable.wire.gen import move_pb2, service_pb2
from tests.chaos.transports.base import HINT, SERVICE, Transport, grpc_call, reason_in
from tests.chaos.transports.http_client import Connection, Failure
from tests.chaos.transports.views import JsonViews, Views

RPCS = {
    move_pb2.MOVE_KIND_DECLARE_CONTRACT: ("DeclareContract", "declare-contract"),
    move_pb2.MOVE_KIND_PLAY: ("Play", "play"),
    move_pb2.MOVE_KIND_PASS: ("Pass", "pass"),
    move_pb2.MOVE_KIND_INTERRUPT: ("Interrupt", "interrupt"),
    move_pb2.MOVE_KIND_REVEAL: ("Reveal", "reveal"),
    move_pb2.MOVE_KIND_CLAIM_REDEAL: ("ClaimRedeal", "claim-redeal"),
}


class GrpcCalls(Transport):
    name = "gRPC calls"

    async def updates(self, cursor):
        method, views = self.route.channel.unary_stream(SERVICE + "WatchTable"), Views()
        with grpc_call(method(_watch_request(self, cursor), metadata=self.metadata)) as call:
            while (data := await call.read()) is not grpc.aio.EOF:
                yield views.after(service_pb2.WatchTableResponse.FromString(data))

    async def move(self, request):
        rpc = RPCS[request.move.kind][0]
        data = _as_call(self.table_id, request).SerializeToString()
        method = self.route.channel.unary_unary(SERVICE + rpc)
        with grpc_call(method(data, metadata=self.metadata)) as call:
            return _acknowledgement(rpc, await call)


class _OverHttp(Transport):
    def __init__(self, route, table_id, credential, **options):
        super().__init__(route, table_id, credential, **options)
        self._calls = Connection.to(route.endpoint, credential)

    def _new_connection(self):
        connection = Connection.to(self.route.endpoint, self.credential, narrow=self.route.narrow)
        return contextlib.closing(connection)

    def close(self):
        self._calls.close()


class Rest(_OverHttp):
    name = "REST and SSE"
    is_json = True

    async def updates(self, cursor):
        path, views = (
            f"/v1/tables/{self.table_id}/watch" + "?compact=true" * self.compact,
            JsonViews(),
        )
        with self._new_connection() as connection:
            async with contextlib.aclosing(connection.events(path, cursor)) as events:
                async for message in events:
                    yield views.after(message)

    async def move(self, request):
        path = f"/v1/tables/{self.table_id}/{RPCS[request.move.kind][1]}"
        body = msgspec.json.decode(to_json(_as_call(self.table_id, request)))
        return JsonViews.of_reply(await self._calls.call(path, body)).update


class _Enveloped(_OverHttp):
    """Subclasses have `stream_type`, and `_check_end` for a reply's last envelope."""

    async def updates(self, cursor):
        request, views = _envelope(_watch_request(self, cursor)), Views()
        with self._new_connection() as connection:
            messages = self._messages(connection, "WatchTable", request)
            async with contextlib.aclosing(messages):
                async for data in messages:
                    yield views.after(service_pb2.WatchTableResponse.FromString(data))

    def _post(self, connection, rpc, content_type, body):
        headers = f"content-type: {content_type}\r\n{HINT}: {self.table_id}\r\n"
        return contextlib.aclosing(connection.post(SERVICE + rpc, headers, body))

    async def _messages(self, connection, rpc, body):
        pending, has_ended = b"", False
        async with self._post(connection, rpc, self.stream_type, body) as pieces:
            async for _, piece in pieces:
                pending += piece
                while len(pending) >= (end := 5 + int.from_bytes(pending[1:5])):
                    has_ended, data, pending = pending[0], pending[5:end], pending[end:]
                    if has_ended:
                        self._check_end(data)
                    else:
                        yield data
        if not has_ended:
            raise Failure


class Connect(_Enveloped):
    name = "Connect"
    stream_type = "application/connect+proto"

    async def move(self, request):
        rpc = RPCS[request.move.kind][0]
        data = _as_call(self.table_id, request).SerializeToString()
        async with self._post(self._calls, rpc, "application/proto", data) as pieces:
            ((status, body),) = [piece async for piece in pieces]
        if status != 200:
            raise _connect_failure(msgspec.json.decode(body))
        return _acknowledgement(rpc, body)

    def _check_end(self, data):
        if error := msgspec.json.decode(data).get("error"):
            raise _connect_failure(error)


class GrpcWeb(_Enveloped):
    name = "gRPC-Web"
    stream_type = "application/grpc-web+proto"

    async def move(self, request):
        rpc = RPCS[request.move.kind][0]
        data = _envelope(_as_call(self.table_id, request).SerializeToString())
        (reply,) = [message async for message in self._messages(self._calls, rpc, data)]
        return _acknowledgement(rpc, reply)

    def _check_end(self, data):
        trailers = dict(line.split(": ", 1) for line in data.decode().splitlines())
        if trailers["grpc-status"] != "0":
            status = base64.b64decode(trailers.get("grpc-status-details-bin", "") + "==")
            raise Failure(reason_in(status))


def _envelope(message):
    return b"\0" + len(message).to_bytes(4) + message


def _connect_failure(error):
    for detail in error.get("details", ()):
        return Failure(ErrorInfo.FromString(base64.b64decode(detail["value"] + "==")).reason)
    return Failure(f"Connect's {error['code']}, with no reason")


def _watch_request(transport, cursor):
    fields = {"table_id": transport.table_id, "cursor": cursor, "compact": transport.compact}
    return service_pb2.WatchTableRequest(**fields).SerializeToString()


def _acknowledgement(rpc, data):
    return Views.of_reply(getattr(service_pb2, f"{rpc}Response").FromString(data)).update


def _as_call(table_id, request):
    given = [*request.ListFields(), *request.move.ListFields()]
    fields = {field.name: value for field, value in given if field.name not in ("move", "kind")}
    return getattr(service_pb2, f"{RPCS[request.move.kind][0]}Request")(table_id=table_id, **fields)
