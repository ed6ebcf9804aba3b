"""The work of a session: its task, its state, and the update that has not been read."""

import asyncio
import contextlib
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal

from ._errors import CardTableError, closed, invalid
from ._follower import Follower
from ._moves import call_move, pin
from ._outbox import Outbox
from ._transport import Transport
from ._update import Update, merge
from .gen.move_pb2 import Move
from .gen.table_pb2 import Table

SessionState = Literal["connecting", "live", "reconnecting", "closed"]
OnState = Callable[[SessionState, CardTableError | None], object]


class LiveTable:
    def __init__(
        self,
        transport: Transport,
        table_id: str,
        cursor: str,
        silence: float,
        on_state: OnState | None,
    ) -> None:
        transport.check_open()
        if not silence > 0:
            raise invalid("silence", "silence must be a number of seconds above zero")
        self._transport = transport
        self._table_id = table_id
        self._on_state = on_state
        self.state: SessionState = "connecting"
        self.table: Table | None = None
        self._unread: Update | None = None
        self._error: BaseException | None = None
        self._changed = asyncio.Event()
        self._outbox = Outbox(transport)
        self._follower = Follower(
            transport,
            self._outbox,
            table_id,
            cursor,
            silence,
            on_live=lambda: self._enter("live"),
            on_lost=lambda error: self._enter(
                "reconnecting" if self.table else "connecting", error
            ),
            on_update=self._deliver,
        )
        self._task = asyncio.get_running_loop().create_task(self._follower.run())
        self._task.add_done_callback(self._end)
        transport.adopt(self.close)

    def server_now(self) -> datetime:
        return datetime.fromtimestamp(self._follower.server_now(), UTC)

    async def move(self, table: Table, move: Move, request_id: str | None) -> None:
        pin(table, move)
        if table.id != self._table_id:
            raise invalid("table", "This session follows another table")
        if self._table_has_ended():
            await call_move(self._transport, table, move, request_id)
        elif self.state == "closed":
            raise closed("session")
        else:
            await self._outbox.add(table, move, request_id)

    async def close(self) -> None:
        self._stop()
        await asyncio.wait([self._task])
        self._unread = self._error = None

    def abandon(self) -> None:
        """Close it without waiting, from any thread."""
        with contextlib.suppress(RuntimeError):  # Its loop has closed.
            self._task.get_loop().call_soon_threadsafe(self._stop)

    async def read(self) -> Update:
        while self._unread is None and self.state != "closed":
            self._changed.clear()
            await self._changed.wait()
        update, self._unread = self._unread, None
        if update:
            return update
        raise self._error or StopAsyncIteration

    def end_with(self, owner: asyncio.Task[object]) -> None:
        """Close it if that task is cancelled."""

        def check(_: object) -> None:
            if owner.cancelled():
                self._stop()

        owner.add_done_callback(check)
        self._task.add_done_callback(lambda _: owner.remove_done_callback(check))

    def _stop(self) -> None:
        if not self._task.cancelling():
            self._task.cancel()

    def _table_has_ended(self) -> bool:
        return self.table is not None and self.table.HasField("result")

    def _deliver(self, update: Update) -> None:
        self.table = update.table
        self._unread = merge(self._unread, update)
        self._changed.set()

    def _enter(self, state: SessionState, error: CardTableError | None = None) -> None:
        if state == self.state:
            return
        self.state = state
        if self._on_state is not None:
            # The loop logs what the callback raises, and the session goes on.
            asyncio.get_running_loop().call_soon(self._on_state, state, error)

    def _end(self, task: asyncio.Task[None]) -> None:
        self._transport.disown(self.close)
        self._error = None if task.cancelled() else task.exception()
        error = self._error if isinstance(self._error, CardTableError) else None
        if self._table_has_ended():
            self._outbox.settle_by_call()
        self._outbox.fail(error or closed("session"))
        self._enter("closed", error)
        self._changed.set()
