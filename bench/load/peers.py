"""boardgame.io and Colyseus, with the load that `peers/load.js` puts on them."""

import asyncio
import contextlib
import json
import subprocess
from collections.abc import AsyncIterator
from typing import Any

import psutil

from bench.load.tables import Cpu, Detours
from bench.rig.postgres import Postgres, postgres
from bench.rig.servers import HOST, ROOT, cpu_seconds, free_port, running

PEERS = ROOT / "bench" / "peers"
SERVERS = {"colyseus": "colyseus-server.js", "boardgame.io": "boardgameio-server.js"}
PEER_NAMES = ("boardgame.io_postgresql", *SERVERS)


class PeerLoad:
    def __init__(
        self,
        server: psutil.Process,
        port: int,
        database: Postgres | None,
        load: asyncio.subprocess.Process,
    ) -> None:
        self.servers = [server]
        self.ports = {port}
        self._port = port
        self._database = database
        self._load = load

    def cpu(self) -> Cpu:
        store = self._database.cpu_seconds() if self._database else 0
        return Cpu(cpu_seconds(self.servers), store, 0)

    async def open(self, count: int, detours: Detours | None = None) -> None:
        port = detours[self._port] if detours else self._port
        await self._ask(do="open", count=count, url=f"http://{HOST}:{port}")

    async def play_until_deal(self, number: int) -> int:
        return len(await self.play(52 * (number - 1)))

    async def play(self, moves: int, rate: int = 0) -> list[float]:
        return list(await self._ask(do="play", moves=moves, rate=rate))

    async def close(self) -> None:
        await self._ask(do="close")

    async def _ask(self, **command: Any) -> Any:
        assert self._load.stdin is not None
        assert self._load.stdout is not None
        self._load.stdin.write(json.dumps(command).encode() + b"\n")
        return json.loads(await self._load.stdout.readline())


@contextlib.asynccontextmanager
async def peer(name: str, node: str) -> AsyncIterator[PeerLoad]:
    port, engine = free_port(), name.removesuffix("_postgresql")
    command = [node, str(PEERS / SERVERS[engine]), str(port)]
    async with contextlib.AsyncExitStack() as processes:
        database = None
        if name != engine:
            # As with Redis's `appendfsync everysec`, no move waits for the disk.
            database = processes.enter_context(postgres("--synchronous_commit=off"))
            command.append(database.new_database("games"))
        production = {"NODE_ENV": "production"}
        server = await processes.enter_async_context(running(command, port, production))
        load = await asyncio.create_subprocess_exec(
            *(node, PEERS / "load.js", engine),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            limit=1 << 26,
        )
        try:
            yield PeerLoad(server, port, database, load)
        finally:
            if load.returncode is None:
                load.kill()
            await load.wait()
