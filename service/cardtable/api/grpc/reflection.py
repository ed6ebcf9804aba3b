"""gRPC's reflection service, through which tools learn the API."""

from collections.abc import AsyncIterator
from typing import Any

import grpc
from grpc_reflection.v1alpha import reflection
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from cardtable.api import calls
from cardtable.api.grpc.handlers import Context, NewCall
from cardtable.api.grpc.health import HEALTH
from cardtable.api.grpc.stranger import StrangerCall
from cardtable.errors import Refusal
from cardtable.wire.encoding.descriptors import SERVICE

# The largest reply, which has every proto file, in the three forms that it has on its way out.
_REPLY_BYTES = 256 * 1024


def reflection_handlers(new_call: NewCall) -> list[grpc.GenericRpcHandler]:
    """The library serves only v1alpha. Newer tools ask for v1, whose messages are the same."""
    library: Any = reflection
    servicer = library.aio.ReflectionServicer([SERVICE.full_name, HEALTH, reflection.SERVICE_NAME])

    async def requests(stranger: StrangerCall) -> AsyncIterator[ServerReflectionRequest]:
        while (data := await stranger.read()) is not None:
            yield calls.parse(ServerReflectionRequest, data)

    async def handle(_: AsyncIterator[bytes], context: Context) -> None:
        call = new_call(context)
        try:
            async with call.as_stranger(_REPLY_BYTES) as stranger, call.writer() as writer:
                async for reply in servicer.ServerReflectionInfo(requests(stranger), context):
                    await writer.write(reply.SerializeToString())
        except Refusal as refusal:
            await call.refuse(refusal)

    methods: dict[str, Any] = {
        "ServerReflectionInfo": grpc.stream_stream_rpc_method_handler(handle)
    }
    return [
        grpc.method_handlers_generic_handler(f"grpc.reflection.{version}.ServerReflection", methods)
        for version in ("v1", "v1alpha")
    ]
