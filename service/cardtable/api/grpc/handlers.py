"""The service's calls over gRPC. Messages cross grpc.aio as bytes, so that refusals are ours."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any, NoReturn, cast

import grpc
from google.protobuf.message import Message
from google.rpc import status_pb2
from grpc_status import rpc_status

from cardtable.api import calls
from cardtable.api.grpc.stranger import UNWEIGHED_CHECKS, StrangerCall, StrangerLimits
from cardtable.api.grpc.writer import StreamWriter
from cardtable.api.options import Timeouts
from cardtable.errors import Refusal, invalid
from cardtable.runtime.service import Service
from cardtable.runtime.support.error_reporting import as_refusal
from cardtable.runtime.support.tracing import Trace
from cardtable.tables.callers import Caller
from cardtable.wire.encoding.descriptors import Rpc
from cardtable.wire.encoding.pieces import BINARY
from cardtable.wire.outbound.problems import STATUSES

Context = grpc.aio.ServicerContext[bytes, bytes]

_PAIR_BYTES = 256


class GrpcCall:
    """One call in progress."""

    __slots__ = ("_context", "_limits", "_pairs", "_timeouts", "metadata", "trace")

    def __init__(self, context: Context, timeouts: Timeouts, limits: StrangerLimits) -> None:
        self._context = context
        self._timeouts = timeouts
        self._limits = limits
        self._pairs = cast("Sequence[tuple[str, str]]", context.invocation_metadata() or ())
        self.metadata = dict(self._pairs)
        request_id = calls.request_id(self.metadata.get(calls.REQUEST_ID, ""))
        self.trace = Trace(request_id, self.metadata.get("traceparent", ""))
        # In the trailers: initial metadata of our own would cost one more trip through the core.
        context.set_trailing_metadata(((calls.REQUEST_ID, request_id),))

    async def authenticate(self, service: Service) -> Caller:
        if len(self.metadata) != len(self._pairs):
            calls.check_sent_once([name for name, _ in self._pairs])
        credential = calls.bearer(self.metadata.get(calls.AUTHORIZATION, ""))
        player, limits = self.metadata.get(calls.PLAYER), self._limits
        limits.checks_under_way += 1
        try:
            if limits.checks_under_way <= UNWEIGHED_CHECKS:
                return await service.authenticate(credential, player)
            async with self.as_stranger():
                return await service.authenticate(credential, player)
        finally:
            limits.checks_under_way -= 1

    async def read(self) -> bytes | None:
        """The next message, or None after the last."""
        data = await self._context.read()
        if not isinstance(data, bytes):
            return None
        if len(data) > calls.MAX_REQUEST_BYTES:
            raise calls.too_large()
        return data

    def as_stranger(self, more_bytes: int = 0) -> StrangerCall:
        # Metadata is held by gRPC's core as well as here.
        size = sum([2 * (len(name) + len(value)) + _PAIR_BYTES for name, value in self._pairs])
        return StrangerCall(self._limits, self.read, size + more_bytes)

    async def only_message(self, read: Callable[[], Awaitable[bytes | None]]) -> bytes:
        try:
            async with asyncio.timeout(self._timeouts.request):
                data = await read()
        except TimeoutError:
            data = None
        if data is None:
            raise invalid("body", "The call's request message did not arrive")
        return data

    async def admit(self, service: Service, rpc: Rpc) -> tuple[Caller, Message]:
        """Faults are reported in this order: size, credential, rate, form."""
        try:
            caller = await self.authenticate(service)
        except Refusal:
            async with self.as_stranger() as stranger:
                await self.only_message(stranger.read)
            raise
        data = await self.only_message(self.read)
        service.admit(caller, len(data))
        return caller, calls.parse(rpc.request, data)

    def writer(self) -> StreamWriter:
        return StreamWriter(self._context.write, self._timeouts.stall)

    async def refuse(self, refusal: Refusal) -> NoReturn:
        calls.untie(refusal)
        rich = status_pb2.Status(code=STATUSES[refusal.reason].grpc_code, message=refusal.detail)
        rich.details.add().Pack(calls.error_info(refusal))
        status = rpc_status.to_status(rich)
        trailers = (*status.trailing_metadata, (calls.REQUEST_ID, self.trace.request_id))
        try:
            await self._context.abort(status.code, status.details, trailers)
        except grpc.aio.InternalError:
            raise asyncio.CancelledError from None
        except grpc.aio.AbortError as abort:
            asyncio.get_running_loop().call_soon(calls.untie, abort)
            raise


NewCall = Callable[[Context], GrpcCall]

# Every handler is registered as taking a stream, which is the same on the wire. Otherwise grpc.aio
# would read the request itself, and wait for it for ever.


def unary_handler(
    service: Service, rpc: Rpc, new_call: NewCall
) -> "grpc.RpcMethodHandler[bytes, bytes]":
    async def handle(_: AsyncIterator[bytes], context: Context) -> bytes:
        call = new_call(context)
        try:
            caller, request = await call.admit(service, rpc)
        except Exception as error:
            await call.refuse(calls.refused(service, rpc.name, error))
        try:
            return await service.call(rpc.name, caller, request, call.trace, BINARY)
        except Exception as error:
            await call.refuse(as_refusal(error))

    return grpc.stream_unary_rpc_method_handler(handle)


def watch_handler(
    service: Service, rpc: Rpc, new_call: NewCall
) -> "grpc.RpcMethodHandler[bytes, bytes]":
    async def handle(_: AsyncIterator[bytes], context: Context) -> None:
        call = new_call(context)
        request: Any
        try:
            caller, request = await call.admit(service, rpc)
        except Exception as error:
            await call.refuse(calls.refused(service, rpc.name, error))
        try:
            with service.watch(caller, request) as watch:
                async with call.writer() as writer:
                    async for update in watch:
                        if update is not None:
                            await writer.write(update.binary())
        except Exception as error:
            await call.refuse(as_refusal(error))

    return grpc.stream_stream_rpc_method_handler(handle)
