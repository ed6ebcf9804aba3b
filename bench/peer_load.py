"""boardgame.io and Colyseus, with the load that `peers/load.js` puts on them."""

import asyncio
import contextlib
import json
import subprocess
from collections.abc import AsyncIterator
from typing import Any

import psutil

from bench.servers import HOST, PEERS, free_port, running

SERVERS = {"boardgame.io": "boardgameio-server.js", "colyseus": "colyseus-server.js"}


class PeerLoad:
    def __init__(self, server: psutil.Process, load: asyncio.subprocess.Process) -> None:
        self.servers = [server]
        self.stores: list[psutil.Process] = []
        self._load = load

    async def open(self, count: int) -> None:
        await self._ask(do="open", count=count)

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
    port = free_port()
    command = [node, str(PEERS / SERVERS[name]), str(port)]
    async with running(command, port, {"NODE_ENV": "production"}) as server:
        load = await asyncio.create_subprocess_exec(
            *(node, PEERS / "load.js", name, f"http://{HOST}:{port}"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            limit=1 << 26,
        )
        try:
            yield PeerLoad(server, load)
        finally:
            if load.returncode is None:
                load.kill()
            await load.wait()
