"""All that depends on private parts of grpc.aio. tests/api/test_library_internals.py checks it."""

import gc
import logging
import socket
from collections.abc import Callable
from typing import Any

import grpc

from cardtable.api.calls import is_no_cancellation

LOGGER = "grpc._cython.cygrpc"
_COLLECT_AFTER_BYTES = 8 * 1024 * 1024


def is_poller(callback: Callable[..., Any]) -> bool:
    """Whether this is the reader through which grpc.aio hears of finished operations."""
    return "PollerCompletionQueue._handle_events" in repr(callback)


def skip_spare_wakeups(poller_socket: socket.socket) -> None:
    """Leave the one byte that the reader takes before it handles all that has finished."""
    if spare := len(poller_socket.recv(4096, socket.MSG_PEEK)) - 1:
        poller_socket.recv(spare)


class MetadataCollector(grpc.GenericRpcHandler):
    """Handles nothing, and goes first so that it sees every call.

    grpc.aio's search for a handler leaves a copy of the call's metadata in a reference cycle. The
    garbage collector counts objects and not bytes, so it would let hundreds of megabytes gather.
    """

    def __init__(self) -> None:
        self._uncollected = 0

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> None:
        for name, value in handler_call_details.invocation_metadata:
            self._uncollected += len(name) + len(value)
        if self._uncollected > _COLLECT_AFTER_BYTES:
            self._uncollected = 0
            gc.collect(1)


def hush_cancellations() -> None:
    """grpc.aio logs an error when a client cancels a call before its handler has begun."""
    logging.getLogger(LOGGER).addFilter(is_no_cancellation)
