"""Each shard's record of the stored format.

It lies beside the shard's tables, so the commit script can check it, and a restore or a failover
takes both back to the same moment.
"""

from typing import NamedTuple

from cardtable.store.connection import lua
from cardtable.store.connection.client import Client
from cardtable.store.keys import FORMAT_KEYS, SHARD_KEYS


class FormatRecord(NamedTuple):
    """Both are 0 for a shard that has neither a record nor a table."""

    writable: int
    """Every commit is in this format."""
    migrated: int
    """Every table is in this format or a later one."""


class FormatRecords:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def read(self, shard: int) -> FormatRecord:
        """A shard that has tables and no record is given one, of format 1."""
        return await self._step(shard, "read", 0)

    async def start(self, shard: int, stored_format: int) -> FormatRecord:
        """Give a format to a shard, if it still has neither a record nor a table."""
        return await self._step(shard, "start", stored_format)

    async def raise_to(self, shard: int, stored_format: int) -> FormatRecord:
        return await self._step(shard, "raise", stored_format)

    async def finish(self, shard: int, stored_format: int) -> FormatRecord:
        """Record that every table has the format, unless Redis has lost the raising meanwhile."""
        return await self._step(shard, "finish", stored_format)

    async def _step(self, shard: int, step: str, stored_format: int) -> FormatRecord:
        keys = (FORMAT_KEYS[shard], SHARD_KEYS[shard].timers)
        reply = await self._client.script(
            shard, lua.FORMAT, keys, (step, stored_format), confirmed=step in ("raise", "finish")
        )
        return FormatRecord(*reply)
