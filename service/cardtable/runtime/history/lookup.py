"""Finding what Redis has only in packed form, or no longer has.

Redis is always asked first. A table that moves meanwhile is then found in the archive, and one that
is in both is shown as Redis has it.
"""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from cardtable.errors import Reason, Refusal
from cardtable.runtime.history.packed_receipts import find_receipt
from cardtable.store.keys import SHARDS, shard_of
from cardtable.store.packed import PackedStore, PackedTable
from cardtable.store.tables import Commit, Extras, Found
from cardtable.tables.table import Table
from cardtable.wire import stored
from cardtable.wire.packed_log import rewritten_log, unpack_log

if TYPE_CHECKING:
    from cardtable.runtime.history.archive_client import ArchiveClient


class ArchiveUnavailable(Refusal):
    """Redis has answered, and the rest of the answer may lie in an archive that is out of reach."""

    def __init__(
        self, detail: str = "The archive of ended tables is not answering: try again shortly"
    ) -> None:
        super().__init__(Reason.STORE_UNAVAILABLE, detail)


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
        self._archive = archive
        self._store = store

    async def complete(
        self,
        table_ids: Sequence[str],
        in_redis: Sequence[Found],
        *,
        log: bool = False,
        receipts: bool = False,
    ) -> Sequence[Found]:
        """What Redis has of each table, or else what the archive has."""
        pairs = list(zip(table_ids, in_redis, strict=True))
        missing = [table_id for table_id, found in pairs if found.revision is None]
        if not missing:
            return in_redis
        if self._archive is None:
            await self._require_none_archived(set(map(shard_of, missing)))
            return in_redis
        archived = await self._archive.find(missing, log=log, receipts=receipts)
        return [
            Found(table.revision, table.state, None, (), table.receipts, table.log)
            if (table := archived.get(table_id))
            else found
            for table_id, found in pairs
        ]

    async def merged_with(
        self,
        in_redis: list[bytes],
        names: Sequence[bytes],
        count: int,
        *,
        newest_first: bool,
        after: bytes | None,
    ) -> list[bytes]:
        """What `Index.merged` has just given, with the archive's part of these lists."""
        if not names:
            return in_redis
        if self._archive is None:
            await self._require_none_archived(SHARDS)
            return in_redis
        rest = await self._archive.positions(names, count, newest_first=newest_first, after=after)
        return sorted({*in_redis, *rest}, reverse=newest_first)[:count]

    async def claimed(self, shards: Iterable[int], claims: Sequence[bytes]) -> str | None:
        """The table that has one of these claims. With no archive nobody is asked, since the lobby
        finds a claim in Redis by itself."""
        if self._archive is None:
            return None
        in_redis = await asyncio.gather(*(self._store.claimed(shard, claims) for shard in shards))
        return next(filter(None, in_redis), None) or await self._archive.claimed_if_prompt(claims)

    async def amend(self, commit: Commit, table: Table) -> bool:
        """Store a commit with no events in the archive, since the table has left Redis.

        It leaves no receipt, so an amendment must be one that changes nothing when it is repeated.
        """
        if self._archive is None:
            return False
        extras = commit.extras or Extras()

        def amended(kept: PackedTable) -> PackedTable:
            joined = kept.entries if extras.entries is None else b"".join(extras.entries)
            if extras.rewrite:
                kept = kept._replace(log=rewritten_log(kept.log, extras.rewrite.entries))
            return kept._replace(revision=commit.revision, state=commit.state, entries=joined)

        return await self._archive.amend(commit.expected, table, amended)

    async def forestall(self, table_id: str) -> None:
        """Archive a packed table's latest amendment now. An earlier copy then counts for nothing,
        whether it is there already or still on its way."""
        if self._archive and (packed := await self._store.read_packed(table_id, even_amended=True)):
            await self._archive.add(packed, stored.load(packed.state).table)

    async def revise(
        self, table_id: str, change: Callable[[PackedTable], PackedTable | None]
    ) -> bool:
        """Change the archive's own copy, even of a table that Redis has or that has expired."""
        return await self._archive.revise(table_id, change) if self._archive else False

    async def delete(self, table: Table) -> None:
        """Also for a table that is in Redis, since it may be on its way, or in both."""
        if self._archive is None:
            await self._require_none_archived([shard_of(table.settings.id)])
        else:
            await self._archive.delete(table)

    async def _require_none_archived(self, shards: Iterable[int]) -> None:
        """Other replicas may have an archive, as they do while the setting is rolled out."""
        if any(await asyncio.gather(*map(self._store.has_archived, shards))):
            raise ArchiveUnavailable(
                "Ended tables are in an archive, and this replica has no --archive-url: "
                "try again, to reach one that has"
            )
