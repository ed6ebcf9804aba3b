"""This worker's part in presence: its players' streams, and the tables that nobody attends."""

import asyncio
from collections import Counter
from contextlib import suppress

from cardtable.errors import Refusal
from cardtable.runtime.presence.roll_call import RollCall
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import report_error
from cardtable.runtime.support.tasks import Tasks
from cardtable.runtime.watching.feeds import Feeds, Watcher
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.players.leases import Leases

RENEWAL_INTERVAL = 6.0
"""Shorter than a lapsed lease's doubt and grace together, so that a live worker objects in time."""
RETRY_PAUSE = 1.0
SHORTEST_PAUSE = 0.2
"""Between roll calls at one table, however fast its streams open and close."""
LONGEST_STAY = 15.0
"""A grace that is longer than this is left to the sweeps."""
SWEEP_INTERVAL = 4.0
SWEEP_SIZE = 50
LONGEST_FAREWELL = 1.0


class _Room:
    """The players who have streams to one table on this worker, whether or not they are seated."""

    def __init__(self) -> None:
        self.streams: Counter[str] = Counter()
        self.needs_roll_call = asyncio.Event()
        self.watcher = Watcher(None, self._on_news)

    def _on_news(self) -> None:
        """Someone who was only watching may have sat down."""
        watcher = self.watcher
        watcher.events, watcher.has_news, watcher.error = (), False, None
        if watcher.snapshot and any(
            seat.player_id in self.streams and not (seat.connected or seat.left)
            for seat in watcher.snapshot.table.seats
        ):
            self.needs_roll_call.set()


class Tracker:
    def __init__(
        self, roll_call: RollCall, leases: Leases, feeds: Feeds, clock: Clock, tasks: Tasks
    ) -> None:
        self._roll_call = roll_call
        self._leases = leases
        self._feeds = feeds
        self._clock = clock
        self._tasks = tasks
        self._rooms: dict[str, _Room] = {}

    def enter(self, table_id: str, player_id: str) -> None:
        """A player's stream has begun, at a table that tracks presence."""
        room = self._room(table_id)
        if not room.streams:
            self._feeds.add(table_id, room.watcher)
        room.streams[player_id] += 1
        if room.streams[player_id] == 1:
            room.needs_roll_call.set()

    def leave(self, table_id: str, player_id: str) -> None:
        room = self._rooms[table_id]
        room.streams[player_id] -= 1
        if not room.streams[player_id]:
            del room.streams[player_id]
            room.needs_roll_call.set()
        if not room.streams:
            self._feeds.remove(table_id, room.watcher)

    async def sweep(self, shard: int) -> None:
        with suppress(StoreUnavailable):
            await self._clock.ensure_set()
            while taken := await self._leases.take_unattended(shard, self._clock.now(), SWEEP_SIZE):
                for table_id in taken:
                    self._room(table_id).needs_roll_call.set()
                await asyncio.sleep(SHORTEST_PAUSE)

    async def close(self) -> None:
        """Give up the leases, so that the others need not take this worker for dead."""
        farewells = (self._roll_call.take(table_id, ()) for table_id in self._rooms)
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_FAREWELL):
                await asyncio.gather(*farewells, return_exceptions=True)

    def _room(self, table_id: str) -> _Room:
        if table_id not in self._rooms:
            self._rooms[table_id] = _Room()
            self._tasks.start(self._attend(table_id, self._rooms[table_id]))
        return self._rooms[table_id]

    async def _attend(self, table_id: str, room: _Room) -> None:
        """One task to a table, so that this worker's renewals reach Redis in order."""
        while True:
            room.needs_roll_call.clear()
            wait = await self._call_roll(table_id, room)
            is_needed = room.streams or room.needs_roll_call.is_set()
            if not is_needed and (wait is None or wait > LONGEST_STAY):
                del self._rooms[table_id]
                return
            await asyncio.sleep(SHORTEST_PAUSE)
            with suppress(TimeoutError):
                pause = min(wait or RENEWAL_INTERVAL, RENEWAL_INTERVAL)
                async with asyncio.timeout(pause - SHORTEST_PAUSE):
                    await room.needs_roll_call.wait()

    async def _call_roll(self, table_id: str, room: _Room) -> float | None:
        try:
            return await self._roll_call.take(table_id, room.streams)
        except StoreUnavailable:
            return RETRY_PAUSE
        except Refusal:
            return None  # The table is busy, or for a newer replica. A renewal or a sweep will do.
        except Exception as error:
            error.add_note(f"while calling the roll at table {table_id}")
            report_error(error)
            return None
