"""Packed tables, and the queues of ended tables that wait to be packed or archived.

A packed table is its hash alone. One field stands for its log, and one for all its receipts.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from redis.exceptions import NoPermissionError

from cardtable.store.connection import lua
from cardtable.store.connection.client import Client, StoreUnavailable
from cardtable.store.connection.pipeline import Command
from cardtable.store.keys import ARCHIVED_KEYS, SHARD_KEYS, key, table_keys

RECEIPT_ID_SIZE = 16
"""No other field of a table's hash has a name of this length."""

Queue: TypeAlias = Literal["unpacked", "packed"]


class PackedTable(NamedTuple):
    table_id: str
    revision: bytes
    state: bytes
    log: bytes
    receipts: bytes
    entries: bytes = b""
    """Its index entries, joined."""
    claims: bytes = b""
    """Its claims, joined."""


class Unpacked(NamedTuple):
    fields: dict[bytes, bytes]
    """All of the table's hash but `receipts`."""
    receipts: dict[bytes, bytes]
    entries: list[bytes]


class CommandForbidden(Exception):
    """The Redis user may not run HGETALL, which only packing needs."""


class PackedStore:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def read_unpacked(self, table_id: str) -> Unpacked | None:
        """The log is read second, so it is that of the hash's revision or of a later one."""
        shard, table, log, _ = table_keys(table_id)
        try:
            flat = await self._client.call(shard, ("HGETALL", table), confirmed=True)
        except StoreUnavailable as error:
            if isinstance(error.cause, NoPermissionError):
                raise CommandForbidden from None
            raise
        receipts = dict(zip(flat[::2], flat[1::2], strict=True))
        names = [name for name in receipts if len(name) != RECEIPT_ID_SIZE]
        fields = {name: receipts.pop(name) for name in names}
        if b"revision" not in fields:
            return None
        return Unpacked(fields, receipts, await self._client.call(shard, ("LRANGE", log, 0, -1)))

    async def pack(
        self, table_id: str, was: Unpacked, log: bytes, receipts: bytes, now: int
    ) -> bool:
        """False if the table has changed since it was read, or another replica has packed it."""
        shard, table, log_key, _ = table_keys(table_id)
        # In a slot that is migrating, the script could remove the table and not make it again. One
        # key that never exists has Redis refuse it there before it starts.
        absent = key(shard, "absent")
        keys = (table, log_key, SHARD_KEYS[shard].unpacked, SHARD_KEYS[shard].packed, absent)
        kept = [name for name in was.fields if name not in (b"packed", b"log", b"receipts")]
        arguments: Command = (table_id, was.fields[b"revision"], now, log, receipts, *kept)
        return bool(await self._client.script(shard, lua.PACK, keys, arguments))

    async def read_packed(self, table_id: str, *, even_amended: bool = False) -> PackedTable | None:
        """None also if it was amended after it was packed, and so waits to be packed again."""
        shard, table, _, _ = table_keys(table_id)
        command = ("HMGET", table, "packed", "revision", "state", "log", "receipts", "index")
        packed_at, *parts = await self._client.call(shard, (*command, "claims"), confirmed=True)
        if packed_at is None or not (even_amended or packed_at == parts[0]):
            return None
        return PackedTable(table_id, *(part or b"" for part in parts))

    async def oldest(self, shard: int, queue: Queue) -> int | None:
        """The earliest time in the queue."""
        command = ("ZRANGEBYSCORE", _key(shard, queue), "-inf", "+inf", "WITHSCORES", "LIMIT", 0, 1)
        reply = await self._client.call(shard, command)
        return int(float(reply[1])) if reply else None

    async def take(
        self, shard: int, queue: Queue, due_by: int, lease_end: int, most: int
    ) -> list[str]:
        keys, arguments = (_key(shard, queue),), (due_by, lease_end, most)
        (taken,) = await self._client.script(shard, lua.TAKE_DUE, keys, arguments)
        return [table_id.decode() for table_id in taken]

    async def postpone(self, table_id: str, queue: Queue, time: int) -> None:
        shard = table_keys(table_id).shard
        await self._client.call(shard, ("ZADD", _key(shard, queue), "XX", time, table_id))

    async def claimed(self, shard: int, claims: Sequence[bytes]) -> str | None:
        table_ids = await self._client.call(shard, ("HMGET", SHARD_KEYS[shard].claims, *claims))
        return next((table_id.decode() for table_id in table_ids if table_id), None)

    async def has_archived(self, shard: int) -> bool:
        """Whether any table has left this shard for an archive."""
        return bool(await self._client.call(shard, ("EXISTS", ARCHIVED_KEYS[shard])))


def _key(shard: int, queue: Queue) -> bytes:
    found: bytes = getattr(SHARD_KEYS[shard], queue)
    return found
