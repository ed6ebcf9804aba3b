"""The servers under test, as real processes on loopback."""

import asyncio
import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from cardtable.cli.dev_redis.local_redis import find_server

HOST = "127.0.0.1"
ROOT = Path(__file__).parents[2]
START_LIMIT = 60


@dataclass
class Door:
    """A process that players can connect to."""

    process: psutil.Process
    http_port: int
    grpc_port: int


@dataclass
class Replica(Door):
    metrics_port: int


@dataclass
class Stack:
    """Replicas of cardtable on one Redis."""

    replicas: list[Replica]
    redis: psutil.Process
    redis_port: int
    """As the replicas reach it."""
    api_key: str
    balancer: Door | None = None

    @property
    def servers(self) -> list[psutil.Process]:
        return [replica.process for replica in self.replicas]


def cpu_seconds(processes: Sequence[psutil.Process]) -> float:
    """User and system time, with that of children that have ended, such as Redis's rewrites."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.asynccontextmanager
async def running(
    command: Sequence[str | Path], port: int, settings: dict[str, str] | None = None
) -> AsyncIterator[psutil.Process]:
    """A process, once it listens on the port."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("CARDTABLE_")}
    with tempfile.TemporaryFile() as log:
        process = await asyncio.create_subprocess_exec(
            *command,
            env=environment | (settings or {}),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        try:
            async with asyncio.timeout(START_LIMIT):
                while not _is_listening(port):
                    if process.returncode is not None:
                        log.seek(0)
                        raise RuntimeError(f"{command[0]} did not start:\n{log.read().decode()}")
                    await asyncio.sleep(0.1)
            yield psutil.Process(process.pid)
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()


@contextlib.asynccontextmanager
async def cardtable(
    replicas: int = 1, python: Path | None = None, redis_delay: float = 0, /, **more_settings: str
) -> AsyncIterator[Stack]:
    """With credentials, metrics and default logging, and a Redis that keeps an append-only file."""
    async with contextlib.AsyncExitStack() as processes:
        folder = processes.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        port = free_port()
        options = ["--bind", HOST, "--port", str(port), "--dir", folder]
        command = [str(find_server()), *options, "--appendonly", "yes", "--save", ""]
        redis = await processes.enter_async_context(running(command, port))
        if redis_delay:
            near, port = port, free_port()
            relay = [
                sys.executable,
                "-I",
                str(Path(__file__).with_name("relay.py")),
                *map(str, (port, near, redis_delay)),
            ]
            await processes.enter_async_context(running(relay, port))
        stack = Stack([], redis, port, secrets.token_hex(16))
        token_secret = secrets.token_hex(16)
        for _ in range(replicas):
            http, grpc, metrics = free_port(), free_port(), free_port()
            settings = {
                "CARDTABLE_REDIS_URL": f"redis://{HOST}:{port}",
                "CARDTABLE_API_KEYS": f"bench:{stack.api_key}",
                "CARDTABLE_TOKEN_SECRET": token_secret,
                "CARDTABLE_HTTP_PORT": str(http),
                "CARDTABLE_GRPC_PORT": str(grpc),
                "CARDTABLE_METRICS_PORT": str(metrics),
                # The limit is still counted, but these players are quicker than any person.
                "CARDTABLE_PLAYER_RATE": "1000",
            } | {f"CARDTABLE_{name}": value for name, value in more_settings.items()}
            serve: list[str | Path] = [python or sys.executable, "-m", "cardtable", "serve"]
            process = await processes.enter_async_context(running(serve, grpc, settings))
            stack.replicas.append(Replica(process, http, grpc, metrics))
        yield stack


@contextlib.asynccontextmanager
async def balancer(replicas: Sequence[Replica]) -> AsyncIterator[Door]:
    """HAProxy, with the file that deployments use."""
    haproxy = shutil.which("haproxy") or shutil.which("haproxy", path="/usr/sbin:/usr/local/sbin")
    if haproxy is None:
        raise RuntimeError("This needs HAProxy 2.6 or later: apt or brew install haproxy")
    port = free_port()
    variables = {"LISTEN": f"{HOST}:{port}", "ROUTING": "on"}
    for number, replica in enumerate(replicas, 1):
        variables[f"REPLICA_{number}_HTTP"] = f"{HOST}:{replica.http_port}"
        variables[f"REPLICA_{number}_GRPC"] = f"{HOST}:{replica.grpc_port}"
    command = [haproxy, "-db", "-f", str(ROOT / "deploy" / "haproxy.cfg")]
    async with running(command, port, variables) as process:
        yield Door(process, port, port)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
