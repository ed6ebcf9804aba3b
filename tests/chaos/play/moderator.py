"""A portal that renames, bans, unbans and erases a player, through whatever fault is going on."""

import asyncio
import json
import time
import uuid

from tests.chaos.transports.http_client import Failure

BAN_HOLDS_WITHIN = 2.0


async def moderate(crowd):
    """At a table of its own, since the checker holds the others' events to what streams saw."""
    player = f"mallory-{uuid.uuid4().hex}"

    def change(path, **body):
        return crowd.call(path, body | {"requestId": uuid.uuid4().hex})

    seats = [{"playerId": player, "displayName": "Mallory"}, *[{"bot": "BOT_RANDOM"}] * 3]
    table_id = (await change("/v1/tables", game="GAME_KING", seats=seats))["table"]["id"]
    crowd.side_tables.add(table_id)
    path, token = f"/v1/tables/{table_id}", await crowd.token(player)

    async def expect(reason, why):
        began = time.monotonic()
        while True:
            is_late = time.monotonic() - began > BAN_HOLDS_WITHIN
            try:
                await crowd.call("/v1/tables?pageSize=1", by=token)
            except Failure as failure:
                if failure.reason == reason:
                    return
            if is_late:
                crowd.surprise(table_id, f"a token did not get {reason} {why}")
                return
            await asyncio.sleep(0.2)

    await change("/v1/players/rename", playerId=player, displayName="Mallory M.")
    await change("/v1/players/ban", playerId=player)
    await expect("PLAYER_BANNED", "after a ban")
    await change("/v1/players/unban", playerId=player)
    await expect("TOKEN_EXPIRED", "after an unban")
    await change("/v1/players/erase", playerId=player)

    events = (await crowd.call(f"{path}/events"))["events"]
    if "mallory" in json.dumps([await crowd.call(path), events]).lower():
        crowd.surprise(table_id, "an erased player is still named")
    counts = [sum(kind in event for event in events) for kind in ("playerRenamed", "playerLeft")]
    if counts != [1, 1]:
        crowd.surprise(table_id, f"a player was renamed and removed {counts} times")
    crowd.moderated += 1
