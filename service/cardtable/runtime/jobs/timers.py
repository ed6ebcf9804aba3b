"""Noticing that a table has something due.

The time is stored with each commit. The replica that made the commit also sets a local timer, which
is exact, and every replica sweeps for what is overdue, in case that one has died.
"""

import asyncio

from cardtable.errors import Refusal
from cardtable.runtime.commit.cache import SnapshotCache
from cardtable.runtime.commit.snapshots import Committed, Snapshot
from cardtable.runtime.jobs.due_actions import DueActions
from cardtable.runtime.jobs.uptime import Uptime
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.tasks import Tasks
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.tables import TableStore
from cardtable.tables.schedule import Action

SWEEP_INTERVAL = 0.5
HEAD_START = 250
"""How long the sweep leaves a timer to the replica that set it."""
LEASE = 2_000
SWEEP_SIZE = 50
LONGEST_LOCAL_TIMER = 60_000
PAUSE = 30_000
"""Before another look at a table that is faulty, or that waits for the clock to settle."""


class Timers:
    def __init__(
        self,
        due_actions: DueActions,
        store: TableStore,
        cache: SnapshotCache,
        uptime: Uptime,
        clock: Clock,
        tasks: Tasks,
    ) -> None:
        self._due_actions = due_actions
        self._store = store
        self._cache = cache
        self._uptime = uptime
        self._clock = clock
        self._tasks = tasks
        self._loop = asyncio.get_running_loop()
        self._local: dict[str, tuple[int, asyncio.TimerHandle]] = {}
        self._attending: dict[str, int] = {}
        self._stopped = False

    def after_commit(self, commit: Committed) -> None:
        self._set(commit.snapshot)

    def stop(self) -> None:
        self._stopped = True
        for _, handle in self._local.values():
            handle.cancel()
        self._local.clear()

    async def sweep(self, shard: int) -> None:
        while not self._stopped:
            try:
                await self._clock.ensure_set()
                now = self._clock.now()
                taken = await self._store.take_due(shard, now - HEAD_START, now + LEASE, SWEEP_SIZE)
            except StoreUnavailable:
                self._uptime.lost(shard)
                return
            self._uptime.reached(shard)
            work = [self._start(table_id) for table_id in taken if table_id not in self._attending]
            if len(taken) < SWEEP_SIZE:
                return
            if work:
                await asyncio.wait(work, timeout=SWEEP_INTERVAL)

    def _set(self, snapshot: Snapshot) -> None:
        table_id, time = snapshot.table.settings.id, snapshot.due.time
        earlier = self._local.get(table_id)
        # A turn clock moves on with every move. Leaving the old timer to find that out is cheaper.
        if earlier and earlier[0] <= time:
            return
        if earlier:
            self._local.pop(table_id)[1].cancel()
        if time - self._clock.now() <= LONGEST_LOCAL_TIMER and not self._stopped:
            delay = self._clock.seconds_until(time)
            self._local[table_id] = time, self._loop.call_later(delay, self._fire, table_id)

    def _fire(self, table_id: str) -> None:
        del self._local[table_id]
        guess = self._cache.get(table_id)
        lag = self._clock.now() - guess.due.time if guess else 0
        if guess and lag < 0:
            self._set(guess)
        elif guess and guess.due.action is Action.TIMEOUT and lag > HEAD_START:
            # The loop was held up, and the player's move may be waiting. A sweep will come.
            return
        else:
            self._start(table_id, may_guess=True)

    def _start(self, table_id: str, *, may_guess: bool = False) -> asyncio.Task[None]:
        self._attending[table_id] = self._attending.get(table_id, 0) + 1
        return self._tasks.start(self._attend(table_id, may_guess))

    async def _attend(self, table_id: str, may_guess: bool) -> None:
        try:
            if not await self._due_actions.attend(table_id, may_guess=may_guess):
                await self._store.postpone(table_id, self._clock.now() + PAUSE)
        except Refusal:
            pass  # Redis is away, or the table is for a newer replica. A later sweep will do.
        except Exception as error:
            error.add_note(f"while attending to table {table_id}")
            await self._store.postpone(table_id, self._clock.now() + PAUSE)
            raise
        finally:
            self._attending[table_id] -= 1
            if not self._attending[table_id]:
                del self._attending[table_id]
