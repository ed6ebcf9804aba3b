"""The event loop, on a thread of its own, on which the blocking classes run the async ones.

So a session stays connected, and renews its token, while its owner waits for a person's input.
"""

import asyncio
import functools
import os
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class Background:
    """One for each process, because a thread does not survive a fork."""

    current: ClassVar["Background"]

    def __init__(self) -> None:
        self.thread: threading.Thread | None = None
        self._starting = threading.Lock()

    @classmethod
    def renew(cls) -> None:
        cls.current = cls()

    def loop(self) -> asyncio.AbstractEventLoop:
        with self._starting:
            if self.thread is None:
                self._loop = asyncio.new_event_loop()
                self.thread = threading.Thread(
                    target=self._loop.run_forever, name="cardtable-client", daemon=True
                )
                self.thread.start()
        return self._loop


Background.renew()
if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=Background.renew)


def run(work: Coroutine[Any, Any, R]) -> R:
    background = Background.current
    loop = background.loop()
    if threading.current_thread() is background.thread:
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
