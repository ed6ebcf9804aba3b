"""Groups of friends use the lobby while a replica is killed under their calls."""

import asyncio
import uuid

from tests.chaos.faults.effects import require
from tests.chaos.faults.replicas import kill_replica

GROUPS = 3
MOST_EVENINGS = 200


async def kill_under_the_lobby(stage):
    """A replica is killed while groups quick-join, join by code and ask for rematches"""
    killing, evenings = asyncio.create_task(kill_replica(stage)), 0

    async def group():
        nonlocal evenings
        while not killing.done() and evenings < MOST_EVENINGS:
            await _evening(stage.crowd)
            evenings += 1

    await asyncio.gather(killing, *(group() for _ in range(GROUPS)))
    require(evenings, "of a group that got through the lobby")


async def _evening(crowd):
    names = [uuid.uuid4().hex for _ in range(4)]
    tokens = [await crowd.token(name) for name in names]

    async def call(token, path, body):
        reply = await crowd.call(f"/v1/{path}", body | {"requestId": uuid.uuid4().hex}, by=token)
        crowd.side_tables.add(reply["table"]["id"])
        return reply["table"]

    async def all_at_once(callers, path, body):
        """The table that they must all come to. It is closed afterwards."""
        tables = await asyncio.gather(*(call(token, path, body) for token in callers))
        table_ids = {table["id"] for table in tables}
        closed = [await call(None, f"tables/{each}/close", {}) for each in table_ids]
        seated = sorted(seat["playerId"] for table in closed for seat in table["seats"])
        if seated != sorted(names):
            crowd.spoil(f"four players' {path} led to {len(table_ids)} tables")
        return tables[0]["id"]

    await all_at_once(tokens, "quick-join", {"game": "GAME_KING", "pool": names[0], "dealCount": 2})
    first = await call(tokens[0], "tables", {"game": "GAME_KING", "withJoinCode": True})
    table_id = await all_at_once(tokens[1:], "join", {"code": first["joinCode"]})
    await all_at_once(tokens, f"tables/{table_id}/rematch", {})
