"""CreateTable."""

from collections.abc import Sequence

from cardtable.errors import Refusal
from cardtable.runtime.commands.lobby.taking_a_seat import LobbyDeps, TakingASeat
from cardtable.runtime.commit.policy import Proposal
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.store.connection.client import is_outage
from cardtable.store.keys import digest, new_table_id
from cardtable.store.players.surveys import Query
from cardtable.store.tables import Extras
from cardtable.tables.callers import Caller, no_such_table
from cardtable.tables.settings import Settings
from cardtable.tables.table import Seat


class CreateTable(TakingASeat):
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
        self._limits.require_open_lobby(self.caller)
        table_id, extras = new_table_id(self._shard), Extras(claim=self.claim)
        change, extras = await self._opening(
            table_id, self._settings, self._seats, extras, self.caller
        )
        return await self._within_limits(change, change.table.settings.create_time, extras)

    async def tries_elsewhere(self, obstacle: Exception) -> bool:
        """A request that would be refused now may be the repeat of one that was not."""
        if self._claimed_by or not isinstance(obstacle, Refusal) or is_outage(obstacle):
            return False
        self._claimed_by = await self._claimed(self._shard, self.claim)
        return self._claimed_by is not None or await super().tries_elsewhere(obstacle)
