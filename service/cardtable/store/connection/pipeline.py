"""One connection to one Redis node. The calls that are waiting travel on it together, as a batch.

Several batches may be in flight, and Redis answers them in order. When the connection fails or a
reply is late, every call that is sent or waiting fails, and the caller decides what to send again.
"""

import asyncio
import math
import time
from collections import deque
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
from cardtable.store.connection.running_time import STEP, RunningTimeout
from cardtable.store.keys import SHARDS, key

Command: TypeAlias = Sequence[bytes | str | int]

REPLY_LIMIT = 1.5
COMMIT_WAIT_LIMIT = 1.0
RECONNECT_INTERVAL = 0.5
"""How often to look for the master behind an address that leads to a Redis replica."""
BATCH_SPACING = 0.00025
"""One more batch may be in flight for each such time in the quickest round trip.

A Redis nearer than this gets one at a time: to wait for it costs little, and makes fuller batches.
"""
MOST_IN_FLIGHT = 16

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


class Batch(Struct):
    calls: list[Call]
    confirmation: list[Command] | None
    """What was sent after the calls, to learn when they are safe."""
    sent_at: float
    steps_left: int


class _LookForMaster(Exception):
    """After a failover behind one address, an open connection stays with the old master."""


class Pipeline:
    def __init__(self, connection: AbstractConnection, wait: CommitWait = CommitWait.NONE) -> None:
        self.connects = 0
        """How often it has connected. Each time, the address may have led somewhere else."""
        self._connection = connection
        self._found_replica = False
        self._next_reconnect = -math.inf
        self._wait = wait
        self._waits = wait is not CommitWait.NONE
        self._reply_limit = REPLY_LIMIT + COMMIT_WAIT_LIMIT * self._waits
        self._loop = asyncio.get_running_loop()
        self._queue: list[Call] = []
        self._in_flight: deque[Batch] = deque()
        self._quickest = math.inf
        self._most_in_flight = 1
        self._sendable = asyncio.Event()
        self._timing = asyncio.Event()
        self._pump = self._loop.create_task(self._run())

    def call(
        self, command: Command, *, asking: bool = False, confirmed_in: int | None = None
    ) -> asyncio.Future[Any]:
        reply = self._loop.create_future()
        packed = pack_command(tuple(command))  # type: ignore[arg-type]
        # With no room, the call is sent when a batch has been answered.
        if not self._queue and self._has_room():
            self._sendable.set()
        self._queue.append(
            Call(_ASKING + packed if asking else packed, reply, asking, confirmed_in)
        )
        return reply

    async def close(self) -> None:
        self._pump.cancel()
        await asyncio.wait([self._pump])
        self._fail_all(ConnectionError("The connection was closed"))
        await self._connection.disconnect(nowait=True)

    async def _run(self) -> None:
        try:
            while await self._sendable.wait():
                try:
                    await self._connect()
                    await self._serve()
                except _LookForMaster:
                    self._next_reconnect = self._loop.time() + RECONNECT_INTERVAL
                    self._sendable.set()
                except Exception as error:
                    self._fail_all(_as_redis_error(error))
                await self._connection.disconnect(nowait=True)
        finally:
            self._fail_all(ConnectionError("The connection was closed"))

    async def _connect(self) -> None:
        async with RunningTimeout(self._reply_limit):
            await self._connection.connect()  # type: ignore[no-untyped-call]
        self.connects += 1
        self._found_replica = False
        self._quickest, self._most_in_flight = math.inf, 1
        self._timing.clear()

    async def _serve(self) -> None:
        """Raises whatever ends the connection."""
        # Not a TaskGroup, which before Python 3.13 loses a cancellation that meets a failure.
        jobs = [self._loop.create_task(job()) for job in (self._write, self._listen, self._time)]
        try:
            ended, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for job in jobs:
                job.cancel()
            await asyncio.gather(*jobs, return_exceptions=True)
        ended.pop().result()

    def _fail_all(self, error: RedisError) -> None:
        # What was not sent fails too, or it would wait out a second time-out.
        for calls in (*(batch.calls for batch in self._in_flight), self._queue):
            for call in calls:
                _answer(call, error)
        self._in_flight.clear()
        self._queue = []
        self._sendable.clear()

    def _has_room(self) -> bool:
        in_flight = self._in_flight
        # Redis runs nothing that follows a WAIT until that has ended. So calls gain little by
        # leaving early, and if they stay they all share the next WAIT.
        return not in_flight or not (
            len(in_flight) >= self._most_in_flight
            or in_flight[-1].confirmation
            or self._found_replica
        )

    async def _write(self) -> None:
        while await self._sendable.wait():
            self._sendable.clear()
            if self._queue and self._has_room():
                await self._send_batch()

    async def _send_batch(self) -> None:
        if self._found_replica and self._loop.time() >= self._next_reconnect:
            raise _LookForMaster
        self._found_replica = False
        calls, self._queue = [call for call in self._queue if not call.reply.done()], []
        if not calls:
            return
        packed = [call.packed for call in calls]
        confirmation = None
        if self._waits and (
            shards := [call.confirmed_in for call in calls if call.confirmed_in is not None]
        ):
            confirmation = self._confirmation(shards[-1:])
            packed += self._connection.pack_commands(confirmation)
        # A step that has already begun does not count.
        steps = round(self._reply_limit / STEP) + self._timing.is_set()
        self._timing.set()
        self._in_flight.append(Batch(calls, confirmation, time.perf_counter(), steps))
        await self._send(packed)

    async def _send(self, packed: Iterable[bytes]) -> None:
        if not self._connection.is_connected:  # Or redis-py would connect again unseen.
            raise ConnectionError("The connection was lost")
        await self._connection.send_packed_command(b"".join(packed), check_health=False)

    async def _time(self) -> None:
        """Counts as `RunningTimeout` does, without the cost of a timer for each batch."""
        while await self._timing.wait():
            await asyncio.sleep(STEP)
            if not self._in_flight:
                self._timing.clear()
            for batch in self._in_flight:
                batch.steps_left -= 1
                if batch.steps_left <= 0:
                    raise TimeoutError("No reply in time")

    async def _listen(self) -> None:
        while True:
            result = await self._read()
            if not self._in_flight:
                raise ConnectionError("Redis sent what was not asked for")
            batch = self._in_flight[0]
            if (round_trip := time.perf_counter() - batch.sent_at) < self._quickest:
                self._quickest = round_trip
                self._most_in_flight = min(1 + int(round_trip / BATCH_SPACING), MOST_IN_FLIGHT)
            await self._answer_batch(batch, result)
            self._in_flight.popleft()
            # At once, so that Redis works on these while the callers use their answers.
            if self._queue and self._has_room():
                await self._send_batch()

    async def _answer_batch(self, batch: Batch, result: Any) -> None:
        """`result` is the batch's first reply."""
        held = []
        for place, call in enumerate(batch.calls):
            if place:
                result = await self._read()
            if call.asking:
                result = await self._read()
            if self._waits and call.confirmed_in is not None and not isinstance(result, RedisError):
                held.append((call, result))
            else:
                _answer(call, result)
        if batch.confirmation:
            safe = await self._is_confirmed(batch.confirmation)
            for call, result in held:
                _answer(call, result if safe else NotSafeYet(f"No {self._wait.value} confirmed"))

    async def _is_confirmed(self, sent: list[Command]) -> bool:
        *barriers, count = [await self._read() for _ in sent]
        if isinstance(barriers[0], AskError):
            # That shard is on its way to or from this node. A write to any shard will do.
            *writes, wait = self._confirmation(SHARDS)
            sent = [*(command for write in writes for command in (("ASKING",), write)), wait]
            await self._send(self._connection.pack_commands(sent))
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


def _as_redis_error(error: Exception) -> RedisError:
    if isinstance(error, RedisError):
        return error
    late = isinstance(error, asyncio.TimeoutError)
    return TimeoutError("No reply in time") if late else ConnectionError(repr(error))
