"""A caller's two ways to a table that they name: looking at it, and changing it."""

from collections.abc import Awaitable

from cardtable.runtime.commit.loop import CommitLoop, Outcome
from cardtable.runtime.commit.policy import ChangeTable, Decide
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.support.clock import Clock
from cardtable.store.tables import event_of
from cardtable.tables.callers import Caller, no_such_table


class TableAccess:
    def __init__(self, commit_loop: CommitLoop, repository: TableRepository, clock: Clock) -> None:
        self._commit_loop = commit_loop
        self._repository = repository
        self._clock = clock

    async def look(self, caller: Caller, table_id: str, versions: range = range(0)) -> Outcome:
        """The table as it is stored now, and these of its events."""
        snapshot, _, entries = await self._repository.read(table_id, versions=versions)
        if snapshot is None:
            raise no_such_table()
        caller.require_sight(snapshot.table)
        return Outcome(snapshot, tuple(map(event_of, entries)))

    def change(
        self, caller: Caller, table_id: str, key: IdempotencyKey, decide: Decide
    ) -> Awaitable[Outcome]:
        return self._commit_loop.run(ChangeTable(caller, key, table_id, decide, self._clock))
