"""Which workers have streams for which players, at the tables that track presence.

A worker renews its leases, so those of a dead one lapse. Each shard lists its tables by when a
lease could next lapse, so that some worker looks even if nobody else is at the table.
"""

import os
from collections.abc import Collection
from typing import NamedTuple

from cardtable.store.connection import lua
from cardtable.store.connection.client import Client
from cardtable.store.keys import digest, key, shard_of

LIFE = 20_000
DOUBT = 5_000
"""A lease that is found to have lapsed counts as a stream that closes this much later."""
CHECK_PAUSE = 5_000
"""Between looks at a table that has no lease left."""
PLAYER_SIZE = 12


class Attendance(NamedTuple):
    open: set[str]
    """The players who have a stream on some worker."""
    closed: dict[str, int]
    """When the last stream closed, for those of the others who are known to have had one."""


class Leases:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._worker = os.urandom(8)

    async def renew(
        self, table_id: str, seated: Collection[str], here: Collection[str], now: int
    ) -> Attendance:
        """Hold leases for the seated players who are `here`, and give up this worker's others."""
        players = {digest(table_id, player, size=PLAYER_SIZE): player for player in seated}
        given: list[bytes | str | int] = [table_id, self._worker, PLAYER_SIZE]
        given += now, LIFE, DOUBT, CHECK_PAUSE
        for name, player in players.items():
            given += name, int(player in here)
        reply = await self._client.script(shard_of(table_id), lua.LEASES, _keys(table_id), given)
        found = {players[name]: time for name, *time in reply if name in players}
        return Attendance(
            {player for player, time in found.items() if not time},
            {player: time[0] for player, time in found.items() if time},
        )

    async def forget(self, table_id: str, *, is_over: bool) -> None:
        """At a table that is not over, this does nothing while any worker has a lease."""
        given = (table_id, PLAYER_SIZE, int(is_over))
        await self._client.script(shard_of(table_id), lua.FORGET_LEASES, _keys(table_id), given)

    async def take_unattended(self, shard: int, now: int, most: int) -> list[str]:
        """Tables at which a lease may have lapsed. They come up again if this worker dies."""
        given = (now, now + LIFE + 2 * DOUBT, now + CHECK_PAUSE, most)
        taken = await self._client.script(shard, lua.TAKE_CHECKS, [_checks_key(shard)], given)
        return [table_id.decode() for table_id in taken]


def _keys(table_id: str) -> list[bytes]:
    shard = shard_of(table_id)
    return [key(shard, f"leases:{table_id}"), _checks_key(shard)]


def _checks_key(shard: int) -> bytes:
    return key(shard, "leased")
