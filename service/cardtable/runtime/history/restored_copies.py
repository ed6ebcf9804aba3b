"""Removing the tables that a restore has brought back to Redis, and that had left for the archive.

Left alone, those that were unfinished at the backup would be played to a second end.
"""

from typing import TYPE_CHECKING

from cardtable.store.tables import TableStore
from cardtable.store.walk import TableIds

if TYPE_CHECKING:
    from cardtable.runtime.history.archive_client import ArchiveClient

BATCH = 500


class RestoredCopies:
    def __init__(self, table_ids: TableIds, tables: TableStore, archive: "ArchiveClient") -> None:
        self._table_ids = table_ids
        self._tables = tables
        self._archive = archive

    async def remove(self, shard: int) -> int:
        """Returns how many there were."""
        table_ids, count = await self._table_ids.of_shard(shard), 0
        for at in range(0, len(table_ids), BATCH):
            for table_id in await self._archive.known(table_ids[at : at + BATCH]):
                while revision := (await self._tables.read(table_id)).revision:
                    count += await self._tables.erase(table_id, revision, archived=True)
        return count
