"""A caller's two ways to a table that they name: looking at it, and changing it."""

from collections.abc import Awaitable
from typing import Any

from cardtable.runtime.commit.loop import CommitLoop, Outcome, Repeat
from cardtable.runtime.commit.policy import ChangeTable, Decide
from cardtable.runtime.commit.receipts import IdempotencyKey, call_key
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.support.clock import Clock
from cardtable.store.tables import event_of
from cardtable.tables.callers import Caller, no_such_table
from cardtable.tables.table import Table
from cardtable.wire.outbound.replies import ChangeReply
from cardtable.wire.outbound.views import Views
from cardtable.wire.values.cursors import NOWHERE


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

    async def answer_with_change(self, caller: Caller, request: Any, decide: Decide) -> ChangeReply:
        """All of an RPC whose request has a `table_id` and a `request_id`."""
        key = call_key(caller, request.request_id, request)
        return self.reply(caller, await self.change(caller, request.table_id, key, decide))

    def reply(self, caller: Caller, outcome: Outcome) -> ChangeReply:
        snapshot = outcome.snapshot
        views = snapshot.views
        # A player who has left a private table could otherwise follow it by repeating a request.
        if isinstance(outcome, Repeat) and not caller.may_see(snapshot.table):
            views = Views(Table(snapshot.table.settings, next_seed=b""), NOWHERE)
        return ChangeReply(views, caller, self._clock.now(), outcome.events)
