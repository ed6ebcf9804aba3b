"""Admits a call as REST does, and only then hands it to the library that speaks the protocols."""

import asyncio
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from cardtable.api import calls
from cardtable.api.http.connect.call import Call, Protocols
from cardtable.api.http.connect.content_types import (
    GRPC_WEB_TEXT,
    content_type,
    from_base64,
    query_encoding,
)
from cardtable.api.http.connect.reply import Reply
from cardtable.api.http.rest import Headers, TooLarge, authenticate, read_body, trace
from cardtable.api.http_replies import Header, send_problem
from cardtable.errors import Refusal
from cardtable.runtime.service import Service
from cardtable.wire.encoding.descriptors import RPCS, SERVICE, Rpc

# A browser must be told that a page may read these. A few gRPC-Web errors come in them.
REPLY_HEADERS = ("grpc-status", "grpc-message", "grpc-status-details-bin")
# The library is shown no others. Without those that accept an encoding, it compresses no reply:
# that would cost more than the call, and a reply's size could give away a secret in it.
_PROTOCOL_HEADERS = (
    b"connect-content-encoding",
    b"connect-protocol-version",
    b"connect-timeout-ms",
    b"content-encoding",
    b"grpc-encoding",
    b"grpc-timeout",
)


def connect_routes(service: Service) -> list[Route]:
    """A session is left out, since HTTP/1.1 has no stream from the client."""
    library = _Library()
    return [
        Route(
            f"/{SERVICE.full_name}/{rpc.name}",
            _Endpoint(service, rpc, library),
            methods=["POST", "GET"] if rpc.only_reads and not rpc.server_streams else ["POST"],
        )
        for rpc in RPCS
        if not rpc.client_streams
    ]


class _Library:
    """Loaded by the first call, since it brings a protobuf runtime of its own."""

    def __init__(self) -> None:
        self._loading: asyncio.Future[Protocols] | None = None

    async def protocols(self) -> Protocols:
        if self._loading is None:
            self._loading = asyncio.get_running_loop().run_in_executor(None, _load)
        return await asyncio.shield(self._loading)


def _load() -> Protocols:
    from cardtable.api.http.connect.protocols import serve

    return serve


class _Endpoint:
    def __init__(self, service: Service, rpc: Rpc, library: _Library) -> None:
        self._service = service
        self._rpc = rpc
        self._library = library

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        service, rpc = self._service, self._rpc
        headers: Headers = dict(scope["headers"])
        try:
            kind, encoding = content_type(rpc, scope["method"], headers)
        except Refusal as refusal:  # The caller speaks neither protocol, so this is in REST's form.
            await send_problem(send, calls.refused(service, rpc.name, refusal))
            return
        is_text = kind.startswith(GRPC_WEB_TEXT)
        reply = Reply(scope, send, streams=rpc.server_streams, in_base64=is_text)
        request = _request(scope, kind.replace(b"-text", b""))
        body, unread = b"", None
        call: Call | Refusal
        try:
            body = await read_body(headers, receive)
            caller = await authenticate(service, scope, headers)
            scope["connection"].identified()
            size = len(body) + len(query := scope["query_string"])
            service.admit(caller, size)
            if scope["method"] != "POST":
                encoding, request["query_string"] = query_encoding(query), query
            if is_text:
                body = from_base64(body)
            request["headers"] += _protocol_headers(headers)
            call = Call(service, rpc, caller, trace(scope, headers), encoding, size)
        except ClientDisconnect:
            return
        except TooLarge as too_large:
            call, unread = calls.refused(service, rpc.name, calls.too_large()), too_large
            calls.untie(unread)
        except Exception as error:
            call, body = calls.refused(service, rpc.name, error), b""
            calls.untie(call)
        serve = await self._library.protocols()
        await serve(call, request, _with_body(body, receive), reply.take)
        await reply.finish(is_last=unread is not None)
        if unread:
            await unread.discard(receive, send)


def _request(scope: Scope, kind: bytes) -> Scope:
    """What the library needs to refuse a call. It sees more only of one that is admitted."""
    return {
        "type": "http",
        "method": scope["method"],
        "path": scope["path"],
        "headers": [(b"content-type", kind)],
        "query_string": b"encoding=json",
    }


def _protocol_headers(headers: Headers) -> list[Header]:
    """The library takes their values for UTF-8."""
    given = [name for name in _PROTOCOL_HEADERS if name in headers]
    return [(name, headers[name].decode("latin-1").encode()) for name in given]


def _with_body(body: bytes, receive: Receive) -> Receive:
    """Gives the body that has already been read, and after it whatever the connection says."""
    waiting = [{"type": "http.request", "body": body}]

    async def again() -> Any:
        return waiting.pop() if waiting else await receive()

    return again
