"""Tables on two replicas: the portal calls one, and the players call the other."""

import json
from dataclasses import dataclass

from cardtable.records.record import write_record
from tests.records.samples import checked
from tests.support.in_memory import eventually
from tests.support.tables import KING, PLAYERS, SASAKKI, STEADY, request_for, stack

DAY = 24 * 3600
ALONE = ("ann", STEADY, STEADY, STEADY)


@dataclass
class Room:
    one: object
    two: object

    async def table(self, game=KING, seats=PLAYERS, timing=None, **fields):
        return Table(self, await self.one.portal.new_table(game, seats, timing, **fields))

    async def dealt(self, game=KING, seats=PLAYERS, timing=None, **fields):
        """Seat 0 is to act."""
        table = await self.table(game, seats, timing, **fields)
        await table.call("Deal", hands=stack(game), firstSeat=0)
        return table

    async def in_a_window(self, **fields):
        """Seat 0's first lead would be held for ten seconds."""
        return await self.dealt(SASAKKI, timing={"revealWindow": "10s"}, **fields)


@dataclass
class Table:
    room: Room
    id: str

    async def caller(self, by=None):
        """The portal, or with a player's id, their token."""
        return await self.room.two.portal.with_token(by) if by else self.room.one.portal

    async def call(self, rpc, by=None, **fields):
        return await (await self.caller(by)).call(rpc, tableId=self.id, **fields)

    async def attempt(self, rpc, by=None, **fields):
        return await (await self.caller(by)).attempt(rpc, tableId=self.id, **fields)

    async def through_the_portal(self, rpc, player, **fields):
        return await self.room.one.portal.acting_as(player).call(rpc, tableId=self.id, **fields)

    async def view(self, by=None):
        return (await self.call("GetTable", by))["table"]

    async def events(self):
        return (await self.call("ListEvents", pageSize=1000))["events"]

    async def until(self, condition):
        async def holds():
            return condition(view := await self.view()) and view

        return await eventually(holds)

    async def next_move(self, by):
        """The RPC and the fields of a move in turn."""
        moves = (await self.view(by))["you"]["legalMoves"]
        return request_for(next(move for move in moves if move["kind"] != "MOVE_KIND_REVEAL"))

    async def move(self, by, **fields):
        rpc, own = await self.next_move(by)
        return await self.call(rpc, by, **own, **fields)

    async def held_move(self, by):
        """A task, returned once its move waits for the window."""
        rpc, fields = await self.next_move(by)
        task = (await self.caller(by)).start(rpc, tableId=self.id, **fields)

        async def is_held():
            return self.room.two.service._moves._holds

        await eventually(is_held)
        return task

    async def verified(self):
        """What `cardtable verify` says of its export."""
        return checked(json.loads(write_record(await self.view(), await self.events())))


async def listed(caller, **filters):
    return [table["id"] for table in (await caller.call("ListTables", **filters))["tables"]]


async def update_with(session, kind):
    """The session's next update that has an event of this kind."""
    while True:
        update = (await session.next()).get("update", {"events": []})
        if any(kind in event for event in update["events"]):
            return update
