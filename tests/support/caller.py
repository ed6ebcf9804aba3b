"""One caller for both protocols: the fields go in, and come out, as JSON has them."""

import json
from dataclasses import dataclass, replace
from urllib.parse import quote

import grpc
from google.protobuf.json_format import MessageToDict, ParseDict

from cardtable.wire.gen import service_pb2
from tests.support.errors import Refused
from tests.support.waiting import PATIENCE
from tests.support.watch import Watch, grpc_stream, sse_stream

PROTOCOLS = ("rest", "grpc")
SERVICE = "cardtable.v1.CardTableService"

# Written out, not read from the proto, so that a route which moves fails the tests.
_T = "/v1/tables/{}"
ROUTES = {
    "IssueToken": ("POST", "/v1/tokens"),
    "BanPlayer": ("POST", "/v1/players/ban"),
    "UnbanPlayer": ("POST", "/v1/players/unban"),
    "RenamePlayer": ("POST", "/v1/players/rename"),
    "ErasePlayer": ("POST", "/v1/players/erase"),
    "CreateTable": ("POST", "/v1/tables"),
    "GetTable": ("GET", _T),
    "ListTables": ("GET", "/v1/tables"),
    "JoinTable": ("POST", f"{_T}/join"),
    "QuickJoin": ("POST", "/v1/quick-join"),
    "JoinByCode": ("POST", "/v1/join"),
    "Rematch": ("POST", f"{_T}/rematch"),
    "LeaveTable": ("POST", f"{_T}/leave"),
    "Deal": ("POST", f"{_T}/deal"),
    "DeclareContract": ("POST", f"{_T}/declare-contract"),
    "Play": ("POST", f"{_T}/play"),
    "Pass": ("POST", f"{_T}/pass"),
    "Interrupt": ("POST", f"{_T}/interrupt"),
    "Reveal": ("POST", f"{_T}/reveal"),
    "ClaimRedeal": ("POST", f"{_T}/claim-redeal"),
    "SetAutopilot": ("POST", f"{_T}/autopilot"),
    "SuggestMove": ("GET", f"{_T}/suggestion"),
    "PauseTable": ("POST", f"{_T}/pause"),
    "ResumeTable": ("POST", f"{_T}/resume"),
    "UpdateTable": ("PATCH", _T),
    "ReplacePlayer": ("POST", f"{_T}/replace"),
    "CloseTable": ("POST", f"{_T}/close"),
    "DeleteTable": ("DELETE", _T),
    "ListEvents": ("GET", f"{_T}/events"),
    "GetReplay": ("GET", _T + "/deals/{{dealNumber}}/replay"),
    "WatchTable": ("GET", f"{_T}/watch"),
}


@dataclass(frozen=True)
class Caller:
    server: object
    protocol: str
    credential: str | None
    player: str | None = None
    timeout: float = PATIENCE

    def at(self, server):
        return replace(self, server=server)

    def over(self, protocol):
        return replace(self, protocol=protocol)

    def using(self, credential):
        return replace(self, credential=credential, player=None)

    def acting_as(self, player):
        """The same credential, with the `cardtable-player` header."""
        return replace(self, player=player)

    def with_token(self, player, **fields):
        """A player with a token of their own; `fields` go to IssueToken."""
        return self.using(self.call("IssueToken", playerId=player, **fields)["token"])

    @property
    def headers(self):
        bearer = self.credential and f"Bearer {self.credential}"
        headers = {"authorization": bearer, "cardtable-player": self.player}
        return {name: value for name, value in headers.items() if value is not None}

    def call(self, rpc, **fields):
        """Return the reply, or raise `Refused`."""
        return self._rest(rpc, fields) if self.protocol == "rest" else self._grpc(rpc, fields)

    def attempt(self, rpc, **fields):
        """Return the reply, or the refusal's reason."""
        try:
            return self.call(rpc, **fields)
        except Refused as error:
            if error.reason is None:
                raise
            return error.reason

    def watch(self, table_id, cursor=None):
        """Open a watch and wait for its first message, or raise `Refused`."""
        fields = {"tableId": table_id} | ({} if cursor is None else {"cursor": cursor})
        if self.protocol == "rest":
            _, path, query = _route("WatchTable", fields)
            return Watch(*sse_stream(self.server.http_port, path, query, self.headers))
        method = self.server.channel.unary_stream(*_grpc_method("WatchTable"))
        call = method(_request("WatchTable", fields), metadata=list(self.headers.items()))
        return Watch(*grpc_stream(call))

    def _rest(self, rpc, fields):
        method, path, rest = _route(rpc, fields)
        payload = {"json": rest} if method in ("POST", "PATCH") else {"params": rest}
        reply = self.server.http.request(
            method, path, headers=self.headers, timeout=self.timeout, **payload
        )
        body = json.loads(reply.content)
        if reply.status_code != 200:
            raise Refused.from_http(reply.status_code, reply.headers["content-type"], body)
        return body

    def _grpc(self, rpc, fields):
        method = self.server.channel.unary_unary(*_grpc_method(rpc))
        metadata = list(self.headers.items())
        try:
            return method(_request(rpc, fields), metadata=metadata, timeout=self.timeout)
        except grpc.RpcError as error:
            raise Refused.from_grpc(error) from None


def _route(rpc, fields):
    method, path = ROUTES[rpc]
    rest = dict(fields)
    if "{}" in path:
        path = path.format(quote(rest.pop("tableId"), safe=""))
    if "{dealNumber}" in path:
        path = path.format(dealNumber=rest.pop("dealNumber"))
    return method, path, rest


def _request(rpc, fields):
    return ParseDict(fields, getattr(service_pb2, f"{rpc}Request")())


def _grpc_method(rpc):
    def read(data):
        message = getattr(service_pb2, f"{rpc}Response").FromString(data)
        return MessageToDict(message, always_print_fields_with_no_presence=True)

    return f"/{SERVICE}/{rpc}", lambda request: request.SerializeToString(), read
