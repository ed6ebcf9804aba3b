"""How each of the lobby's calls chooses its table, and what it does there."""

import random
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commands.lobby.surveys import Survey, Surveyor
from cardtable.runtime.commands.lobby.table_limits import TableLimits, player_name
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.format_gate import FormatGate
from cardtable.runtime.commit.policy import CallerPolicy, Proposal
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import report_error
from cardtable.runtime.support.randomness import new_shuffle_seed
from cardtable.store.connection.client import is_outage
from cardtable.store.index import Index, table_at
from cardtable.store.keys import TABLE_ID, digest, new_table_id, shard_for, shard_of
from cardtable.store.surveys import Query, Range
from cardtable.store.tables import Extras
from cardtable.tables import opening, seating
from cardtable.tables.callers import Caller, no_such_table
from cardtable.tables.settings import Settings
from cardtable.tables.table import Change, Seat
from cardtable.wire.stored import DamagedTable, UnreadableTable

# What a player finds when others got to the waiting table first.
TOO_LATE = (Reason.TABLE_FULL, Reason.TABLE_ENDED, Reason.TABLE_NOT_FOUND)
# From this stored format on, a pool's tables lie in any shard and seat changes are each player's.
FAIR_FORMAT = 2


class LobbyDeps(NamedTuple):
    """The parts of the service that the lobby uses."""

    new_surveyor: Callable[[], Surveyor]
    limits: TableLimits
    claimed: Callable[[int, bytes], Awaitable[str | None]]
    gate: FormatGate
    lists: Index
    clock: Clock


class RepeatedRequest(CallerPolicy):
    """A request that this table has answered already."""

    may_guess = False

    def __init__(self, caller: Caller, key: IdempotencyKey, table_id: str) -> None:
        self.caller = caller
        self.key = key
        self._table_id = table_id

    async def choose_table(self) -> str:
        return self._table_id

    async def propose(self, snapshot: Snapshot | None) -> Proposal:
        raise no_such_table()  # It was erased a moment ago, or it would have had the receipt.


class _TakingASeat(CallerPolicy):
    """Holds a player with a token to their limits on tables, however many calls they race."""

    def __init__(self, deps: LobbyDeps, caller: Caller, key: IdempotencyKey) -> None:
        self.caller = caller
        self.key = key
        self._surveyor = deps.new_surveyor()
        _, self._limits, self._claimed, self._gate, self._index, self._clock = deps
        self._unfinished = 0
        self._token = b""
        self._counted = self._format_corrected = False

    async def _survey(self, query: Query, needed: int | None = None) -> Survey:
        """The query's own lists come first in the survey's."""
        limit = self._limits.unfinished_tables(self.caller)
        query = query._replace(
            fences=(player_name(self.caller), *query.fences),
            ranges=(*query.ranges, limit) if limit else query.ranges,
        )
        survey = await self._surveyor.survey(query, needed)
        self._token, self._unfinished = survey.token, len(survey.lists[-1]) if limit else 0
        return survey

    async def _within_limits(self, change: Change, now: int, extras: Extras) -> Proposal:
        self._limits.require_room(self._unfinished)
        if not self._counted:
            await self._limits.count_for_today(self.caller)
            self._counted = True
        return Proposal(change, now, self._fenced(extras))

    def _fenced(self, extras: Extras) -> Extras:
        if not self._token:
            return extras
        fences = (player_name(self.caller), *extras.fences)
        return extras._replace(fences=fences, fencing_token=self._token)

    async def _opening(self, shard: int, settings: Settings, seats: Sequence[Seat]) -> Change:
        by_player = await self._gate.allows(FAIR_FORMAT, shard)
        settings = replace(
            settings,
            id=new_table_id(shard),
            tenant=self.caller.tenant,
            create_time=self._clock.now(),
        )
        change = opening.create(self.caller, settings, seats, new_shuffle_seed())
        return (
            Change(seating.counting_by_player(change.table), change.events) if by_player else change
        )

    async def tries_elsewhere(self, obstacle: Exception) -> bool:
        """The gate may have been a second out of date. The refused commit has corrected it."""
        outdated = isinstance(obstacle, Refusal) and obstacle.reason is Reason.MIGRATION_NEEDED
        again = outdated and not self._format_corrected
        self._format_corrected |= outdated
        return again


