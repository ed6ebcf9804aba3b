"""Finding what Redis has only in packed form, or no longer has.

Redis is always asked first. A table that moves meanwhile is then found in the archive, and one that
is in both is shown as Redis has it.
"""

import asyncio
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from cardtable.errors import Reason, Refusal
from cardtable.runtime.history.packed_receipts import find_receipt
from cardtable.store.keys import SHARDS, shard_of
from cardtable.store.packed import PackedStore
from cardtable.store.tables import Found
from cardtable.tables.table import Table
from cardtable.wire.packed_log import unpack_log

if TYPE_CHECKING:
    from cardtable.runtime.history.archive_client import ArchiveClient

NOWHERE = Found(None, None, None)


async def unpacked(found: Found, receipt_id: bytes, versions: range) -> Found:
    """With the receipt and the entries that were asked for, if the table has them packed."""
    if found.packed_receipts and not found.receipt:
        found = found._replace(receipt=find_receipt(found.packed_receipts, receipt_id))
    if found.packed_log:
        entries = await asyncio.to_thread(unpack_log, found.packed_log, versions)
        found = found._replace(entries=entries)
    return found


class ArchiveLookup:
    def __init__(self, archive: "ArchiveClient | None", store: PackedStore) -> None:
        self.has_archive = archive is not None
        self._archive = archive
        self._store = store

    async def read(
        self, table_ids: Sequence[str], *, log: bool = False, receipts: bool = False
    ) -> list[Found]:
        """For tables that Redis does not have."""
        if self._archive is None:
            await self._require_none_archived(set(map(shard_of, table_ids)))
            return [NOWHERE] * len(table_ids)
        found = await self._archive.find(table_ids, log=log, receipts=receipts)
        return [
            Found(table.revision, table.state, None, (), table.receipts, table.log)
            if (table := found.get(table_id))
            else NOWHERE
            for table_id in table_ids
        ]

    async def positions(
        self, names: Sequence[bytes], count: int, *, newest_first: bool, after: bytes | None
    ) -> list[bytes]:
        """As `Index.merged`."""
        if self._archive is None:
            await self._require_none_archived(SHARDS)
            return []
        return await self._archive.positions(names, count, newest_first=newest_first, after=after)

    async def claimed(self, claim: bytes) -> str | None:
        return await self._archive.claimed_if_prompt(claim) if self._archive else None

    async def delete(self, table: Table) -> None:
        """Also for a table that is in Redis, since it may be on its way, or in both."""
        if self._archive is None:
            await self._require_none_archived([shard_of(table.settings.id)])
        else:
            await self._archive.delete(table)

    async def _require_none_archived(self, shards: Iterable[int]) -> None:
        """Other replicas may have an archive, as they do while the setting is rolled out."""
        if any(await asyncio.gather(*map(self._store.has_archived, shards))):
            raise Refusal(
                Reason.STORE_UNAVAILABLE,
                "Ended tables are in an archive, and this replica has no --archive-url: "
                "try again, to reach one that has",
            )
