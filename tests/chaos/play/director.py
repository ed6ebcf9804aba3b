"""A portal that steps in at some tables while they play, through whatever fault is going on."""

import asyncio
import contextlib
import random
import uuid

from tests.chaos.play.clients import CALL_LIMIT, PASSING, back_off
from tests.chaos.transports.http_client import Connection, Failure
from tests.support.replica import api_key
from tests.support.tables import pack

SUBSTITUTE, SEAT = "fay", 3


def with_boards(request):
    """Make a table for a director: a duplicate one, with a bot in the seat that changes hands."""
    cards = pack(request["game"])
    packs = (random.sample(cards, len(cards)) for _ in range(request["dealCount"]))
    boards = [{"hands": [{"cards": each[seat::4]} for seat in range(4)]} for each in packs]
    seats = [{"playerId": name} for name in ("ann", "bob", "cem")] + [{"bot": "BOT_RANDOM"}]
    if rules := request.get("kingRules"):  # Boards go with no redeal.
        kept = {name: value for name, value in rules.items() if not name.startswith("redeal")}
        request = request | {"kingRules": kept}
    return request | {"boards": boards, "seats": seats}


async def direct(match):
    """The events that each call is answered with go into the journal, to be found once."""
    portal, substitute = api_key(), await match.crowd.token(SUBSTITUTE)
    calls = [
        (portal, "POST", "/pause", {}),
        (portal, "PATCH", "", {"timing": {"botDelay": "0.02s"}, "labels": {"hall": "b"}}),
        (portal, "POST", "/replace", {"seat": SEAT, "playerId": SUBSTITUTE}),
        (substitute, "POST", "/leave", {}),
        (substitute, "POST", "/join", {"rejoin": True}),
        (portal, "POST", "/replace", {"seat": SEAT, "bot": "BOT_STRONG"}),
        (portal, "POST", "/resume", {}),
    ]
    if random.random() < 0.3:
        calls.append((portal, "POST", "/close", {"winners": [0], "note": "A forfeit"}))
    match.journal.directed = []
    for credential, method, path, body in calls:
        await asyncio.sleep(random.uniform(0, 0.05))
        try:
            reply = await _until_answered(match, credential, method, path, body)
        except Failure as failure:
            if failure.reason != "TABLE_ENDED":
                match.crowd.surprise(match.table_id, f"{method} {path} got {failure.reason}")
            return
        match.journal.directed += [event["version"] for event in reply["events"]]
        if path == "/close":
            match.journal.end_reason = "END_REASON_CLOSED"


async def _until_answered(match, credential, method, path, body):
    path, body = f"/v1/tables/{match.table_id}{path}", body | {"requestId": uuid.uuid4().hex}
    with contextlib.closing(Connection.to(match.crowd.stage.balancer, credential)) as connection:
        for failures in range(200):
            try:
                async with asyncio.timeout(CALL_LIMIT):
                    return await connection.call(path, body, method)
            except TimeoutError:
                pass
            except Failure as failure:
                if failure.reason not in PASSING:
                    raise
            await back_off(failures)
    raise Failure("no answer")
