"""WatchTable."""

import asyncio
from functools import partial
from typing import Protocol, Self

from cardtable.errors import Refusal
from cardtable.runtime.support import metrics
from cardtable.runtime.support.error_reporting import as_refusal
from cardtable.runtime.watching.streams import Stream, Streams
from cardtable.tables.callers import Caller
from cardtable.wire.gen.service_pb2 import WatchTableRequest
from cardtable.wire.outbound.replies import Update


class Outlet(Protocol):
    @property
    def writable(self) -> bool: ...

    def send(self, update: Update) -> None: ...


class Watch:
    """Enter it, then iterate: updates, and None whenever a heartbeat is due."""

    _stream: Stream

    def __init__(self, streams: Streams, caller: Caller, request: WatchTableRequest) -> None:
        self.outlet: Outlet | None = None
        """Takes updates while the iterating task is idle, which spares waking it."""
        self._loop = asyncio.get_running_loop()
        self._news: asyncio.Future[None] | None = None
        """Pending exactly while the iterating task is idle."""
        self._open = partial(
            streams.open, caller, request.table_id, request.cursor, request.compact, self._wake
        )

    def __enter__(self) -> Self:
        try:
            self._stream = self._open()
        except Refusal as refusal:
            metrics.count_call("WatchTable", refusal)
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.outlet = None
        self._stream.close()
        metrics.count_call("WatchTable", error if isinstance(error, Refusal) else None)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Update | None:
        stream = self._stream
        while not stream.is_over:
            if update := stream.take():
                return update
            if stream.needs_heartbeat:
                stream.needs_heartbeat = False
                return None
            self._news = self._loop.create_future()
            await self._news
        raise StopAsyncIteration

    def unchanged(self) -> Update | None:
        """The table again, as a heartbeat for a protocol that has none."""
        return self._stream.take(even_unchanged=True)

    def _wake(self) -> None:
        news = self._news
        if news is None or news.done():
            return
        if (outlet := self.outlet) and outlet.writable:
            stream = self._stream
            try:
                if update := stream.take():
                    outlet.send(update)
                    if not stream.is_over:
                        return
            except Exception as error:
                stream.watcher.error, stream.is_over = as_refusal(error), False
        if not news.done():  # Sending can wake the stream again.
            news.set_result(None)
