"""JoinTable and JoinByCode."""

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commands.lobby.join_codes import Guesses, shard_of_code
from cardtable.runtime.commands.lobby.taking_a_seat import LobbyDeps, TakingASeat
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.policy import Proposal
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.store.index import table_at
from cardtable.store.keys import TABLE_ID, digest, shard_of
from cardtable.store.players.surveys import Query, Range
from cardtable.store.tables import Extras
from cardtable.tables.callers import Caller, no_such_table
from cardtable.tables.directing.replacing import rejoin
from cardtable.tables.people import seating


class JoinTable(TakingASeat):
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
        join = rejoin if self._join.rejoin else seating.join
        change = join(snapshot.table, self.caller, self._join, now)
        return await self._within_limits(change, now, Extras())


class JoinByCode(TakingASeat):
    """The code stands in for the right to see the table."""

    def __init__(
        self,
        deps: LobbyDeps,
        caller: Caller,
        key: IdempotencyKey,
        guesses: Guesses,
        code: str,
        join: seating.Join,
    ) -> None:
        super().__init__(deps, caller, key)
        self.shard = shard_of_code(caller.tenant, code)
        # The code stops leading to its table when that ends, and a repeat must still find it.
        self.claim = digest("join-by-code", key.id)
        self._tables_with_it = Range(index_entries.join_code_list(caller.tenant, code), 1)
        self._guesses = guesses
        self._code = code
        self._join = join

    async def choose_table(self) -> str:
        query = Query(claims=(self.claim,), ranges=(self._tables_with_it,))
        survey = await self._survey(query, self.shard)
        if survey.claimed_by:
            return survey.claimed_by
        await self._guesses.require_one_left(self.caller)
        for table_id in map(table_at, survey.lists[0]):
            if self.caller.only_table in ("", table_id):
                return table_id
        await self._guesses.count_wrong(self.caller)
        raise _no_such_code()

    async def propose(self, snapshot: Snapshot | None) -> Proposal:
        if snapshot is None or snapshot.table.settings.join_code != self._code:
            raise _no_such_code()
        now = self._clock.now()
        change = seating.join(snapshot.table, self.caller, self._join, now)
        return await self._within_limits(change, now, Extras(claim=self.claim))


def _no_such_code() -> Refusal:
    return Refusal(Reason.TABLE_NOT_FOUND, "No unfinished table has this join code: check it")
