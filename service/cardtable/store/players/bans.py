"""Players' bans, kept in three copies so that a Cluster can lose a master.

A copy is a hash of records, and a sorted set that says when each *bucket* of players last changed.
A replica follows only the buckets, so it has a fixed amount to remember and to catch up on, however
many bans there are. Stored records depend on everything here.
"""

import asyncio
import zlib
from collections.abc import Coroutine, Iterable
from typing import Any, NamedTuple, TypeVar

from cardtable.store.connection import lua
from cardtable.store.connection.client import Client
from cardtable.store.keys import digest, key

T = TypeVar("T")

COPIES = (0, 8, 15)
"""Shards that are on different masters, if three or more have their slots in even ranges."""
QUORUM = 2
BUCKETS = 2**18
CHANGES_A_PAGE = 2_000


class Ban(NamedTuple):
    """What is known of one player. It is kept after the ban, since older tokens stay dead."""

    start: int = 0
    """When the latest ban began."""
    change_time: int = 0
    end: int = 0
    receipts: tuple[str, ...] = ()


def bucket_of(tenant: str, player_id: str) -> int:
    return zlib.crc32(f"{tenant}\n{player_id}".encode()) % BUCKETS


class BanStore:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._running: set[asyncio.Task[Any]] = set()

    async def read(self, tenant: str, player_id: str) -> Ban:
        name = digest("ban", tenant, player_id)
        calls = (self._client.call(copy, ("HGET", key(copy, "bans"), name)) for copy in COPIES)
        found = [_load(record) for record in await from_most(map(self.start, calls), at_least=1)]
        latest = max(found, key=lambda ban: ban[1:])
        return latest._replace(start=max(ban.start for ban in found))

    async def write(self, tenant: str, player_id: str, ban: Ban) -> None:
        arguments = (digest("ban", tenant, player_id), _dump(ban), bucket_of(tenant, player_id))
        calls = (
            self._client.script(
                copy, lua.BAN, (key(copy, "bans"), _changes_key(copy)), arguments, confirmed=True
            )
            for copy in COPIES
        )
        await from_most(map(self.start, calls), at_least=QUORUM)

    async def changes(self, copy: int, first: int) -> list[tuple[int, int]]:
        """A page of buckets, each with the number of its latest change, from that number on."""
        command = ("ZRANGEBYSCORE", _changes_key(copy), first, "+inf", "WITHSCORES")
        flat = await self._client.call(copy, (*command, "LIMIT", 0, CHANGES_A_PAGE))
        return [(int(b), int(float(n))) for b, n in zip(flat[::2], flat[1::2], strict=True)]

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Work on one copy, which goes on when the others have answered."""
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled():
            task.exception()  # Or asyncio would log each failure that nobody waited for.


async def from_most(tasks: Iterable[asyncio.Task[T]], *, at_least: int) -> list[T]:
    """The answers of a quorum, without waiting for a node that hangs, or else all there are."""
    pending, answers, failures = set(tasks), list[T](), []
    while pending and len(answers) < QUORUM:
        done, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
        failures += [failure for task in done if (failure := task.exception())]
        answers += [task.result() for task in done if not task.exception()]
    if len(answers) < at_least:
        raise failures[0].with_traceback(None)
    return answers


def _changes_key(copy: int) -> bytes:
    return key(copy, "ban-changes")


def _dump(ban: Ban) -> str:
    return " ".join((f"{ban.start:015}{ban.change_time:015}{ban.end:015}", *ban.receipts))


def _load(record: bytes | None) -> Ban:
    if record is None:
        return Ban()
    times, *receipts = record.decode().split(" ")
    return Ban(int(times[:15]), int(times[15:30]), int(times[30:]), tuple(receipts))
