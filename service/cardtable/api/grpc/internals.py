"""All that depends on private parts of grpc.aio. tests/api/test_library_internals.py checks it."""

import asyncio
import logging
import socket
from collections.abc import Callable
from typing import Any

LOGGER = "grpc._cython.cygrpc"


def is_poller(callback: Callable[..., Any]) -> bool:
    """Whether this is the reader through which grpc.aio hears of finished operations."""
    return "PollerCompletionQueue._handle_events" in repr(callback)


def skip_spare_wakeups(poller_socket: socket.socket) -> None:
    """Leave the one byte that the reader takes before it handles all that has finished."""
    if spare := len(poller_socket.recv(4096, socket.MSG_PEEK)) - 1:
        poller_socket.recv(spare)


def hush_cancellations() -> None:
    """grpc.aio logs an error when a client cancels a call before its handler has begun."""
    logging.getLogger(LOGGER).addFilter(_is_no_cancellation)


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
