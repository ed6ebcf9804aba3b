"""Finds the connections whose reader has stopped for good."""

import asyncio
import socket
import sys
from contextlib import suppress

# How much unsent data the kernel takes for one connection, instead of its usual megabytes.
_KERNEL_UNSENT_BYTES = 64 * 1024
# A Python built on old headers, as conda-forge's is, lacks names for options that Linux has.
_OPTIONS = {"TCP_USER_TIMEOUT": 18, "TCP_NOTSENT_LOWAT": 25} if sys.platform == "linux" else {}


def limit_stalls(listener: socket.socket, seconds: float) -> None:
    """Accepted connections inherit these, on the systems that have them."""
    settings = {"TCP_USER_TIMEOUT": int(seconds * 1000), "TCP_NOTSENT_LOWAT": _KERNEL_UNSENT_BYTES}
    for name, value in settings.items():
        if option := getattr(socket, name, _OPTIONS.get(name)):
            with suppress(OSError):
                listener.setsockopt(socket.IPPROTO_TCP, option, value)


class StallWatch:
    __slots__ = ("_limit", "_since", "_transport", "_unsent")

    def __init__(self, transport: asyncio.Transport, limit: float) -> None:
        self._transport = transport
        self._limit = limit
        self._unsent = 0
        self._since = 0.0

    def progressed(self) -> None:
        self._unsent = 0

    def check(self, now: float) -> bool:
        """Drop the connection if its backlog has not shrunk for too long. True if it has one."""
        unsent = self._transport.get_write_buffer_size()
        if unsent < self._unsent or not self._unsent:
            self._since = now
        elif now - self._since > self._limit:
            self._transport.abort()
        self._unsent = unsent
        return unsent > 0
