"""The service's calls over REST. Endpoints are plain ASGI, since FastAPI's parsing is slow."""

from collections.abc import Awaitable
from typing import Any

from google.protobuf.message import Message
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from cardtable.api import calls
from cardtable.api.http_replies import send_json, send_problem
from cardtable.errors import invalid, quoted
from cardtable.runtime.service import Service
from cardtable.runtime.support.error_reporting import as_refusal
from cardtable.runtime.support.tracing import Trace
from cardtable.tables.callers import Caller
from cardtable.wire.encoding.descriptors import RPCS, HttpRule, Rpc
from cardtable.wire.encoding.json_in import given_twice, read_fields
from cardtable.wire.encoding.json_in_text import (
    MAX_VALUES,
    MAX_VALUES_WITH_BOARDS,
    check_depth,
    parse_body,
    parse_query,
)
from cardtable.wire.encoding.pieces import JSON

Headers = dict[bytes, bytes]

_AUTHORIZATION = calls.AUTHORIZATION.encode()
_PLAYER = calls.PLAYER.encode()
_CALLS_WITH_BOARDS = {rpc.name for rpc in RPCS if "boards" in rpc.request.DESCRIPTOR.fields_by_name}


class Endpoint:
    """Serves one unary call."""

    def __init__(self, service: Service, rpc: Rpc, rule: HttpRule) -> None:
        self._service = service
        self._rpc = rpc
        self._rule = rule

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        service = self._service
        headers: Headers = dict(scope["headers"])
        try:
            body = await read_body(headers, receive)
        except ClientDisconnect:
            return
        except TooLarge as unread:
            refusal = calls.refused(service, self._rpc.name, calls.too_large())
            await send_problem(send, refusal, [(b"connection", b"close")], more_body=True)
            await unread.discard(receive, send)
            return
        try:
            check_depth(body)
            caller = await authenticate(service, scope, headers)
            scope["connection"].identified()
            service.admit(caller, len(body) + len(scope["query_string"]))
            request = self._request(scope, body, caller)
        except Exception as error:
            await send_problem(send, calls.refused(service, self._rpc.name, error))
            return
        await self._answer(caller, request, headers, scope, receive, send)

    async def _answer(
        self,
        caller: Caller,
        request: Any,
        headers: Headers,
        scope: Scope,
        receive: Receive,
        send: Send,
    ) -> None:
        try:
            body = await self._service.call(
                self._rpc.name, caller, request, trace(scope, headers), JSON
            )
        except Exception as error:
            await send_problem(send, as_refusal(error))
        else:
            await send_json(send, body)

    def _request(self, scope: Scope, body: bytes, caller: Caller) -> Message:
        """The request, from the body, the query string and the path."""
        message = self._rpc.request.DESCRIPTOR
        fields = json_fields(self._rpc, body, caller)
        if query := scope["query_string"]:
            for name, value in read_fields(message, parse_query(query)).items():
                field = message.fields_by_name[name].json_name
                if self._rule.has_body:
                    raise invalid(field, f"Send {field} in the JSON body, not in the URL")
                if name in fields:
                    raise given_twice(field)
                fields[name] = value
        for name, value in scope["path_params"].items():
            if name != "table_id":  # That is text, and any other is a number.
                value = read_fields(message, {message.fields_by_name[name].json_name: value})[name]
            if (other := fields.get(name)) and other != value:
                field = message.fields_by_name[name].json_name
                detail = f"{field} is {quoted(str(other))}, but the path has {quoted(str(value))}"
                raise invalid(field, detail)
            fields[name] = value
        return self._rpc.request(**fields)


def authenticate(service: Service, scope: Scope, headers: Headers) -> Awaitable[Caller]:
    if len(headers) != len(scope["headers"]):
        calls.check_sent_once([name.decode("latin-1") for name, _ in scope["headers"]])
    player = headers.get(_PLAYER)
    return service.authenticate(
        calls.bearer(headers.get(_AUTHORIZATION, b"").decode("latin-1")),
        None if player is None else player.decode("latin-1"),
    )


def trace(scope: Scope, headers: Headers) -> Trace:
    return Trace(scope["request_id"], headers.get(b"traceparent", b"").decode("latin-1"))


def json_fields(rpc: Rpc, body: bytes, caller: Caller) -> dict[str, Any]:
    """The fields in a body that has passed `check_depth`."""
    if not body:
        return {}
    # Values are dear to read, so only those who may send boards may send that many.
    may_send_boards = caller.is_portal and rpc.name in _CALLS_WITH_BOARDS
    most = MAX_VALUES_WITH_BOARDS if may_send_boards else MAX_VALUES
    return read_fields(rpc.request.DESCRIPTOR, parse_body(body, most))


class TooLarge(Exception):
    def __init__(self, more_body: bool) -> None:
        self._more_body = more_body

    async def discard(self, receive: Receive, send: Send) -> None:
        """Read the rest of the request, and only then end its refusal.

        Closing on unread bytes resets the connection, and the client would lose the reply.
        """
        while self._more_body:
            self._more_body = (await receive()).get("more_body", False)
        await send({"type": "http.response.body"})


async def read_body(headers: Headers, receive: Receive) -> bytes:
    if length := headers.get(b"content-length"):
        # The parser has checked that it is a number, though it may have many leading zeros.
        if float(length) > calls.MAX_REQUEST_BYTES:
            raise TooLarge(more_body=True)
    elif b"transfer-encoding" not in headers:
        return b""
    body = b""
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        body += bytes(message["body"])
        if len(body) > calls.MAX_REQUEST_BYTES:
            raise TooLarge(message["more_body"])
        if not message["more_body"]:
            return body
