"""The standard gRPC health service. It says what /readyz says."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import DESCRIPTOR, HealthCheckRequest, HealthCheckResponse

from cardtable.api import calls
from cardtable.api.grpc.handlers import Context, GrpcCall, NewCall
from cardtable.api.grpc.stranger import StrangerCall
from cardtable.api.readiness import Readiness
from cardtable.errors import Refusal
from cardtable.runtime.service import Service
from cardtable.wire.encoding.descriptors import SERVICE

HEALTH: str = DESCRIPTOR.services_by_name["Health"].full_name

_POLL_SECONDS = 0.5


def health_handler(service: Service, new_call: NewCall) -> grpc.GenericRpcHandler:
    readiness = Readiness(service)

    async def asks_about_us(call: GrpcCall, stranger: StrangerCall) -> bool:
        request = calls.parse(HealthCheckRequest, await call.only_message(stranger.read))
        return request.service in ("", SERVICE.full_name)

    async def status(about_us: bool) -> bytes:
        if not about_us:
            return HealthCheckResponse(status="SERVICE_UNKNOWN").SerializeToString()
        ready = await readiness.check()
        return HealthCheckResponse(status="SERVING" if ready else "NOT_SERVING").SerializeToString()

    async def check(_: AsyncIterator[bytes], context: Context) -> bytes:
        call = new_call(context)
        try:
            async with call.as_stranger() as stranger:
                response = await status(about_us := await asks_about_us(call, stranger))
        except Refusal as refusal:
            await call.refuse(refusal)
        if not about_us:
            await context.abort(grpc.StatusCode.NOT_FOUND, f"Ask about {SERVICE.full_name}.")
        return response

    async def watch(_: AsyncIterator[bytes], context: Context) -> None:
        call = new_call(context)
        try:
            async with call.as_stranger() as stranger, call.writer() as writer:
                about_us, sent = await asks_about_us(call, stranger), None
                while True:
                    draining = service.draining
                    if (response := await status(about_us)) != sent:
                        await writer.write(sent := response)
                    if draining:
                        return  # An open stream would hold up the shutdown.
                    await asyncio.sleep(_POLL_SECONDS)
        except Refusal as refusal:
            await call.refuse(refusal)

    methods: dict[str, Any] = {
        "Check": grpc.stream_unary_rpc_method_handler(check),
        "Watch": grpc.stream_stream_rpc_method_handler(watch),
    }
    return grpc.method_handlers_generic_handler(HEALTH, methods)
