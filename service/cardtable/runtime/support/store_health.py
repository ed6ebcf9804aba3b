"""Keeping an eye on Redis: which nodes answer, its time, and whether it is fit for the job."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Sequence

from redis.exceptions import RedisError

from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.tasks import Tasks
from cardtable.store.clock import read_clock
from cardtable.store.connection.client import Client, StoreUnavailable
from cardtable.store.keys import SHARDS

log = logging.getLogger(__name__)

CHECK_INTERVAL = 1.0


class StoreHealth:
    def __init__(
        self, client: Client, clock: Clock, tasks: Tasks, on_unfit: Callable[[str], None]
    ) -> None:
        self._client = client
        self._clock = clock
        self._tasks = tasks
        self._on_unfit = on_unfit
        self._examined: set[int] = set()
        self._down: set[int] = set()
        self._shards_up: Sequence[int] = SHARDS
        self._checks: dict[int, asyncio.Task[None]] = {}
        """The latest check of each node, by its first shard."""

    def shards_up(self) -> Sequence[int]:
        """The shards, in order, that are not known to be down. Empty if all of Redis is."""
        return self._shards_up

    async def check(self) -> bool:
        """Whether any node answers. It does not wait for the others, since one may hang."""
        nodes = self._client.nodes
        if not any(nodes.addresses):
            with contextlib.suppress(RedisError):  # The check that follows says what is wrong.
                await nodes.locate()
        pending = {self._checking(shards): shards[0] for shards in nodes.shards_by_node()}
        while pending:
            done, _ = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
            checked = {pending.pop(task) for task in done}
            if self._clock.is_set and checked & self._examined - self._down:
                return True
        return False

    def _checking(self, shards: list[int]) -> asyncio.Task[None]:
        """Callers at the same time share one check of a node."""
        task = self._checks.get(shards[0])
        if task is None or task.done():
            task = self._checks[shards[0]] = self._tasks.start(self._check_node(shards))
        return task

    async def _check_node(self, shards: list[int]) -> None:
        shard = shards[0]
        try:
            if not self._examined.issuperset(shards) and not await self._examine(shards):
                return
            if shard <= min(self._shards_up, default=0):
                await self._clock.set(shard)
            else:
                await read_clock(self._client, shard)
                await self._clock.ensure_set()
        except StoreUnavailable as error:
            if not self._down.issuperset(shards):
                log.warning("Redis is not answering%s: %s", _naming(shards), error.cause)
            self._down.update(shards)
        else:
            if not self._down.isdisjoint(shards):
                log.info("Redis is answering%s", _naming(shards))
            self._down.difference_update(shards)
        self._shards_up = [shard for shard in SHARDS if shard not in self._down]
        metrics.STORE_UP.set(not self._down)
        metrics.SHARDS_UP.set(len(self._shards_up))

    async def _examine(self, shards: list[int]) -> bool:
        """A node that was down at start-up is examined when it first answers."""
        errors, warnings = await self._client.examine(shards)
        if errors:
            self._on_unfit(errors[0])
            return False
        self._examined.update(shards)
        for warning in warnings:
            log.warning(warning)
        return True


def _naming(shards: list[int]) -> str:
    return "" if len(shards) == len(SHARDS) else f" for shards {', '.join(map(str, shards))}"
