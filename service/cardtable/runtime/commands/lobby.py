"""Calls that name no table, and end with the caller at one."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from weakref import WeakValueDictionary

from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.loop import CommitLoop, Outcome
from cardtable.runtime.commit.policy import CallerPolicy, Proposal
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import report_error
from cardtable.runtime.support.randomness import new_shuffle_seed
from cardtable.store.connection.client import is_outage
from cardtable.store.index import Index, table_at
from cardtable.store.keys import SHARDS, digest, new_table_id, shard_for
from cardtable.store.tables import Extras
from cardtable.tables import opening, seating
from cardtable.tables.callers import Caller, no_such_table
from cardtable.tables.settings import Settings
from cardtable.tables.table import Change, Seat
from cardtable.wire.stored import DamagedTable

# What a player finds when others got to the waiting table first.
TOO_LATE = (Reason.TABLE_FULL, Reason.TABLE_ENDED, Reason.TABLE_NOT_FOUND, Reason.RATE_LIMITED)


class Queue:
    """Lets a pool's callers through one at a time, or a rush would spend itself on conflicts."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._outage: Refusal | None = None

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        known_outage = self._outage
        async with self._lock:
            # Those who waited behind a call that found Redis down need not each find it again.
            if self._outage and self._outage is not known_outage:
                raise self._outage.with_traceback(None)
            try:
                yield
            except Refusal as refusal:
                if is_outage(refusal):
                    self._outage = refusal
                raise


class _Create(CallerPolicy):
    def __init__(
        self, caller: Caller, key: IdempotencyKey, lobby: "Lobby", opened: Callable[[int], Change]
    ) -> None:
        self.caller, self.key = caller, key
        self._lobby, self._opened = lobby, opened
        self._shard, self._claim = shard_for(key.id), digest("create", key.id)
        self._claimed_by: str | None = None

    async def choose_table(self) -> str | None:
        return self._claimed_by

    async def propose(self, snapshot: Snapshot | None) -> Proposal:
        if self._claimed_by:
            raise no_such_table()
        change = self._opened(self._shard)
        if crowded := await self._lobby.objection_to_another_table(self.caller):
            raise crowded
        return Proposal(change, change.table.settings.create_time, Extras(claim=self._claim))

    async def tries_elsewhere(self, obstacle: Exception) -> bool:
        """A request that would be refused now may be the repeat of one that was not."""
        if self._claimed_by or not isinstance(obstacle, Refusal) or is_outage(obstacle):
            return False
        self._claimed_by = await self._lobby.claimed(self._shard, self._claim)
        return self._claimed_by is not None


class _QuickJoin(CallerPolicy):
    def __init__(
        self,
        caller: Caller,
        key: IdempotencyKey,
        lobby: "Lobby",
        index: Index,
        clock: Clock,
        settings: Settings,
        display_name: str,
        crowded: Refusal | None,
    ) -> None:
        self.caller, self.key = caller, key
        self._lobby, self._index, self._clock = lobby, index, clock
        self._settings, self._display_name, self._crowded = settings, display_name, crowded
        self._player_id = caller.require_player()
        pool = index_entries.pool_key(settings)
        self._shard, self._claim = shard_for(pool), digest("quick-join", pool, key.id)
        self._names = [
            index_entries.waiting_list(pool, self._player_id),
            index_entries.waiting_list(pool),
        ]
        self._entry: bytes | None = None

    async def choose_table(self) -> str | None:
        self._entry = None
        own, anyone = await self._index.ranges([self._shard], self._names, 1)
        if table_id := await self._lobby.claimed(self._shard, self._claim):
            return table_id
        if self._crowded and not own:
            raise self._crowded
        if waiting := own or anyone:
            self._entry = self._names[0 if own else 1] + waiting[0]
            return table_at(waiting[0])
        return None

    async def propose(self, snapshot: Snapshot | None) -> Proposal:
        caller, now = self.caller, self._clock.now()
        if snapshot is None:
            if self._entry:
                raise no_such_table()
            seat = Seat(self._player_id, caller.display_name or self._display_name)
            change = self._lobby.opening(caller, self._shard, self._settings, [seat])
            return Proposal(change, now, Extras(claim=self._claim, vacant=self._names[1]))
        table = snapshot.table
        if table.has_player(self._player_id) and not table.ending:
            change = seating.stay(table)
        else:
            change = seating.join(table, caller, seating.Join(display_name=self._display_name), now)
        return Proposal(change, now, Extras(claim=self._claim))

    async def tries_elsewhere(self, obstacle: Exception) -> bool:
        if self._entry and isinstance(obstacle, DamagedTable):
            report_error(obstacle)  # It must not block its pool.
            await self._index.remove(self._shard, self._entry)
            return True
        return bool(self._entry) and isinstance(obstacle, Refusal) and obstacle.reason in TOO_LATE


class Lobby:
    def __init__(
        self,
        commit_loop: CommitLoop,
        repository: TableRepository,
        index: Index,
        clock: Clock,
        player_tables: int,
    ) -> None:
        self._commit_loop = commit_loop
        self.claimed = repository.claimed
        self._index = index
        self._clock = clock
        self._player_tables = player_tables
        self._queues: WeakValueDictionary[bytes, Queue] = WeakValueDictionary()

    async def create(
        self, caller: Caller, key: IdempotencyKey, settings: Settings, seats: Sequence[Seat]
    ) -> Outcome:
        policy = _Create(
            caller, key, self, lambda shard: self.opening(caller, shard, settings, seats)
        )
        return await self._commit_loop.run(policy)

    async def quick_join(
        self, caller: Caller, key: IdempotencyKey, settings: Settings, display_name: str
    ) -> Outcome:
        caller.require_player()
        caller.require_every_table()
        settings = replace(settings, tenant=caller.tenant)
        crowded = await self.objection_to_another_table(caller)
        policy = _QuickJoin(
            caller, key, self, self._index, self._clock, settings, display_name, crowded
        )
        async with self._queues.setdefault(index_entries.pool_key(settings), Queue()).turn():
            return await self._commit_loop.run(policy)

    async def objection_to_another_table(self, caller: Caller) -> Refusal | None:
        """Calls at the same moment do not see each other, so a burst can pass the limit."""
        most = self._player_tables
        if caller.is_portal or not most:
            return None
        names = [index_entries.unfinished_list(caller.tenant, caller.require_player())]
        if sum(map(len, await self._index.ranges(SHARDS, names, most))) < most:
            return None
        return Refusal(
            Reason.TOO_MANY_TABLES,
            f"A player may be at {most} unfinished tables: finish or leave one",
            limit="playerTables",
        )

    def opening(
        self, caller: Caller, shard: int, settings: Settings, seats: Sequence[Seat]
    ) -> Change:
        settings = replace(
            settings, id=new_table_id(shard), tenant=caller.tenant, create_time=self._clock.now()
        )
        return opening.create(caller, settings, seats, new_shuffle_seed())
