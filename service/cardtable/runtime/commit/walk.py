"""Changing every table in Redis, one commit each, while replicas serve them."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commit.loop import CommitLoop, Unchanged
from cardtable.runtime.commit.policy import Proposal, ServicePolicy
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.support.clock import Clock
from cardtable.store.walk import TableIds
from cardtable.tables.table import Change
from cardtable.wire.stored import UnreadableTable

Revise: TypeAlias = Callable[[Snapshot], Change | None]
"""Gives a table's change, or None if it needs none. It is asked again if a move gets in first."""

AT_ONCE = 16
"""Few enough that a player's call never queues in Redis behind many of these."""


@dataclass
class Tally:
    changed: int = 0
    unchanged: int = 0
    unreadable: dict[str, UnreadableTable] = field(default_factory=dict)


class TableWalk:
    def __init__(self, table_ids: TableIds, commit_loop: CommitLoop, clock: Clock) -> None:
        self._table_ids = table_ids
        self._commit_loop = commit_loop
        self._clock = clock

    async def revise_shard(self, shard: int, revise: Revise) -> Tally:
        """Visit each table that the shard has now. Raises a Refusal if Redis fails on the way."""
        tally, waiting = Tally(), iter(await self._table_ids.of_shard(shard))
        try:
            async with asyncio.TaskGroup() as visitors:
                for _ in range(AT_ONCE):
                    visitors.create_task(self._visit(waiting, revise, tally))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return tally

    async def _visit(self, table_ids: Iterator[str], revise: Revise, tally: Tally) -> None:
        for table_id in table_ids:
            try:
                outcome = await self._commit_loop.run(_Revision(table_id, revise, self._clock))
            except UnreadableTable as error:
                tally.unreadable[table_id] = error
            except Refusal as refusal:
                if refusal.reason is not Reason.TABLE_NOT_FOUND:
                    raise
            else:
                if isinstance(outcome, Unchanged):
                    tally.unchanged += 1
                else:
                    tally.changed += 1


class _Revision(ServicePolicy):
    may_guess = False

    def __init__(self, table_id: str, revise: Revise, clock: Clock) -> None:
        super().__init__(table_id)
        self._revise = revise
        self._clock = clock

    async def propose_for(self, snapshot: Snapshot) -> Proposal | None:
        change = self._revise(snapshot)
        return None if change is None else Proposal(change, self._clock.now())
