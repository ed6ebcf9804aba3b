"""What the lobby reads in each shard, and the fences and counts that it leaves there.

These are the only keys that expire by themselves, since nothing else refers to them.
"""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cardtable.store.connection import lua
from cardtable.store.connection.client import Client, StoreUnavailable
from cardtable.store.index import NAME_SIZE
from cardtable.store.keys import FENCE_SECONDS, SHARD_KEYS, fence_key, key, shard_for

TIME_DIGITS = 15


class Range(NamedTuple):
    """The first positions of a list."""

    name: bytes
    most: int


class Query(NamedTuple):
    fences: Sequence[bytes] = ()
    claims: Sequence[bytes] = ()
    ranges: Sequence[Range] = ()


class ShardReport(NamedTuple):
    token: bytes
    """The highest in any of the fences."""
    claimed_by: str | None
    lists: list[list[bytes]]


def fencing_token(now: int, above: bytes) -> bytes:
    """Unique, and made of digits alone, which Lua puts in the same order in every locale."""
    time = max(now, int(above[:TIME_DIGITS] or 0) + 1)
    return b"%0*d%018d" % (TIME_DIGITS, time, random.randrange(10**18))


class SurveyStore:
    def __init__(self, client: Client, shards_up: Callable[[], Sequence[int]]) -> None:
        self._shards_up = shards_up
        self._client = client

    async def survey(self, shard: int, query: Query, token: bytes) -> ShardReport:
        keys = [SHARD_KEYS[shard].lists, SHARD_KEYS[shard].claims]
        keys += (fence_key(shard, name) for name in query.fences)
        arguments: list[bytes | int] = [token, FENCE_SECONDS * 1000, len(query.claims)]
        arguments += query.claims
        for wanted in query.ranges:
            arguments += wanted
        highest, claimed_by, lists = await self._client.script(shard, lua.SURVEY, keys, arguments)
        places = [[entry[NAME_SIZE:] for entry in entries] for entries in lists]
        return ShardReport(highest, claimed_by.decode() if claimed_by else None, places)

    async def count(self, name: bytes, most: int, period: int, add: int = 1) -> bool:
        """Add to the count of this name. False if it has reached `most` within its period.

        A count that is out of reach stops nothing, or one lost shard would close all the others.
        """
        shard = shard_for(name)
        if shard not in self._shards_up():
            return True
        keys = [key(shard, f"count:{name.hex()}")]
        try:
            return bool(await self._client.script(shard, lua.COUNT, keys, (most, period, add)))
        except StoreUnavailable:
            return True
