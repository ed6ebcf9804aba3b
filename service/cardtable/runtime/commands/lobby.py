"""Calls that name no table, and end with the caller at one."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence
from weakref import WeakValueDictionary

from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.loop import MOST_ATTEMPTS, CommitLoop, Outcome, too_contended
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.commit.snapshots import Committed
from cardtable.runtime.jobs.due_actions import new_seed
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import report_error
from cardtable.store.connection.client import is_outage
from cardtable.store.index import Index, table_at
from cardtable.store.keys import SHARDS, digest, new_table_id, shard_for
from cardtable.store.tables import Claimed, Extras
from cardtable.tables import opening, seating
from cardtable.tables.callers import Caller
from cardtable.tables.settings import Settings
from cardtable.tables.table import Change, Seat, Table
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
        self._repository = repository
        self._index = index
        self._clock = clock
        self._player_tables = player_tables
        self._queues: WeakValueDictionary[bytes, Queue] = WeakValueDictionary()

    async def create(
        self, caller: Caller, key: IdempotencyKey, settings: Settings, seats: Sequence[Seat]
    ) -> Outcome:
        shard, claim = shard_for(key.id), digest("create", key.id)
        await self._clock.ensure_set()
        try:
            change = self._opening(caller, shard, settings, seats)
            if crowded := await self.objection_to_another_table(caller):
                raise crowded
            outcome = await self._open(caller, key, change, Extras(claim=claim))
        except Refusal as refusal:
            if is_outage(refusal):
                raise
            if table_id := await self._repository.store.claimed(shard, claim):
                return await self._commit_loop.replay(caller, table_id, key)
            raise
        assert outcome is not None
        return outcome

    async def quick_join(
        self, caller: Caller, key: IdempotencyKey, settings: Settings, display_name: str
    ) -> Outcome:
        player_id = caller.require_player()
        caller.require_every_table()
        settings = replace(settings, tenant=caller.tenant)
        pool = index_entries.pool_key(settings)
        shard, claim = shard_for(pool), digest("quick-join", pool, key.id)
        seat = Seat(player_id, caller.display_name or display_name)
        names = [index_entries.waiting_list(pool, player_id), index_entries.waiting_list(pool)]
        crowded = await self.objection_to_another_table(caller)

        def sit_down(table: Table, now: int) -> Change:
            if table.has_player(player_id) and not table.ending:
                return seating.stay(table)
            return seating.join(table, caller, seating.Join(display_name=display_name), now)

        await self._clock.ensure_set()
        async with self._queues.setdefault(pool, Queue()).turn():
            for _ in range(MOST_ATTEMPTS):
                own, anyone = await self._index.ranges([shard], names, 1)
                if table_id := await self._repository.store.claimed(shard, claim):
                    return await self._commit_loop.replay(caller, table_id, key)
                if crowded and not own:
                    raise crowded
                if waiting := own or anyone:
                    try:
                        return await self._commit_loop.change(
                            caller, table_at(waiting[0]), key, sit_down, Extras(claim=claim)
                        )
                    except Refusal as refusal:
                        if refusal.reason not in TOO_LATE:
                            raise
                    except DamagedTable as error:
                        report_error(error)  # It is logged, and must not block its pool.
                        await self._index.remove(shard, names[0 if own else 1] + waiting[0])
                    continue
                change = self._opening(caller, shard, settings, [seat])
                extras = Extras(claim=claim, vacant=names[1])
                if outcome := await self._open(caller, key, change, extras):
                    return outcome
        raise too_contended()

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

    def _opening(
        self, caller: Caller, shard: int, settings: Settings, seats: Sequence[Seat]
    ) -> Change:
        settings = replace(
            settings, id=new_table_id(shard), tenant=caller.tenant, create_time=self._clock.now()
        )
        return opening.create(caller, settings, seats, new_seed())

    async def _open(
        self, caller: Caller, key: IdempotencyKey, change: Change, extras: Extras
    ) -> Outcome | None:
        now = change.table.settings.create_time
        result = await self._repository.commit(None, change, now, key, extras)
        if isinstance(result, Committed):
            return Outcome(result.snapshot, result.events)
        if isinstance(result, Claimed):
            return await self._commit_loop.replay(caller, result.table_id, key)
        return None
