"""All that uses the connectrpc library: envelopes, trailers, gzip, deadlines and errors' forms."""

import asyncio
from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any

from connectrpc.code import Code
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.server import ConnectASGIApplication, Endpoint
from google.rpc import code_pb2
from protobuf import wkt
from starlette.types import Receive, Scope, Send

from cardtable.api import calls
from cardtable.api.http.connect.call import Call
from cardtable.api.http.connect.content_types import ENCODINGS
from cardtable.errors import Refusal, invalid
from cardtable.runtime.support.error_reporting import as_refusal
from cardtable.wire.encoding.descriptors import RPCS, SERVICE, Rpc
from cardtable.wire.outbound.problems import STATUSES

# The library has no way to pass a value of ours to its handlers.
_CALL: ContextVar[Call | Refusal] = ContextVar("call")
# The caller went away, or its own deadline passed.
_NOT_REFUSALS = (Code.CANCELED, Code.DEADLINE_EXCEEDED)


async def serve(call: Call | Refusal, scope: Scope, receive: Receive, send: Send) -> None:
    token = _CALL.set(call)
    try:
        await _APPLICATION(scope, receive, send)
    finally:
        _CALL.reset(token)


def _admitted() -> Call:
    call = _CALL.get()
    if isinstance(call, Refusal):
        raise _connect_error(call)
    return call


def _connect_error(refusal: Refusal) -> ConnectError:
    info = calls.error_info(refusal)
    type_url = f"type.googleapis.com/{info.DESCRIPTOR.full_name}"
    detail = wkt.Any(type_url=type_url, value=info.SerializeToString())
    code = Code[code_pb2.Code.Name(STATUSES[refusal.reason].grpc_code)]
    error = ConnectError(code, refusal.detail, [detail])
    asyncio.get_running_loop().call_soon(calls.untie, error)
    return error


class _Refusals:
    """An interceptor that gives every failure a reason, the library's own failures too."""

    async def on_start(self, context: object) -> Call:
        return _admitted()

    async def on_end(self, call: Call, context: object, error: Exception | None, /) -> None:
        if isinstance(error, ConnectError):
            if error.code in _NOT_REFUSALS:
                return
            if error.code is Code.RESOURCE_EXHAUSTED:
                error = calls.too_large()
            else:
                error = invalid("body", f"The request cannot be read: {error.message[:200]}")
        if error:
            raise _connect_error(as_refusal(error) if call.has_begun else call.refused(error))


class _AsItIs:
    """A codec that leaves messages as bytes."""

    def __init__(self, name: str) -> None:
        self._name = name

    def name(self) -> str:
        return self._name

    def encode(self, message: bytes) -> bytes:
        return message

    def decode(self, data: bytes | bytearray, message_class: type[bytes]) -> bytes:
        return bytes(data)


async def _answer(message: bytes, context: object) -> bytes:
    return await _admitted().answer(message)


def _updates(message: bytes, context: object) -> AsyncIterator[bytes]:
    return _admitted().updates(message)


def _endpoint(rpc: Rpc) -> Any:
    method = MethodInfo(
        name=rpc.name,
        service_name=SERVICE.full_name,
        input=bytes,
        output=bytes,
        idempotency_level=IdempotencyLevel["NO_SIDE_EFFECTS" if rpc.only_reads else "UNKNOWN"],
        stream_type=StreamType.SERVER_STREAM if rpc.server_streams else StreamType.UNARY,
    )
    if rpc.server_streams:
        return Endpoint.server_stream(method, _updates)
    return Endpoint.unary(method, _answer)


class _Application(ConnectASGIApplication[None]):
    def __init__(self) -> None:
        served = [rpc for rpc in RPCS if not rpc.client_streams]
        super().__init__(
            service=None,
            endpoints=lambda _: {f"{self.path}/{rpc.name}": _endpoint(rpc) for rpc in served},
            interceptors=[_Refusals()],
            read_max_bytes=calls.MAX_REQUEST_BYTES,
            codecs=map(_AsItIs, ENCODINGS),
        )

    @property
    def path(self) -> str:
        return f"/{SERVICE.full_name}"


_APPLICATION: Any = _Application()
