"""A player's move, which may have to wait for a window to close."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.runtime.access.limits import Admission
from cardtable.runtime.commands.table_access import TableAccess
from cardtable.runtime.commit.loop import Outcome
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.jobs.due_actions import DueActions
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import shutting_down
from cardtable.runtime.watching.feeds import Feeds, Watcher
from cardtable.tables.callers import Caller
from cardtable.tables.playing import MoveRequest, NotYet, player_move
from cardtable.tables.table import Table


class Hold:
    """A move that waits in this replica's memory. Nothing of it is stored or shown."""

    def __init__(self, caller: Caller, key: IdempotencyKey) -> None:
        self.caller = caller
        self.key = key
        self._news = asyncio.Event()
        self.watcher = Watcher(None, self._news.set)

    def fail(self, refusal: Refusal) -> None:
        self.watcher.error = refusal
        self._news.set()

    async def wait(self, caller: Caller, seat: int, turn_number: int) -> None:
        """Until the table has moved on from that turn, has stopped, or has lost the player."""
        while True:
            if self.watcher.error:
                raise self.watcher.error
            snapshot = self.watcher.snapshot
            if snapshot and not _is_as_it_was(snapshot.table, caller, seat, turn_number):
                return
            self._news.clear()
            await self._news.wait()


def _is_as_it_was(table: Table, caller: Caller, seat: int, turn_number: int) -> bool:
    is_running = not (table.ending or table.pause)
    return is_running and (table.turn_number, table.seat_of(caller.player_id)) == (
        turn_number,
        seat,
    )


class Moves:
    def __init__(
        self,
        tables: TableAccess,
        due_actions: DueActions,
        feeds: Feeds,
        admission: Admission,
        clock: Clock,
    ) -> None:
        self._tables = tables
        self._due_actions = due_actions
        self._feeds = feeds
        self._admission = admission
        self._clock = clock
        self._holds: dict[tuple[str, int], list[Hold]] = {}
        self._closing = False

    async def make(
        self,
        caller: Caller,
        table_id: str,
        key: IdempotencyKey,
        request: MoveRequest,
        on_hold: Callable[[bool], None] = lambda held: None,
    ) -> Outcome:
        """`on_hold` is told when the move begins to wait for a window, and when it stops."""
        while True:
            try:
                return await self._tables.change(
                    caller,
                    table_id,
                    key,
                    lambda table, now: player_move(table, caller, request, now),  # noqa: B023
                )
            except NotYet as wait:
                seat, turn_number, window_end = wait.seat, wait.turn_number, wait.window_end
            if request.move.kind.in_turn:
                request = replace(request, turn_number=turn_number)
            if window_end is None:
                await self._due_actions.answer_offer(table_id)
                continue
            hold = Hold(caller, key)
            with self._holding(table_id, seat, hold, on_hold), suppress(TimeoutError):
                async with asyncio.timeout(self._clock.seconds_until(window_end)):
                    await hold.wait(caller, seat, turn_number)

    def shut_down(self) -> None:
        self._closing = True
        for hold in self.held():
            hold.fail(shutting_down())

    def held(self) -> list[Hold]:
        return [hold for holds in self._holds.values() for hold in holds]

    @contextmanager
    def _holding(
        self, table_id: str, seat: int, hold: Hold, on_hold: Callable[[bool], None]
    ) -> Iterator[None]:
        if self._closing:
            raise shutting_down()
        holds = self._holds.setdefault((table_id, seat), [])
        # The same request sent twice is one move, so neither copy pushes the other out.
        for older in holds:
            if older.key != hold.key:
                older.fail(Refusal(Reason.STALE_TURN, "A newer move of yours replaced this one"))
        holds.append(hold)
        self._feeds.add(table_id, hold.watcher)
        self._admission.end_call()
        on_hold(True)
        try:
            yield
        finally:
            on_hold(False)
            self._admission.begin_call()
            self._feeds.remove(table_id, hold.watcher)
            holds.remove(hold)
            if not holds:
                del self._holds[table_id, seat]
