"""Finding every table in Redis, with no command beyond those that a replica needs."""

from cardtable.store.connection.client import Client
from cardtable.store.keys import SHARD_KEYS


class TableIds:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def of_shard(self, shard: int) -> list[str]:
        """Every table has a timer. They are read at one go, since a timer that moved between two
        pages would be in neither."""
        command = ("ZRANGEBYSCORE", SHARD_KEYS[shard].timers, 0, "+inf")
        return [table_id.decode() for table_id in await self._client.call(shard, command)]
