"""Lists of tables.

A shard keeps all its lists in one sorted set. An entry is the list's name and a position, which is
a time and the table's id, so a list is a range of entries in order of time.
"""

from collections.abc import Iterable, Sequence

from cardtable.store.connection import lua
from cardtable.store.connection.client import Client
from cardtable.store.keys import SHARD_KEYS, SHARDS, TABLE_ID_SIZE, digest

NAME_SIZE = 12
TIME_SIZE = 6
POSITION_SIZE = TIME_SIZE + TABLE_ID_SIZE
ENTRY_SIZE = NAME_SIZE + POSITION_SIZE
END = b"\xff"


def list_name(*parts: str | bytes) -> bytes:
    return digest(*parts, size=NAME_SIZE)


def position(time: int, table_id: str) -> bytes:
    return time.to_bytes(TIME_SIZE) + table_id.encode()


def just_after(time: int) -> bytes:
    """A position after every table of that time."""
    return max(time, 0).to_bytes(TIME_SIZE) + END


def table_at(place: bytes) -> str:
    return place[TIME_SIZE:].decode()


class Index:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def merged(
        self, names: Sequence[bytes], count: int, *, newest_first: bool, after: bytes | None = None
    ) -> list[bytes]:
        """The first `count` positions beyond `after` in these lists, over all shards."""
        found: list[bytes] = []
        # Tables are spread evenly, so twice a shard's share is nearly always enough at one go.
        most = 2 * count // len(SHARDS) + 4
        while len(found) < count:
            ranges = await self.ranges(SHARDS, names, most, newest_first=newest_first, after=after)
            places = sorted({place for part in ranges for place in part}, reverse=newest_first)
            cut_off = [part[-1] for part in ranges if len(part) == most]
            if not cut_off:
                found += places
                break
            # Beyond the first range to be cut off there may be entries that were not read.
            after = max(cut_off) if newest_first else min(cut_off)
            found += places[: places.index(after) + 1]
        return found[:count]

    async def ranges(
        self,
        shards: Iterable[int],
        names: Sequence[bytes],
        most: int,
        *,
        newest_first: bool = False,
        after: bytes | None = None,
    ) -> list[list[bytes]]:
        """Up to `most` positions from each list in each shard."""
        start, end = (END, b"") if newest_first else (b"", END)
        arguments: list[bytes | int] = [b"ZREVRANGEBYLEX" if newest_first else b"ZRANGEBYLEX", most]
        for name in names:
            arguments += (b"(" + name + (after or start), b"(" + name + end)
        runs = [(shard, (SHARD_KEYS[shard].lists,), arguments) for shard in shards]
        replies = await self._client.script_on_each(lua.SCAN, runs)
        return [[entry[NAME_SIZE:] for entry in part] for reply in replies for part in reply]

    async def remove(self, shard: int, entry: bytes) -> None:
        """An entry is a list's name and a position."""
        await self._client.call(shard, ("ZREM", SHARD_KEYS[shard].lists, entry))
