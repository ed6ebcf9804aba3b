"""Which stored format may be written, so that two releases can share a Redis.

A table or an event that an earlier format cannot hold is refused by the commit itself. Whatever
else an earlier release would drop or misread must ask here first: a job with `allows`, and a call
with `require`.
"""

import asyncio
import math
import time
from collections.abc import Sequence

from cardtable.errors import Reason, Refusal
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.formats import FormatRecord, FormatRecords
from cardtable.store.keys import SHARDS
from cardtable.wire.formats.schemas import NEWEST_FORMAT, OLDEST_FORMAT

TRUSTED_FOR = 1.0
"""Seconds for which a record that was read is believed. A restore can take it back."""


class FormatGate:
    def __init__(self, records: FormatRecords) -> None:
        self._records = records
        self._known: dict[int, FormatRecord] = {}
        self._read_at = [-math.inf] * len(SHARDS)
        self._last_seen = NEWEST_FORMAT
        self._for_empty = NEWEST_FORMAT

    async def allows(
        self, stored_format: int, shard: int | None = None, *, migrated: bool = False
    ) -> bool:
        """Whether a shard, or every shard, may be written in this format, as of a second ago.

        With `migrated`, whether all its tables also have been, as a complete index needs.
        """
        shards = SHARDS if shard is None else (shard,)
        stale = [s for s in shards if time.monotonic() - self._read_at[s] > TRUSTED_FOR]
        if stale:
            await self._refresh(stale)
        records = [self._known[s] for s in shards]
        formats = [record.migrated if migrated else record.writable for record in records]
        return min(found or self._for_empty for found in formats) >= stored_format

    async def require(
        self, stored_format: int, feature: str, shard: int | None = None, *, migrated: bool = False
    ) -> None:
        """As `allows`, or else MIGRATION_NEEDED. `feature` begins the refusal's sentence."""
        shards = SHARDS if shard is None else (shard,)
        allowed = await self.allows(stored_format, shard, migrated=migrated)
        if allowed and all(self._known[s].writable for s in shards):
            return
        # The migration may have ended a moment ago, or an empty Redis may need its record.
        await asyncio.gather(*map(self.correct, shards))
        if not await self.allows(stored_format, shard, migrated=migrated):
            raise Refusal(
                Reason.MIGRATION_NEEDED,
                f"{feature} needs stored format {stored_format}: the operator must finish the "
                "upgrade with `cardtable migrate`",
            )

    def guess(self, shard: int) -> int:
        """The format in which to try a commit. The commit script checks it."""
        record = self._known.get(shard)
        return min(record.writable, NEWEST_FORMAT) if record and record.writable else NEWEST_FORMAT

    async def correct(self, shard: int) -> None:
        """Make the next guess right, after the commit script has refused one."""
        record = await self._records.read(shard)
        if not record.writable:
            record = await self._start(shard)
        self._learn(shard, record)
        if record.writable > NEWEST_FORMAT:
            raise Refusal(
                Reason.STORE_UNAVAILABLE,
                f"The store has been migrated to format {record.writable}, and this replica writes "
                f"only up to {NEWEST_FORMAT}: try again, to reach an upgraded one",
            )

    async def _refresh(self, shards: Sequence[int]) -> None:
        """It leaves an empty Redis empty, so an earlier release may still be first to write."""
        records = await asyncio.gather(*map(self._records.read, shards))
        if not all(record.writable for record in records):
            self._for_empty, _ = await self._survey()
        for shard, record in zip(shards, records, strict=True):
            self._learn(shard, record)

    async def _start(self, shard: int) -> FormatRecord:
        first, empty = await self._survey()
        # The others start too, or they would look empty to a replica that cannot reach this one.
        others = (self._records.start(other, first) for other in empty if other != shard)
        await asyncio.gather(*others, return_exceptions=True)
        return await self._records.start(shard, first)

    async def _survey(self) -> tuple[int, list[int]]:
        """The format in which an empty shard starts, and the shards that are empty."""
        records = await asyncio.gather(*map(self._read_if_up, SHARDS))
        empty = [s for s, record in enumerate(records) if record and not record.writable]
        if formats := [record.writable for record in records if record and record.writable]:
            return min(formats), empty
        if None in records:
            return OLDEST_FORMAT, empty  # An earlier release's tables may be just there.
        # After a flush, the replicas that shared this Redis before it still do.
        return self._last_seen, empty

    async def _read_if_up(self, shard: int) -> FormatRecord | None:
        try:
            return await self._records.read(shard)
        except StoreUnavailable:
            return None

    def _learn(self, shard: int, record: FormatRecord) -> None:
        self._known[shard] = record
        # An earlier release may write to an empty shard at any moment.
        self._read_at[shard] = time.monotonic() if record.writable else -math.inf
        self._last_seen = record.writable or self._last_seen
