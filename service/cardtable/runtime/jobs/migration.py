"""Bringing the store to the newest format. Each step can be repeated, and left off at any point."""

import asyncio
from collections.abc import Awaitable, Callable

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.commit.walk import TableWalk, Tally
from cardtable.store.formats import FormatRecord, FormatRecords
from cardtable.store.keys import SHARDS
from cardtable.store.probe import OldReplicaProbe
from cardtable.tables.table import Change
from cardtable.wire.formats.schemas import NEWEST_FORMAT

MOST_PASSES = 3
"""An old replica that is left running can go on opening tables for ever."""


class Migration:
    def __init__(
        self,
        records: FormatRecords,
        probe: OldReplicaProbe,
        walk: TableWalk,
        index_visitors: Callable[[int], Awaitable[None]],
    ) -> None:
        self._index_visitors = index_visitors
        self._records = records
        self._probe = probe
        self._walk = walk

    async def state(self) -> FormatRecord:
        """Of the shard that is furthest behind, or zeros for an empty Redis. It asks every shard,
        so a master that is down stops a migration before it begins."""
        records = await asyncio.gather(*map(self._records.read, SHARDS))
        if (found := max(records).writable) > NEWEST_FORMAT:
            raise Refusal(
                Reason.STORE_UNAVAILABLE,
                f"The store has format {found}, and this release knows only up to {NEWEST_FORMAT}",
            )
        return min((record for record in records if record.writable), default=FormatRecord(0, 0))

    async def finds_old_replica(self) -> bool:
        return await self._probe.finds_one()

    async def begin(self) -> None:
        """From here on every commit is in the newest format, so the walk leaves none behind it."""
        await asyncio.gather(*(self._records.raise_to(shard, NEWEST_FORMAT) for shard in SHARDS))

    async def finish_shard(self, shard: int) -> Tally:
        tally = latest = await self._walk.revise_shard(shard, _store_again)
        # A failover can undo some of a pass, so it takes one that finds nothing left to do.
        for _ in range(MOST_PASSES - 1):
            if latest.changed:
                latest = await self._walk.revise_shard(shard, _store_again)
                tally.changed += latest.changed
        await self._index_visitors(shard)
        if (await self._records.finish(shard, NEWEST_FORMAT)).migrated < NEWEST_FORMAT:
            raise Refusal(
                Reason.STORE_UNAVAILABLE,
                "Redis has gone back to before the migration began: run it again",
            )
        return tally


def _store_again(snapshot: Snapshot) -> Change | None:
    """The commit writes all that the newest format keeps of a table: its state, its index entries
    and its timer. With no event, nobody sees a change, and the table's life is not extended."""
    return Change(snapshot.table, []) if snapshot.stored.format < NEWEST_FORMAT else None
