"""Many tables in play at once."""

import asyncio
import contextlib
import random
import time
import uuid
from collections import Counter, deque

from cardtable.runtime.access.limits import Limits
from cardtable.store.keys import SHARDS, shard_of
from tests.chaos.checks.journal import Journal
from tests.chaos.play import director, moderator, presence, reviewer
from tests.chaos.play.clients import CALL_LIMIT, PASSING, Client, back_off
from tests.chaos.play.pace import Pace
from tests.chaos.play.tables import ABSENT, PLAYERS, random_table
from tests.chaos.transports.base import Route
from tests.chaos.transports.calls import GrpcCalls
from tests.chaos.transports.http_client import Connection, Failure
from tests.chaos.transports.kinds import RELEASED, TRANSPORTS, mixture
from tests.chaos.transports.sessions import JsonWebSocket, WebSocket
from tests.support.replica import api_key

SHARE_COMPACT = 0.75
RUSH = 600
"""How many moves go at full speed when a fault strikes, where the players are paced."""
LONG_STALL = 8.0
PATIENCE = 40.0


class Stuck(Exception):
    """What should have happened by itself did not."""


async def until(condition, what, limit=PATIENCE, interval=0.05):
    deadline = time.monotonic() + limit
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise Stuck(f"waited {limit:g} s for {what() if callable(what) else what}")
        await asyncio.sleep(interval)
    return value


class Match:
    def __init__(self, crowd, request, journal):
        self.crowd = crowd
        self.request = request
        self.journal = journal
        self.table_id = journal.table_id
        self.route = Route(crowd.stage.balancer)
        self._routes = [self.route]
        self.is_damaged = False
        self.turn_number = 0
        self.moved_time = time.time()
        self._version, self._is_paused, self._paused_time = 0, False, 0.0
        """Until that time its director had it paused, which is no stall."""
        self.tasks = {}
        """Each client's."""
        self.troubles = deque(maxlen=40)
        """The time and description of the clients' latest failures, to explain a long stall."""

    def add(self, seat=None, kind=None, route=None, credential=None, *, compact=False, plays=True):
        kind = kind or self.crowd.next_transport()
        credential = credential or api_key()
        # The release refuses a parameter that it does not know, where binary skips the field.
        compact = compact and (self.crowd.is_migrated or not kind.is_json)
        transport = kind(route or self.route, self.table_id, credential, compact=compact)
        client = Client(self, transport, seat, plays=plays)
        self.journal.streams.append(client.stream)
        self.tasks[client] = self.crowd.start(client.run())
        return client

    def seat_players(self, tokens):
        """In each encoding that has a compact stream, one stream has whole tables to compare."""
        clients = [
            self.add(seat, credential=token, compact=random.random() < SHARE_COMPACT)
            for seat, who in enumerate(self.request["seats"])
            if (token := tokens.get(who.get("playerId")))
        ]
        for kind in (WebSocket, JsonWebSocket):
            alike = [client for client in clients if client.transport.is_json == kind.is_json]
            if alike and all(client.transport.compact for client in alike):
                twin = random.choice(alike)
                self.add(twin.stream.seat, kind, credential=twin.transport.credential, plays=False)

    def route_to(self, replica, *, narrow=False):
        self._routes.append(Route(replica, narrow=narrow))
        return self._routes[-1]

    def stand_in(self, transport):
        return GrpcCalls(self.route, self.table_id, transport.credential)

    def saw(self, view):
        self.crowd.resets += view.update.reset
        if view.update.version > self._version:
            if self._is_paused:
                self._paused_time = view.update.time
            self._version, self._is_paused = view.update.version, view.is_paused
        if view.turn_number > self.turn_number or view.update.reset:
            now, crowd = view.update.time, self.crowd
            if self in crowd.in_play:
                crowd.note_stall(self, now - max(self.moved_time, self._paused_time))
            self.turn_number, self.moved_time = view.turn_number, now

    @property
    def is_over(self):
        return all(task.done() for task in self.tasks.values())

    async def dealt(self):
        """Until the first deal, a player who leaves gives up the seat and cannot rejoin."""
        await until(lambda: self.turn_number or self.is_over, "the first deal", interval=0.01)

    async def wait(self):
        while not self.is_over:
            await asyncio.wait(self.tasks.values())
        await self.close()

    async def close(self):
        for route in self._routes:
            await route.close()

    def recall(self):
        """Have the clients that have left resume once more. A failover can undo an ending."""
        for client, task in self.tasks.items():
            if task.done():
                self.tasks[client] = self.crowd.start(client.run())


