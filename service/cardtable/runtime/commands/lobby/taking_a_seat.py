"""What the lobby's policies share."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.runtime.access.bans import Bans
from cardtable.runtime.commands.lobby.join_codes import new_join_code
from cardtable.runtime.commands.lobby.surveys import Survey, Surveyor
from cardtable.runtime.commands.lobby.table_limits import TableLimits, player_name
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.format_gate import FormatGate
from cardtable.runtime.commit.policy import CallerPolicy, Proposal
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.randomness import new_shuffle_seed
from cardtable.store.index import Index
from cardtable.store.keys import shard_of
from cardtable.store.players.surveys import Query
from cardtable.store.tables import Extras
from cardtable.tables import opening
from cardtable.tables.callers import Caller, no_such_table
from cardtable.tables.people import seating
from cardtable.tables.settings import Settings
from cardtable.tables.table import Change, Seat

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
    bans: Bans


class TakingASeat(CallerPolicy):
    """Holds a player with a token to their limits on tables, however many calls they race."""

    def __init__(self, deps: LobbyDeps, caller: Caller, key: IdempotencyKey) -> None:
        self.caller = caller
        self.key = key
        self._surveyor = deps.new_surveyor()
        _, self._limits, self._claimed, self._gate, self._index, self._clock, _ = deps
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

    async def _opening(
        self, table_id: str, settings: Settings, seats: Sequence[Seat], extras: Extras, by: Caller
    ) -> tuple[Change, Extras]:
        """If the settings have a join code, the table gets a new one."""
        shard, tenant = shard_of(table_id), self.caller.tenant
        by_player = await self._gate.allows(FAIR_FORMAT, shard)
        code = settings.join_code and new_join_code(tenant, shard)
        if code:
            extras = extras._replace(vacant=index_entries.join_code_list(tenant, code))
        settings = replace(
            settings, id=table_id, tenant=tenant, create_time=self._clock.now(), join_code=code
        )
        change = opening.create(by, settings, seats, new_shuffle_seed())
        table = seating.counting_by_player(change.table) if by_player else change.table
        return Change(table, change.events), extras

    async def tries_elsewhere(self, obstacle: Exception) -> bool:
        """The gate may have been a second out of date. The refused commit has corrected it."""
        outdated = isinstance(obstacle, Refusal) and obstacle.reason is Reason.MIGRATION_NEEDED
        again = outdated and not self._format_corrected
        self._format_corrected |= outdated
        return again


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
