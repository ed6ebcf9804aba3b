"""A player with a valid token and bad intentions, who breaks no rule of the API.

These need a plan with `has_limits`. Besides what each fault tries for itself, the honest players
at the other tables must meanwhile be refused nothing.
"""

import asyncio
import contextlib
import functools
import itertools
import time
import uuid
from collections import Counter

from tests.chaos.faults.effects import require, sparing_the_honest
from tests.chaos.play.crowd import PATIENCE
from tests.chaos.play.tables import BOTS
from tests.chaos.transports.http_client import Connection, Failure

KING = {"game": "GAME_KING"}
MOST_CALLS = 50_000
MOST_TABLES = 20
LIMITED = {"RATE_LIMITED", "TOO_MANY_TABLES"}


class Player:
    """Calls the replicas directly and in turn, to have the allowance of all three."""

    def __init__(self, stage, player_id, token):
        self.id = player_id
        self.results = Counter()
        """By OK, or by reason, or by which limit was met."""
        self._token = token
        self._replicas = itertools.cycle(stage.replicas)
        self._crowd = stage.crowd

    @classmethod
    async def new(cls, stage):
        player_id = uuid.uuid4().hex
        return cls(stage, player_id, await stage.crowd.token(player_id))

    async def call(self, path, body=None):
        """The reply, or the `Failure`."""
        body = None if body is None else {"requestId": uuid.uuid4().hex} | body
        with contextlib.closing(Connection.to(next(self._replicas), self._token)) as connection:
            try:
                async with asyncio.timeout(PATIENCE):
                    reply = await connection.call(f"/v1/{path}", body)
            except Failure as failure:
                self.results[failure.limit or failure.reason] += 1
                return failure
        self.results["OK"] += 1
        if "table" in reply:
            self._crowd.side_tables.add(reply["table"]["id"])
        return reply

    async def insist(self, path, body=None):
        """As `call`, but waiting out the limit on the rate of calls."""
        give_up = time.monotonic() + PATIENCE
        while True:
            reply = await self.call(path, body)
            if not _failed(reply) or reply.limit != "playerRate" or time.monotonic() > give_up:
                return reply
            await asyncio.sleep(0.1)

    async def table(self, path, body):
        """The id of the table that a call, which must not fail, leads to."""
        if _failed(reply := await self.insist(path, body)):
            raise reply
        return reply["table"]["id"]


def _failed(reply):
    return isinstance(reply, Failure)


def _among_the_honest(fault):
    @functools.wraps(fault)
    async def watched(stage):
        async with sparing_the_honest(stage):
            await fault(stage, await Player.new(stage))

    return watched


@_among_the_honest
async def ask_for_much(stage, mallory):
    """A player asks for the largest pages and sends the largest bodies, as fast as possible"""
    end = time.monotonic() + stage.plan.some_time(2, 6)

    async def repeat(path, body=None):
        while time.monotonic() < end and mallory.results.total() < MOST_CALLS:
            await mallory.call(path, body)

    await asyncio.gather(
        *(repeat("tables?pageSize=200") for _ in range(4)),
        *(repeat("tables", KING | {"seats": [{}] * 21_000}) for _ in range(2)),
    )
    require(mallory.results["OK"], "of a page")
    require(mallory.results["playerRate"], "that the player met the rate limit")


@_among_the_honest
async def create_and_leave(stage, mallory):
    """A player creates and leaves tables in a loop"""
    most = stage.plan.settings["PLAYER_DAILY_TABLES"]
    for _ in range(2 * most):
        if _failed(reply := await mallory.insist("tables", KING)):
            require(reply.reason in LIMITED, f"of a limit, but of {reply.reason}")
            break
        await mallory.table(f"tables/{reply['table']['id']}/leave", {})
    else:
        stage.crowd.spoil(f"one token left {2 * most} tables behind")
    require(mallory.results["OK"] > 2 * MOST_TABLES, "that many tables were left")
    await _must_work(stage, await Player.new(stage), "tables", KING)


@_among_the_honest
async def use_up_seat_changes(stage, mallory):
    """Players repeat SetAutopilot, and join and leave, at a table that others are waiting at"""
    host, restless, late = [await Player.new(stage) for _ in range(3)]
    table_id = await host.table("tables", KING | {"visibility": "VISIBILITY_PUBLIC"})
    path = f"tables/{table_id}"
    await mallory.table(f"{path}/join", {})

    async def repeat(player, count, *calls):
        for verb, body in itertools.islice(itertools.cycle(calls), count):
            if _failed(reply := await player.insist(f"{path}/{verb}", body)):
                require(reply.reason in LIMITED, f"of a limit, but of {reply.reason}")
                return

    await asyncio.gather(
        *(repeat(mallory, 101, ("autopilot", {"enabled": False})) for _ in range(10)),
        repeat(restless, 1_010, ("join", {}), ("leave", {})),
    )
    require(min(mallory.results["OK"], restless.results["OK"]) > 10, "of many changes")
    await _must_work(stage, host, f"{path}/autopilot", {"enabled": True})
    await _must_work(stage, late, f"{path}/join", {})
    await stage.crowd.call(f"/v1/{path}/close", {})


@_among_the_honest
async def double_tap(stage, mallory):
    """Players send QuickJoin twice at once, and one sends CreateTable 55 times at once"""
    for _ in range(5):
        players, request = [await Player.new(stage) for _ in range(4)], _new_pool()
        tables = set()
        for player in players:
            taps = [player.table("quick-join", request) for _ in range(2)]
            tables.update(await asyncio.gather(*taps))
        if len(tables) != 1:
            stage.crowd.spoil(f"four players' double taps led to {len(tables)} tables")
        for table_id in tables:
            await stage.crowd.call(f"/v1/tables/{table_id}/close", {})

    await asyncio.gather(*(mallory.call("tables", KING) for _ in range(55)))
    require(mallory.results["OK"], "of a table")
    if mallory.results["OK"] > MOST_TABLES:
        stage.crowd.spoil(f"one player is at {mallory.results['OK']} unfinished tables")


@_among_the_honest
async def plant_bots(stage, mallory):
    """A player adds bots under a false name to somebody else's quick-join table"""
    honest, request = await Player.new(stage), _new_pool()
    table_id = await honest.table("quick-join", request)
    require(await mallory.table("quick-join", request) == table_id, "that the two met")
    for bot in BOTS:
        await mallory.insist(f"tables/{table_id}/join", bot | {"displayName": "Ann"})
    seats = (await stage.crowd.call(f"/v1/tables/{table_id}/close", {}))["table"]["seats"]
    if any(seat.get("displayName") == "Ann" for seat in seats):
        stage.crowd.spoil("a token seated a bot at a quick-join table")


def _new_pool():
    return KING | {"pool": uuid.uuid4().hex}


async def _must_work(stage, player, path, body):
    if _failed(reply := await player.insist(path, body)):
        stage.crowd.spoil(f"an honest player's {path} got {reply.reason} {reply.limit}")