class CreateTable(_TakingASeat):
    def __init__(
        self,
        deps: LobbyDeps,
        caller: Caller,
        key: IdempotencyKey,
        shard: int,
        settings: Settings,
        seats: Sequence[Seat],
    ) -> None:
        super().__init__(deps, caller, key)
        self._shard = shard
        self._settings = settings
        self._seats = seats
        self.claim = digest("create", key.id)
        self._claimed_by: str | None = None

    async def choose_table(self) -> str | None:
        if not (self.caller.is_portal or self._claimed_by):
            survey = await self._survey(Query(claims=(self.claim,)), self._shard)
            self._claimed_by = survey.claimed_by
        return self._claimed_by

    async def propose(self, snapshot: Snapshot | None) -> Proposal:
        if self._claimed_by:
            raise no_such_table()  # It was erased a moment ago, or it would have had the receipt.
        change = await self._opening(self._shard, self._settings, self._seats)
        now = change.table.settings.create_time
        return await self._within_limits(change, now, Extras(claim=self.claim))

    async def tries_elsewhere(self, obstacle: Exception) -> bool:
        """A request that would be refused now may be the repeat of one that was not."""
        if self._claimed_by or not isinstance(obstacle, Refusal) or is_outage(obstacle):
            return False
        self._claimed_by = await self._claimed(self._shard, self.claim)
        return self._claimed_by is not None or await super().tries_elsewhere(obstacle)


class JoinTable(_TakingASeat):
    """For a person. Adding a bot is an ordinary change."""

    def __init__(
        self,
        deps: LobbyDeps,
        caller: Caller,
        key: IdempotencyKey,
        table_id: str,
        join: seating.Join,
    ) -> None:
        super().__init__(deps, caller, key)
        self._table_id = table_id
        self._join = join

    async def choose_table(self) -> str:
        if self._limits.unfinished_tables(self.caller) and TABLE_ID.fullmatch(self._table_id):
            await self._survey(Query(), shard_of(self._table_id))
        return self._table_id

    async def propose(self, snapshot: Snapshot | None) -> Proposal:
        if snapshot is None:
            raise no_such_table()
        self.caller.require_sight(snapshot.table)
        now = self._clock.now()
        change = seating.join(snapshot.table, self.caller, self._join, now)
        return await self._within_limits(change, now, Extras())


class QuickJoin(_TakingASeat):
    def __init__(
        self, deps: LobbyDeps, caller: Caller, key: IdempotencyKey, settings: Settings, name: str
    ) -> None:
        super().__init__(deps, caller, key)
        self._settings = settings
        self._seat = Seat(caller.require_player(), caller.display_name or name)
        self.pool = index_entries.pool_key(settings)
        self._own_list = index_entries.waiting_list(self.pool, self._seat.player_id)
        self._open_list = index_entries.waiting_list(self.pool)
        # A release that writes format 1 looks for the first, and only in the pool's own shard.
        self.claims = (digest("quick-join", self.pool, key.id), digest("quick-join", key.id))
        self._unreadable: list[bytes] = []
        self._shards: list[int] = []
        self._waiting: bytes | None = None
        """The position of the chosen table, if it was chosen for its open seat or the player's."""

    async def choose_table(self) -> str | None:
        self._waiting, most = None, 1 + len(self._unreadable)
        ranges = (Range(self._own_list, most), Range(self._open_list, most))
        survey = await self._survey(Query((self.pool,), self.claims, ranges))
        self._shards = survey.shards
        if survey.claimed_by:
            return survey.claimed_by
        places = (*survey.lists[0], *survey.lists[1])
        self._waiting = next((place for place in places if place not in self._unreadable), None)
        return table_at(self._waiting) if self._waiting else None

    async def propose(self, snapshot: Snapshot | None) -> Proposal:
        if snapshot is None and not self._waiting:
            return await self._open_a_table()
        if snapshot is None or not self._waiting:
            raise no_such_table()
        table = snapshot.table
        spread = await self._gate.allows(FAIR_FORMAT, shard_of(table.settings.id))
        extras, now = Extras(claim=self.claims[spread]), self._clock.now()
        if table.has_player(self._seat.player_id) and not table.ending:
            return Proposal(seating.stay(table, self.caller), now, self._fenced(extras))
        if table.settings.pool is None:
            raise no_such_table()  # Its one player has just taken it out of the pool.
        join = seating.Join(display_name=self._seat.display_name)
        return await self._within_limits(seating.join(table, self.caller, join, now), now, extras)

    async def _open_a_table(self) -> Proposal:
        shard = random.choice(self._shards)
        spread = await self._gate.allows(FAIR_FORMAT, shard)
        extras = Extras(claim=self.claims[spread], fences=(self.pool,))
        if not spread:
            shard = shard_for(self.pool)
            # Such a release heeds no fence.
            extras = extras._replace(vacant=None if self._unreadable else self._open_list)
        change = await self._opening(shard, self._settings, [self._seat])
        return await self._within_limits(change, change.table.settings.create_time, extras)

    async def tries_elsewhere(self, obstacle: Exception) -> bool:
        if place := self._waiting:
            if isinstance(obstacle, UnreadableTable):
                report_error(obstacle)
                self._unreadable.append(place)
                if isinstance(obstacle, DamagedTable):  # No replica will ever seat anyone there.
                    for name in (self._own_list, self._open_list):
                        await self._index.remove(shard_of(table_at(place)), name + place)
                return True
            if isinstance(obstacle, Refusal) and obstacle.reason in TOO_LATE:
                return True
        return await super().tries_elsewhere(obstacle)
