"""QuickJoin."""

import random

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commands.lobby.taking_a_seat import FAIR_FORMAT, LobbyDeps, TakingASeat
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.policy import Proposal
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.support.error_reporting import report_error
from cardtable.store.index import table_at
from cardtable.store.keys import digest, new_table_id, shard_for, shard_of
from cardtable.store.players.surveys import Query, Range
from cardtable.store.tables import Extras
from cardtable.tables.callers import Caller, no_such_table
from cardtable.tables.people import seating
from cardtable.tables.settings import Settings
from cardtable.tables.table import Seat
from cardtable.wire.stored import DamagedTable, UnreadableTable

# What a player finds when others got to the waiting table first.
TOO_LATE = (Reason.TABLE_FULL, Reason.TABLE_ENDED, Reason.TABLE_NOT_FOUND)


class QuickJoin(TakingASeat):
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
        self._limits.require_open_lobby(self.caller)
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
        change, extras = await self._opening(
            new_table_id(shard), self._settings, [self._seat], extras, self.caller
        )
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
