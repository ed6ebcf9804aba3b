"""The standard gRPC health service. It says what /readyz says."""

import asyncio
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import DESCRIPTOR, HealthCheckRequest, HealthCheckResponse

from cardtable.runtime.service import Service
from cardtable.wire.encoding.descriptors import SERVICE

HEALTH: str = DESCRIPTOR.services_by_name["Health"].full_name

_POLL_SECONDS = 0.5


def health_handler(service: Service) -> grpc.GenericRpcHandler:
    async def status(request: HealthCheckRequest) -> HealthCheckResponse:
        if request.service not in ("", SERVICE.full_name):
            return HealthCheckResponse(status="SERVICE_UNKNOWN")
        return HealthCheckResponse(status="SERVING" if await service.ready() else "NOT_SERVING")

    async def check(request: HealthCheckRequest, context: Any) -> HealthCheckResponse:
        response = await status(request)
        if response.status == HealthCheckResponse.SERVICE_UNKNOWN:
            await context.abort(grpc.StatusCode.NOT_FOUND, f"Ask about {SERVICE.full_name}.")
        return response

    async def watch(request: HealthCheckRequest, context: Any) -> None:
        sent = None
        while True:
            draining = service.draining
            if (response := await status(request)) != sent:
                await context.write(sent := response)
            if draining:
                return  # An open stream would hold up the shutdown.
            await asyncio.sleep(_POLL_SECONDS)

    coding = (HealthCheckRequest.FromString, HealthCheckResponse.SerializeToString)
    methods: dict[str, Any] = {
        "Check": grpc.unary_unary_rpc_method_handler(check, *coding),
        "Watch": grpc.unary_stream_rpc_method_handler(watch, *coding),
    }
    return grpc.method_handlers_generic_handler(HEALTH, methods)
