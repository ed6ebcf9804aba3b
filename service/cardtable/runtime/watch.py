"""WatchTable."""

from functools import partial
from typing import Self

from cardtable.errors import Refusal
from cardtable.runtime import metrics
from cardtable.runtime.bell import Bell
from cardtable.runtime.streams import Stream, Streams
from cardtable.tables.callers import Caller
from cardtable.wire.replies import Update


class Watch:
    """Enter it, then iterate: updates, and None whenever a heartbeat is due."""

    _stream: Stream

    def __init__(self, streams: Streams, caller: Caller, table_id: str, cursor: str) -> None:
        self._bell = Bell()
        self._open = partial(streams.open, caller, table_id, cursor, self._bell.ring)

    def __enter__(self) -> Self:
        try:
            self._stream = self._open()
        except Refusal as refusal:
            metrics.count_call("WatchTable", refusal)
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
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
            await self._bell.wait()
        raise StopAsyncIteration
