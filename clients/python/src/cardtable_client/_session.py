"""A table that is being followed."""

import asyncio
import weakref
from datetime import datetime
from typing import Self

from ._live_table import LiveTable, OnState, SessionState
from ._transport import Transport
from ._update import Update
from .gen.move_pb2 import Move
from .gen.table_pb2 import Table


class AsyncSession:
    """Yields a table's updates. It ends after the table does, on `close`, or with an error.

    It also ends when the program lets go of it, as by leaving `async for … in client.follow(…)`,
    and when the task that opened it and loops over it is cancelled.
    """

    def __init__(
        self,
        transport: Transport,
        table_id: str,
        cursor: str,
        silence: float,
        on_state: OnState | None,
    ) -> None:
        # Nothing in there refers back to this object, so only the program keeps it alive.
        self._live = LiveTable(transport, table_id, cursor, silence, on_state)
        # Weakly, because the task's result may be this session.
        self._opener = weakref.WeakSet(filter(None, [asyncio.current_task()]))
        self._closes_when_dropped = False
        # A session that nobody reads may have been opened for `on_state` alone.
        if on_state is None:
            self._close_when_dropped()

    @property
    def state(self) -> SessionState:
        """Where the connection stands."""
        return self._live.state

    @property
    def table(self) -> Table | None:
        """The latest table. None until the first update."""
        return self._live.table

    def server_now(self) -> datetime:
        """The time by the server's clock, for countdowns."""
        return self._live.server_now()

    async def move(self, table: Table, move: Move, *, request_id: str | None = None) -> None:
        """Make one of `table.you.legal_moves`, or raise STALE_TURN if the game has moved on.

        It returns once the move is made, which may be after a window or a reconnection.
        """
        await self._live.move(table, move, request_id)

    async def close(self) -> None:
        """End the session. Moves that are still unanswered raise CLOSED."""
        await self._live.close()

    def __aiter__(self) -> Self:
        # A cancelled task keeps its variables for as long as anyone keeps the task.
        if self._opener and (task := asyncio.current_task()) and task in self._opener:
            self._live.end_with(task)
            self._opener.clear()
        return self

    async def __anext__(self) -> Update:
        self._close_when_dropped()
        try:
            return await self._live.read()
        finally:
            del self  # Or the traceback of a time-out would keep the session alive.

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _close_when_dropped(self) -> None:
        if not self._closes_when_dropped:
            self._closes_when_dropped = True
            # Not at exit, which would send a thread into gRPC while Python shuts down.
            weakref.finalize(self, self._live.abandon).atexit = False
