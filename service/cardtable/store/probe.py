"""Finding out whether a replica of format 1 is running, though such replicas announce nothing.

They sweep a shard's timers from minus infinity, and later ones sweep from zero. So a timer below
zero, for a table that does not exist, is cleared away only if one of them is there.
"""

import asyncio
import time

from cardtable.store.connection.client import Client
from cardtable.store.keys import SHARD_KEYS, new_table_id

PATIENCE = 2.0
"""They sweep twice a second."""
POLL_INTERVAL = 0.05
LEFT_OVER_AFTER = 60
_SHARD = 0


class OldReplicaProbe:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def finds_one(self) -> bool:
        bait, now = new_table_id(_SHARD).encode(), int(time.time())
        await self._call("ZADD", -now, bait)
        deadline, taken = time.monotonic() + PATIENCE, False
        while not taken and time.monotonic() < deadline:
            await asyncio.sleep(POLL_INTERVAL)
            taken = bait not in await self._call("ZRANGEBYSCORE", "-inf", -1)
        of_killed_runs = await self._call("ZRANGEBYSCORE", LEFT_OVER_AFTER - now, -1)
        await self._call("ZREM", bait, *of_killed_runs)
        return taken

    async def _call(self, command: str, *arguments: bytes | str | int) -> list[bytes]:
        timers = SHARD_KEYS[_SHARD].timers
        reply: list[bytes] = await self._client.call(_SHARD, (command, timers, *arguments))
        return reply
