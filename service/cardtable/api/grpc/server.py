"""The gRPC port: the service, health and reflection."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import grpc

from cardtable.api import calls, listening
from cardtable.api.grpc import internals, stranger
from cardtable.api.grpc.handlers import GrpcCall, NewCall, unary_handler, watch_handler
from cardtable.api.grpc.health import health_handler
from cardtable.api.grpc.reflection import reflection_handlers
from cardtable.api.grpc.session import session_handler
from cardtable.api.options import ApiOptions
from cardtable.runtime.service import Service
from cardtable.wire.encoding.descriptors import RPCS, SERVICE

# Calls that may wait to be picked up, as when every stream of a lost replica comes back at once.
# gRPC's core holds them, outside any budget of ours.
_BURST = 5_000
_NEVER = 2**31 - 1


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
        internals.hush_cancellations()
        limits = stranger.StrangerLimits(options.stranger_bytes // 4)
        new_call = partial(GrpcCall, timeouts=options.timeouts, limits=limits)
        health = health_handler(self._service, new_call)
        handlers = [self._calls(new_call), health, *reflection_handlers(new_call)]
        handlers.insert(0, internals.MetadataCollector())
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

    def _calls(self, new_call: NewCall) -> grpc.GenericRpcHandler:
        methods = {}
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


def _credentials(options: ApiOptions) -> grpc.ServerCredentials | None:
    if not listening.tls_context(options) or not options.tls_cert:
        return None
    key = options.tls_key or options.tls_cert
    return grpc.ssl_server_credentials([(key.read_bytes(), options.tls_cert.read_bytes())])


def _milliseconds(seconds: float) -> int:
    return min(round(seconds * 1000), _NEVER)


def _channel_options(options: ApiOptions) -> list[tuple[str, int]]:
    timeouts = options.timeouts
    return [
        # By default a second server would share a taken port without a word.
        ("grpc.so_reuseport", int(options.reuse_port)),
        ("grpc.max_receive_message_length", calls.MAX_READ_BYTES),
        # From the first size on, gRPC refuses some calls at random. The second refuses all.
        ("grpc.max_metadata_size", calls.MAX_REQUEST_BYTES),
        ("grpc.absolute_max_metadata_size", calls.MAX_REQUEST_BYTES),
        ("grpc.http2.lookahead_bytes", stranger.WINDOW_BYTES),
        # Requests are small, so the pings that widen their window would be wasted.
        ("grpc.http2.bdp_probe", 0),
        ("grpc.enable_channelz", 0),
        # gRPC would otherwise keep each call that it rejects for up to a second.
        ("grpc.http.tarpit", 0),
        ("grpc.server.max_pending_requests", _BURST),
        ("grpc.server.max_pending_requests_hard_limit", _BURST),
        ("grpc.server_handshake_timeout_ms", int(timeouts.request * 1000)),
        ("grpc.max_connection_idle_ms", _milliseconds(timeouts.idle)),
        # New calls move to a new connection. The old one stays for as long as its streams do.
        ("grpc.max_connection_age_ms", _milliseconds(options.grpc_connection_age) or _NEVER),
        ("grpc.max_connection_age_grace_ms", _NEVER),
        # A watch has no heartbeat message, so pings find dead peers and keep proxies from closing.
        ("grpc.keepalive_time_ms", 30_000),
        ("grpc.keepalive_timeout_ms", 20_000),
        ("grpc.http2.max_pings_without_data", 0),
        # Clients may ping too, as often as they like.
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.max_ping_strikes", 0),
    ]
