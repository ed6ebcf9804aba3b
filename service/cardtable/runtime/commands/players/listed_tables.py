"""Changing every table in some lists of the index."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from typing import TypeAlias

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.loop import CommitLoop, Unchanged
from cardtable.runtime.commit.policy import Proposal, ServicePolicy
from cardtable.runtime.commit.receipts import IdempotencyKey, fresh_key
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.history.lookup import ArchiveLookup
from cardtable.store.index import Index, table_at
from cardtable.store.keys import SHARDS
from cardtable.tables.table import Status

Propose: TypeAlias = Callable[[Snapshot], Awaitable[Proposal | None]]
Visit: TypeAlias = Callable[[str], Awaitable[bool]]
"""Takes a table's id, and says whether the table counts."""
ReadPage: TypeAlias = Callable[[bytes | None], Awaitable[list[bytes]]]

PAGE = 100
UNFINISHED = [status for status in Status if status not in index_entries.ENDED]


def unfinished_lists(tenant: str, player_id: str) -> list[bytes]:
    """The tables at which the player has a seat, even one that is left or only reserved."""
    return index_entries.names(tenant, player_id=player_id, statuses=UNFINISHED)


class ListedTables:
    """A table or a shard that fails spares no other. Its fault is raised when they are done."""

    def __init__(self, index: Index, archive: ArchiveLookup, commit_loop: CommitLoop) -> None:
        self._index = index
        self._archive = archive
        self._commit_loop = commit_loop

    async def in_redis(
        self, names: Sequence[bytes], visit: Visit, shards: Iterable[int] = SHARDS
    ) -> set[str]:
        """Returns the tables that count."""
        each = (_visit_all(partial(self._page, shard, names), visit) for shard in shards)
        counted: set[str] = set()
        for result in await asyncio.gather(*each, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            counted |= result
        return counted

    async def in_archive(self, names: Sequence[bytes], visit: Visit) -> set[str]:
        """Call it after `in_redis`, or a table that moves between the two is missed."""

        def page(after: bytes | None) -> Awaitable[list[bytes]]:
            return self._archive.merged_with([], names, PAGE, newest_first=False, after=after)

        return await _visit_all(page, visit)

    async def change(
        self, propose: Propose, table_id: str, key: IdempotencyKey | None = None
    ) -> bool:
        """Whether the table is there and was changed, now or by an earlier call with this key."""
        try:
            outcome = await self._commit_loop.run(_Policy(table_id, key or fresh_key(), propose))
        except Refusal as refusal:
            if refusal.reason is Reason.TABLE_NOT_FOUND:
                return False
            raise
        return not isinstance(outcome, Unchanged)

    async def _page(self, shard: int, names: Sequence[bytes], after: bytes | None) -> list[bytes]:
        ranges = await self._index.ranges([shard], names, PAGE, after=after)
        return sorted({place for part in ranges for place in part})[:PAGE]


async def _visit_all(read_page: ReadPage, visit: Visit) -> set[str]:
    counted, faults, after = set(), [], None
    while True:
        places = await read_page(after)
        for table_id in map(table_at, places):
            try:
                if await visit(table_id):
                    counted.add(table_id)
            except Exception as fault:
                faults.append(fault)
        if len(places) < PAGE:
            break
        after = places[-1]
    if faults:
        raise faults[0]
    return counted


class _Policy(ServicePolicy):
    may_guess = False

    def __init__(self, table_id: str, key: IdempotencyKey, propose: Propose) -> None:
        super().__init__(table_id, key)
        self._propose = propose

    async def propose_for(self, snapshot: Snapshot) -> Proposal | None:
        return await self._propose(snapshot)
