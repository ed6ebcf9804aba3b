"""All that depends on private parts of picows. tests/api/test_library_internals.py checks it."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

import picows
from picows import WSUpgradeRequest, WSUpgradeResponseWithListener


class _FaultsOnly(logging.LoggerAdapter[logging.Logger]):
    """picows logs every connection and every client's bad frame. Only exceptions are our affair."""

    def log(self, level: int, msg: object, *args: object, **kwargs: Any) -> None:
        if kwargs.get("exc_info"):
            super().log(level, msg, *args, **kwargs)


_LOG = _FaultsOnly(logging.getLogger(__name__))


def server_protocol(
    accept: Callable[[WSUpgradeRequest], WSUpgradeResponseWithListener], largest_frame: int
) -> asyncio.BufferedProtocol:
    """picows has no public way to adopt a connection, so its version is pinned."""
    library: Any = picows
    protocol: asyncio.BufferedProtocol = library.picows.WSProtocol(
        host_port=None,
        ws_path=None,
        is_client_side=False,
        ws_listener_factory=accept,
        logger=_LOG,
        disconnect_on_exception=True,
        websocket_handshake_timeout=None,
        enable_auto_ping=False,
        auto_ping_idle_timeout=0,
        auto_ping_reply_timeout=0,
        auto_ping_strategy=picows.WSAutoPingStrategy.PING_WHEN_IDLE,
        enable_auto_pong=False,
        max_frame_size=largest_frame,
        extra_headers=None,
        read_buffer_init_size=2048,
    )
    return protocol
