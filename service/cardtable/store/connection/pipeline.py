"""One connection to one Redis node, on which all waiting calls travel as a single pipeline."""

import asyncio
import math
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any, TypeAlias

from hiredis import pack_command
from msgspec import Struct
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import (
    AskError,
    ConnectionError,
    MasterDownError,
    ReadOnlyError,
    RedisError,
    ResponseError,
    TimeoutError,
)

from cardtable.store.connection import lua
from cardtable.store.connection.running_time import RunningTimeout
from cardtable.store.keys import SHARDS, key

Command: TypeAlias = Sequence[bytes | str | int]

REPLY_LIMIT = 1.5
COMMIT_WAIT_LIMIT = 1.0
RECONNECT_INTERVAL = 0.5
"""How often to look for the master behind an address that leads to a Redis replica."""

_ASKING = pack_command(("ASKING",))


class CommitWait(Enum):
    """What must have a commit, besides the master's memory, before anyone learns of it."""

    NONE = "none"
    REPLICA = "replica"
    AOF = "aof"


class NotSafeYet(RedisError):
    """No replica, or no append-only file, confirmed the writes in time."""


class Call(Struct, frozen=True):
    packed: bytes
    reply: asyncio.Future[Any]
    asking: bool
    confirmed_in: int | None
    """The call's shard, if its reply must wait until what it wrote or saw is safe."""


class Pipeline:
    def __init__(self, connection: AbstractConnection, wait: CommitWait = CommitWait.NONE) -> None:
        self.connects = 0
        """How often it has connected. Each time, the address may have led somewhere else."""
        self._connection = connection
        self._found_replica = False
        self._next_reconnect = -math.inf
        self._wait = wait
        self._loop = asyncio.get_running_loop()
        self._queue: list[Call] = []
        self._queued = asyncio.Event()
        self._pump = self._loop.create_task(self._run())

    def call(
        self, command: Command, *, asking: bool = False, confirmed_in: int | None = None
    ) -> asyncio.Future[Any]:
        reply = self._loop.create_future()
        packed = pack_command(tuple(command))  # type: ignore[arg-type]
        if not self._queue:
            self._queued.set()
        self._queue.append(
            Call(_ASKING + packed if asking else packed, reply, asking, confirmed_in)
        )
        return reply

    async def close(self) -> None:
        self._pump.cancel()
        await asyncio.wait([self._pump])
        _fail(self._queue, ConnectionError("The connection was closed"))
        await self._connection.disconnect(nowait=True)

    async def _run(self) -> None:
        batch: list[Call] = []
        try:
            while True:
                await self._queued.wait()
                self._queued.clear()
                batch, self._queue = [call for call in self._queue if not call.reply.done()], []
                if batch:
                    await self._serve(batch)
        finally:
            _fail(batch, ConnectionError("The connection was closed"))

    async def _serve(self, batch: list[Call]) -> None:
        waits = self._wait is not CommitWait.NONE
        try:
            async with RunningTimeout(REPLY_LIMIT + COMMIT_WAIT_LIMIT * waits):
                if self._found_replica or not self._connection.is_connected:
                    await self._connect()
                await self._exchange(batch, waits)
        except Exception as error:
            # What was queued meanwhile fails too, or it would wait out a second time-out.
            failed, self._queue = [*batch, *self._queue], []
            if not isinstance(error, RedisError):
                late = isinstance(error, asyncio.TimeoutError)
                error = TimeoutError("No reply in time") if late else ConnectionError(repr(error))
            _fail(failed, error)
            await self._connection.disconnect(nowait=True)

    async def _connect(self) -> None:
        # After a failover behind one address, an open connection stays with the old master.
        if self._found_replica and self._loop.time() >= self._next_reconnect:
            self._next_reconnect = self._loop.time() + RECONNECT_INTERVAL
            await self._connection.disconnect(nowait=True)
        self._found_replica = False
        if not self._connection.is_connected:
            await self._connection.connect()  # type: ignore[no-untyped-call]
            self.connects += 1

    async def _exchange(self, batch: list[Call], waits: bool) -> None:
        connection = self._connection
        packed = [call.packed for call in batch]
        shards = [c.confirmed_in for c in batch if c.confirmed_in is not None] if waits else ()
        if shards:
            confirmation = self._confirmation(shards[-1:])
            packed += connection.pack_commands(confirmation)
        await connection.send_packed_command(b"".join(packed), check_health=False)

        held = []
        for call in batch:
            if call.asking:
                await self._read()
            result = await self._read()
            if waits and call.confirmed_in is not None and not isinstance(result, RedisError):
                held.append((call, result))
            else:
                _answer(call, result)
        if shards:
            safe = await self._is_confirmed(confirmation)
            for call, result in held:
                _answer(call, result if safe else NotSafeYet(f"No {self._wait.value} confirmed"))

    async def _is_confirmed(self, sent: list[Command]) -> bool:
        *barriers, count = [await self._read() for _ in sent]
        if isinstance(barriers[0], AskError):
            # That shard is on its way to or from this node. A write to any shard will do.
            *writes, wait = self._confirmation(SHARDS)
            sent = [*(command for write in writes for command in (("ASKING",), write)), wait]
            packed = self._connection.pack_commands(sent)
            await self._connection.send_packed_command(packed, check_health=False)
            *barriers, count = [await self._read() for _ in sent]
        count = count[0] if isinstance(count, list) else count
        return 1 in barriers and isinstance(count, int) and count >= 1

    def _confirmation(self, shards: Iterable[int]) -> list[Command]:
        limit = int(COMMIT_WAIT_LIMIT * 1000)
        return [
            *(("EVAL", lua.BARRIER.source, 1, key(shard, "barrier")) for shard in shards),
            ("WAITAOF", 1, 0, limit) if self._wait is CommitWait.AOF else ("WAIT", 1, limit),
        ]

    async def _read(self) -> Any:
        try:
            return await self._connection.read_response()
        except ResponseError as error:
            self._found_replica |= isinstance(error, ReadOnlyError | MasterDownError)
            return error


def _answer(call: Call, result: Any) -> None:
    if call.reply.done():
        return
    if isinstance(result, RedisError):
        call.reply.set_exception(result)
    else:
        call.reply.set_result(result)


def _fail(calls: list[Call], error: RedisError) -> None:
    for call in calls:
        _answer(call, error)
