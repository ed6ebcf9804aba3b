"""The gRPC port: the service, health and reflection."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2

from cardtable.api import calls, listening
from cardtable.api.grpc.handlers import GrpcCall, unary_handler, watch_handler
from cardtable.api.grpc.health import HEALTH, health_handler
from cardtable.api.grpc.session import session_handler
from cardtable.api.options import ApiOptions
from cardtable.runtime.service import Service
from cardtable.wire.encoding.descriptors import RPCS, SERVICE

# Calls that may wait to be picked up, as when every stream of a lost replica comes back at once.
_BURST = 20_000


class GrpcServer:
    def __init__(self, service: Service, options: ApiOptions) -> None:
        self._service = service
        self._options = options
        self._server: grpc.aio.Server | None = None

    async def start(self) -> int:
        """Listen, and return the port. Raises OSError, with a line fit to show."""
        options = self._options
        credentials = _credentials(options)
        # gRPC logs its own failure to bind and does not tell the cause, so try the port first.
        for sock in listening.bind("gRPC", options, options.grpc_port):
            sock.close()
        handlers = [self._calls(), health_handler(self._service), *_reflection()]
        with _unhurried_threads():
            server = grpc.aio.server(handlers=handlers, options=_channel_options(options))
        address = listening.address(options.host, options.grpc_port)
        try:
            if credentials:
                port = server.add_secure_port(address, credentials)
            else:
                port = server.add_insecure_port(address)
        except RuntimeError:
            why = "gRPC could not bind the address"
            raise listening.cannot_listen("gRPC", options, options.grpc_port, why) from None
        await server.start()
        self._server = server
        return port

    async def stop(self, grace: float) -> None:
        """Take no more calls, and cancel those that are still open after `grace` seconds."""
        if self._server:
            await self._server.stop(grace)

    def _calls(self) -> grpc.GenericRpcHandler:
        methods = {}
        new_call = partial(GrpcCall, timeouts=self._options.timeouts)
        for rpc in RPCS:
            streaming = session_handler if rpc.client_streams else watch_handler
            handler = streaming if rpc.server_streams else unary_handler
            methods[rpc.name] = handler(self._service, rpc, new_call)
        return grpc.method_handlers_generic_handler(SERVICE.full_name, methods)


@contextmanager
def _unhurried_threads() -> Iterator[None]:
    """Threads that start in here take a free core or wait their turn, and never interrupt the loop.

    gRPC's are woken for every message, and switching to them at once costs a tenth of a move.
    """
    with ExitStack() as undo:
        with suppress(OSError):
            if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                undo.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield


def _reflection() -> list[grpc.GenericRpcHandler]:
    """The library serves only v1alpha. Newer tools ask for v1, whose messages are the same."""
    names = [SERVICE.full_name, HEALTH, reflection.SERVICE_NAME]
    library: Any = reflection
    handler: Any = grpc.stream_stream_rpc_method_handler(
        library.aio.ReflectionServicer(names).ServerReflectionInfo,
        reflection_pb2.ServerReflectionRequest.FromString,
        reflection_pb2.ServerReflectionResponse.SerializeToString,
    )
    return [
        grpc.method_handlers_generic_handler(
            f"grpc.reflection.{version}.ServerReflection", {"ServerReflectionInfo": handler}
        )
        for version in ("v1", "v1alpha")
    ]


def _credentials(options: ApiOptions) -> grpc.ServerCredentials | None:
    if not listening.tls_context(options) or not options.tls_cert:
        return None
    key = options.tls_key or options.tls_cert
    return grpc.ssl_server_credentials([(key.read_bytes(), options.tls_cert.read_bytes())])


def _channel_options(options: ApiOptions) -> list[tuple[str, int]]:
    timeouts = options.timeouts
    return [
        # By default a second server would share a taken port without a word.
        ("grpc.so_reuseport", int(options.reuse_port)),
        ("grpc.max_receive_message_length", calls.MAX_READ_BYTES),
        # Requests are small, so the pings that widen their window would be wasted.
        ("grpc.http2.bdp_probe", 0),
        ("grpc.enable_channelz", 0),
        ("grpc.server.max_pending_requests", _BURST),
        ("grpc.server.max_pending_requests_hard_limit", _BURST),
        ("grpc.server_handshake_timeout_ms", int(timeouts.request * 1000)),
        ("grpc.max_connection_idle_ms", int(timeouts.idle * 1000)),
        # A watch has no heartbeat message, so pings find dead peers and keep proxies from closing.
        ("grpc.keepalive_time_ms", 30_000),
        ("grpc.keepalive_timeout_ms", 20_000),
        ("grpc.http2.max_pings_without_data", 0),
        # Clients may ping too, as often as they like.
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.max_ping_strikes", 0),
    ]
