"""An event loop on which grpc.aio keeps up with everything else.

grpc.aio's poller writes a byte to a socket for each finished operation, and the loop reads only one
of them a turn. The socket fills after a few hundred, the poller blocks, and from then on gRPC
gets one operation a turn, however long the turns are.
"""

import socket
from collections.abc import Callable
from typing import Any

import uvloop


class GrpcLoop(uvloop.Loop):
    def add_reader(self, fd: Any, callback: Callable[..., Any], *args: Any) -> None:  # type: ignore[override]
        if "PollerCompletionQueue._handle_events" not in repr(callback):
            return super().add_reader(fd, callback, *args)

        def drain() -> None:
            # The handler reads one byte itself, and then takes every operation that has finished.
            if spare := len(fd.recv(4096, socket.MSG_PEEK)) - 1:
                fd.recv(spare)
            callback(*args)

        return super().add_reader(fd, drain)
