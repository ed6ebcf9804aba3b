"""An event loop on which grpc.aio keeps up with everything else.

grpc.aio's poller writes a byte to a socket for each finished operation, and the loop reads only one
of them a turn. The socket fills after a few hundred, the poller blocks, and from then on gRPC
gets one operation a turn, however long the turns are.
"""

from collections.abc import Callable
from typing import Any

import uvloop

from cardtable.api.grpc import internals


class GrpcLoop(uvloop.Loop):
    def add_reader(self, fd: Any, callback: Callable[..., Any], *args: Any) -> None:  # type: ignore[override]
        if not internals.is_poller(callback):
            return super().add_reader(fd, callback, *args)

        def drain() -> None:
            internals.skip_spare_wakeups(fd)
            callback(*args)

        return super().add_reader(fd, drain)
