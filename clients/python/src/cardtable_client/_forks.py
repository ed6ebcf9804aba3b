"""Keeps gRPC out of the way of a fork.

A child inherits gRPC's sockets and locks but not its threads, and gRPC skips its own repairs if any
call is under way. With no channel open gRPC shuts down, and there is nothing to repair. So every
channel hangs up before a fork. Calls and sessions take that as any lost connection, and try again.
"""

import contextlib
import functools
import os
import threading
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

# How the names of gRPC's own threads start. It has no other way to tell that it has shut down.
GRPC_THREADS = ("grpc_", "event_engine", "lifeguard", "default-execut", "resolver-execut")
# They stop in milliseconds, unless the program has channels of its own.
LONGEST_WAIT = 1.0


class Connection(Protocol):
    def hang_up(self) -> None: ...


no_fork = threading.RLock()
"""Held to open a channel, start a call or hang up."""

_connections = weakref.WeakSet[Connection]()


def hang_up_before_forks(connection: Connection) -> None:
    _connections.add(connection)
    _register_hang_up()


def grpc_is_running() -> bool:
    for thread in Path("/proc/self/task").glob("*"):
        with contextlib.suppress(OSError):  # The thread has just ended.
            if (thread / "comm").read_text(errors="replace").startswith(GRPC_THREADS):
                return True
    return False


@functools.cache
def _register_hang_up() -> None:
    """After the first channel has opened, since the hook that is registered last runs first.

    With GRPC_ENABLE_FORK_SUPPORT, gRPC then adds one that pauses the threads which end a call.
    """
    _around_forks(_hang_up)


def _hang_up() -> None:
    no_fork.acquire()
    for connection in list(_connections):
        connection.hang_up()
    # A fork in the middle of the shutdown can crash or hang either process.
    deadline = time.monotonic() + LONGEST_WAIT
    while grpc_is_running() and time.monotonic() < deadline:
        time.sleep(0.001)


def _around_forks(take_lock: Callable[[], object]) -> None:
    if hasattr(os, "register_at_fork"):  # Windows has no fork.
        os.register_at_fork(
            before=take_lock, after_in_parent=no_fork.release, after_in_child=no_fork.release
        )


_around_forks(no_fork.acquire)
