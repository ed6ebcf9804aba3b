"""The event loop, on a thread of its own, on which the blocking classes run the async ones.

So a session stays connected, and renews its token, while its owner waits for a person's input.
"""

import asyncio
import functools
import os
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from typing import Any, Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

_starting = threading.Lock()


@functools.cache
def _start(_process_id: int) -> tuple[asyncio.AbstractEventLoop, threading.Thread]:
    """One for each process, because a thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="cardtable-client", daemon=True)
    thread.start()
    return loop, thread


def run(work: Coroutine[Any, Any, R]) -> R:
    with _starting:
        loop, thread = _start(os.getpid())
    if threading.current_thread() is thread:
        work.close()
        raise RuntimeError("on_state cannot call the client: it would wait for itself")
    future = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return future.result()
    finally:
        future.cancel()  # After Ctrl-C.


async def _next(items: AsyncIterator[R]) -> R | None:
    return await anext(items, None)


def iterate(items: AsyncIterator[R]) -> Iterator[R]:
    while (item := run(_next(items))) is not None:
        yield item


def blocking(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, R]],
) -> Callable[Concatenate[Any, P], R]:
    """An async class's method, for the class that keeps an instance of it in `_inner`."""

    @functools.wraps(method)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return run(method(self._inner, *args, **kwargs))

    return call


def blocking_iterator(
    method: Callable[Concatenate[Any, P], AsyncIterator[R]],
) -> Callable[Concatenate[Any, P], Iterator[R]]:
    @functools.wraps(method)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Iterator[R]:
        return iterate(method(self._inner, *args, **kwargs))

    return call
