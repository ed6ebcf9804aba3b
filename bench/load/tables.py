"""The load on cardtable: tables of four connected players. A move counts when all four have it."""

import asyncio
import random
import time
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeAlias

import psutil

from bench.load import bare_http
from bench.load.players import PLAYERS, Player, Seat, View
from bench.rig.servers import Door, Stack, cpu_seconds

CALLS_AT_ONCE = 10
# The turn clock runs, but no table times out while it waits for its round. Windows would only wait.
TIMING = {"autoDeal": "0s", "turnTimeout": "3600s", "interruptWindow": "0s", "revealWindow": "0s"}
DEALS = {"king": 20, "sasakki": 64}


Detours: TypeAlias = Mapping[int, int]
"""For some of a server's ports, the port that players use in its place."""


class Cpu(NamedTuple):
    """Seconds so far."""

    servers: float
    store: float
    balancer: float


class Load(Protocol):
    @property
    def servers(self) -> list[psutil.Process]: ...

    @property
    def ports(self) -> set[int]:
        """Those that players connect to."""

    def cpu(self) -> Cpu: ...

    async def open(self, count: int, detours: Detours | None = None) -> None:
        """Add this many tables."""

    async def play_until_deal(self, number: int) -> int:
        """Returns how many moves that took."""

    async def play(self, moves: int, rate: int = 0) -> list[float]:
        """Make this many moves at each table, flat out or at a total rate. Returns their delays."""

    async def close(self) -> None: ...


class Table:
    def __init__(self, table_id: str, tokens: list[str], doors: list[Door]) -> None:
        self.id = table_id
        self._doors = doors
        self._tokens = tokens
        self._players: list[Player] = []
        self._turns = [-1] * 4
        self._moves: list[Sequence[Any]] = [()] * 4
        self._latest = View(0, -1, None, ())
        self._awaited = 0
        self._arrived = asyncio.Event()

    async def connect(self, path: str) -> None:
        self._turns = [-1] * 4
        self._arrived.clear()
        for seat, (token, door) in enumerate(zip(self._tokens, self._doors, strict=True)):
            player = PLAYERS[path](Seat(door, self.id, token, partial(self._saw, seat)))
            self._players.append(player)
            await player.connect()
        await self._until_playable()

    async def move(self, *, in_order: bool) -> float:
        await self._until_playable()
        _, turn, seat, _ = self._latest
        assert seat is not None
        moves = self._moves[seat]
        self._awaited = turn + 1
        self._arrived.clear()
        sent = time.perf_counter()
        reply = self._players[seat].send(moves[0] if in_order else random.choice(moves), turn)
        if reply:
            await reply
        await self._arrived.wait()
        return time.perf_counter() - sent

    async def deal_number(self) -> int:
        await self._until_playable()
        return self._latest.deal_number

    async def disconnect(self) -> None:
        while self._players:
            await self._players.pop().close()

    def _saw(self, seat: int, view: View) -> None:
        self._turns[seat], self._moves[seat], self._latest = view.turn, view.legal_moves, view
        if min(self._turns) >= self._awaited:
            self._arrived.set()

    async def _until_playable(self) -> None:
        """Between deals, that takes the next deal."""
        while self._latest.to_act is None or len(set(self._turns)) > 1 or self._turns[0] < 0:
            self._arrived.clear()
            await self._arrived.wait()


async def as_portal(
    stack: Stack, count: int, job: Callable[[bare_http.Connection], Awaitable[object]]
) -> None:
    """Do the job this many times, a few at once."""
    numbers = iter(range(count))

    async def work() -> None:
        portal = await bare_http.connect(stack.replicas[0].http_port, stack.api_key)
        for _ in numbers:
            await job(portal)
        portal.close()

    await asyncio.gather(*(work() for _ in range(CALLS_AT_ONCE)))


def new_seats() -> list[dict[str, str]]:
    return [{"playerId": uuid.uuid4().hex, "displayName": f"Player {seat}"} for seat in range(4)]


class CardtableLoad:
    def __init__(
        self,
        stack: Stack,
        path: str,
        game: str = "king",
        *,
        in_order: bool = False,
        spread: bool = False,
    ) -> None:
        """`in_order` makes the first legal move instead of any.

        The tables take turns over the replicas, or with `spread` each table's seats do.
        """
        self.stack = stack
        self.servers = stack.servers
        self._doors: Sequence[Door] = [stack.balancer] if stack.balancer else stack.replicas
        self.ports = {port for door in self._doors for port in (door.http_port, door.grpc_port)}
        self._spread = spread
        self.tables: list[Table] = []
        self._path = path
        self._game = game
        self._in_order = in_order

    def cpu(self) -> Cpu:
        balancers = [self.stack.balancer.process] if self.stack.balancer else []
        return Cpu(*map(cpu_seconds, (self.servers, [self.stack.redis], balancers)))

    async def open(self, count: int, detours: Detours | None = None) -> None:
        doors = self._doors
        if detours:
            doors = [
                replace(door, http_port=detours[door.http_port], grpc_port=detours[door.grpc_port])
                for door in doors
            ]
        await as_portal(self.stack, count, partial(self._open_one, doors))

    async def play(self, moves: int, rate: int = 0) -> list[float]:
        delays: list[float] = []
        start = time.perf_counter()

        async def keep_playing(place: int, table: Table) -> None:
            for made in range(moves):
                due = start + (made * len(self.tables) + place) / rate if rate else 0
                if due > time.perf_counter():
                    await asyncio.sleep(due - time.perf_counter())
                delays.append(await table.move(in_order=self._in_order))

        await asyncio.gather(*(keep_playing(*entry) for entry in enumerate(self.tables)))
        return delays

    async def play_until_deal(self, number: int) -> int:
        async def keep_playing(table: Table) -> int:
            moves = 0
            while await table.deal_number() < number:
                await table.move(in_order=self._in_order)
                moves += 1
            return moves

        return sum(await asyncio.gather(*map(keep_playing, self.tables)))

    async def disconnect(self) -> None:
        for table in self.tables:
            await table.disconnect()

    async def switch_to(self, path: str) -> None:
        for table in self.tables:
            await table.disconnect()
            await table.connect(path)

    async def close(self) -> None:
        async def close_one(portal: bare_http.Connection) -> None:
            table = self.tables.pop()
            await table.disconnect()
            await portal.request("POST", f"/v1/tables/{table.id}/close")
            await portal.request("DELETE", f"/v1/tables/{table.id}")

        await as_portal(self.stack, len(self.tables), close_one)

    async def _open_one(self, doors: Sequence[Door], portal: bare_http.Connection) -> None:
        seats = new_seats()
        settings = {"game": self._game, "dealCount": DEALS[self._game], "timing": TIMING}
        created = await portal.request("POST", "/v1/tables", settings | {"seats": seats})
        tokens = [(await portal.request("POST", "/v1/tokens", seat))["token"] for seat in seats]
        places = range(4) if self._spread else [len(self.tables)] * 4
        table = Table(created["table"]["id"], tokens, [doors[n % len(doors)] for n in places])
        self.tables.append(table)
        await table.connect(self._path)