class Crowd:
    def __init__(self, stage, tasks):
        self.stage = stage
        self.start = tasks.create_task
        self.matches = []
        self.in_play = set()
        self.tokens = {}
        self.may_connect = asyncio.Event()
        self.may_connect.set()
        self.share_cancelled = 0.0
        self.share_directed = 0.0
        self.longest_stall = 0.0
        self.stall_report = ""
        """What the clients met during the longest stall, if that was long."""
        self.pace = Pace()
        self.websockets = 14
        """For each client on every other transport."""
        self.is_migrated = True
        """Until then, the crowd asks only for what the release has."""
        self.resets = self.moderated = self.reviewed = self.repeated_moves = 0
        self.moves, self.cancelled = Counter(), Counter()
        """By transport."""
        self.refusals, self.stream_ends = Counter(), Counter()
        """By reason."""
        self.surprises = []
        self.spoilt = []
        """What one caller's or one master's trouble did to the others."""
        self.side_tables = set()
        """The ids of tables that a fault made for itself, and that have no journal."""
        self.pause = 0.0
        """After each of a player's moves."""
        self._is_leaving = False
        self._hosts = []
        self._mixtures = {}

    def next_transport(self):
        kinds = TRANSPORTS if self.is_migrated else RELEASED
        if kinds not in self._mixtures:
            self._mixtures[kinds] = mixture(kinds, self.websockets)
        return next(self._mixtures[kinds])

    async def rush(self):
        """Returns while the players move at full speed, so that a fault finds moves under way."""
        if self.pace.is_in_waves:
            enough = self.moves.total() + random.randrange(RUSH // 8, RUSH // 4)
            self.pace.rush(RUSH)
            await until(lambda: self.moves.total() > enough, "moves", interval=0.005)

    def note_stall(self, match, seconds):
        if seconds > max(self.longest_stall, LONG_STALL):
            since = match.moved_time
            met = [f"{at - since:+.1f} s {what}" for at, what in match.troubles if at > since - 1]
            began = time.strftime("%T", time.gmtime(since))
            self.stall_report = "\n  ".join([f"{match.table_id} stalled at {began} UTC", *met])
        self.longest_stall = max(self.longest_stall, seconds)

    async def call(self, path, body=None, *, at=None, by=None):
        """As the portal, or `by` a token, until there is an answer."""
        credential = by or api_key()
        with contextlib.closing(Connection.to(at or self.stage.balancer, credential)) as connection:
            for failures in range(200):
                try:
                    async with asyncio.timeout(CALL_LIMIT):
                        return await connection.call(path, body)
                except TimeoutError:
                    pass
                except Failure as failure:
                    if failure.reason not in PASSING:
                        raise
                await back_off(failures)
        raise Stuck(f"{path} was never answered")

    async def token(self, player_id):
        return (await self.call("/v1/tokens", {"playerId": player_id}))["token"]

    async def create(self, request, *, at=None):
        asked = time.time()
        reply = await self.call("/v1/tables", request | {"requestId": uuid.uuid4().hex}, at=at)
        journal = Journal(reply["table"]["id"], asked, time.time())
        journal.deliveries = self.stage.receiver.deliveries[journal.table_id]
        self.matches.append(match := Match(self, request, journal))
        return match

    async def close_table(self, match):
        reply = await self.call(f"/v1/tables/{match.table_id}/close", {})
        match.journal.end_reason = reply["table"]["result"]["endReason"]

    async def arrive(self, tables, deals, *, within_limits=False):
        """Keep this many tables in play, until `leave`.

        To stay `within_limits`, each seat has a player of its own, who pauses between moves.
        """
        self.pause = 1 / Limits().player_rate if within_limits else 0.0
        self.tokens = {name: await self.token(name) for name in PLAYERS}
        self._hosts = [self.start(self._host(deals, within_limits)) for _ in range(tables)]
        await until(lambda: len(self.matches) >= tables, "the first tables")

    async def leave(self):
        self._is_leaving = True

        def all_over():
            hosts_done = all(host.done() for host in self._hosts)
            return hosts_done and all(match.is_over for match in self.matches)

        await until(all_over, lambda: self._laggards(time.time()), 4 * PATIENCE)

    async def play_resumes(self, *, recall=False, shards=SHARDS):
        """Wait until every table of these shards has moved again, or has ended."""
        since = nudged = time.time()
        moves_before = self.moves.total()

        def resumed():
            nonlocal nudged
            waiting = [match for match in self.in_play if match.moved_time < since]
            waiting = [match for match in waiting if shard_of(match.table_id) in shards]
            if recall and time.time() > nudged + 1:
                nudged = time.time()
                for match in waiting:
                    match.recall()
            return not waiting and self.moves.total() > moves_before

        await until(resumed, lambda: self._laggards(since))

    def recall(self, since):
        for match in self.matches:
            if match.moved_time >= since and match.is_over:
                match.recall()
                self.start(match.wait())
            elif match.moved_time >= since:
                match.recall()

    def surprise(self, table_id, what):
        self.surprises.append((time.time(), table_id, what))

    def spoil(self, what):
        self.spoilt.append(f"{self.stage.doing}: {what}")

    async def _host(self, deals, within_limits):
        while not self._is_leaving:
            request = random_table(deals, is_migrated=self.is_migrated)
            if is_directed := random.random() < self.share_directed:
                request = director.with_boards(request)
                request["webhookEvents"] = ["deal.finished", "player.left", "turn.started"]
            elif random.random() < 2 * self.share_directed:
                request = presence.with_presence(request, ABSENT)
            try:
                tokens = await self._seat_newcomers(request) if within_limits else self.tokens
                match = await self.create(request)
            except Failure as failure:
                self.surprise("", f"CreateTable failed with {failure.reason}")
                continue
            match.seat_players(tokens)
            if random.random() < 0.1:
                match.add(compact=random.random() < SHARE_COMPACT)
            self.in_play.add(match)
            if is_directed:
                await match.dealt()
                await director.direct(match)
            await match.wait()
            self.in_play.remove(match)
            if is_directed:
                await moderator.moderate(self)
                await reviewer.review(match)

    async def _seat_newcomers(self, request):
        """Make the table public, and give its seats to new players. Returns their tokens."""
        request["visibility"], tokens = "VISIBILITY_PUBLIC", {}
        for seat in request["seats"]:
            if seat.get("playerId") in PLAYERS:
                name = seat["playerId"] = uuid.uuid4().hex
                tokens[name] = await self.token(name)
        return tokens

    def _laggards(self, since):
        late = [match for match in self.matches if not match.is_over and match.moved_time < since]
        return f"play at {len(late)} tables" + "".join(
            f"\n  {match.table_id} {match.request}: "
            + ", ".join(
                f"{client}{' (left)' * task.done()}" for client, task in match.tasks.items()
            )
            for match in late[:5]
        )
