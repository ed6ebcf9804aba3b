"""Tables that track presence, and their players' streams."""

import asyncio
from dataclasses import dataclass

from cardtable.store.keys import SHARDS
from tests.runtime.commands.directing.room import Room, Table
from tests.support.tables import KING, PLAYERS, of_kind

READ_KEY = "a-read-key-".ljust(40, "r")


@dataclass
class Hall(Room):
    redis: object

    async def tracked(self, seats=PLAYERS, **timing):
        table = await self.table(KING, seats, timing, trackPresence=True)
        return TrackedTable(self, table.id)

    def lease_keys(self):
        return self.redis.keys("*:lease*")

    async def outage(self, seconds):
        for replica in (self.one, self.two):
            cut_off(replica)
        await asyncio.sleep(seconds)
        for replica in (self.one, self.two):
            replica.client.dead_shards.clear()


class TrackedTable(Table):
    async def connect(self, player, replica=None):
        """A session with the player's token, on the second replica unless another is given."""
        session = (await self.caller(player)).at(replica or self.room.two).session(self.id)
        await session.next()
        return session

    async def connected(self, *, after=0):
        await asyncio.sleep(after)
        seats = (await self.view())["seats"]
        return [seat["playerId"] for seat in seats if seat.get("connected")]

    async def changes(self):
        changed = of_kind("connectionChanged", await self.events())
        return [(each["seat"], each["connected"]) for each in changed]

    async def end_reason(self, *, after=0):
        await asyncio.sleep(after)
        return (await self.view()).get("result", {}).get("endReason")


def hang_up(session):
    session._session.close()


def cut_off(replica):
    """To the other replicas, it is as if dead."""
    replica.client.dead_shards.update(SHARDS)
