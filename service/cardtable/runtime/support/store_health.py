"""Keeping an eye on Redis: whether it answers, its time, and whether it is fit for the job."""

import asyncio
import logging
from collections.abc import Callable, Sequence

from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.store.connection.client import Client, StoreUnavailable
from cardtable.store.keys import SHARDS

log = logging.getLogger(__name__)

CHECK_INTERVAL = 1.0


class StoreHealth:
    def __init__(self, client: Client, clock: Clock, on_unfit: Callable[[str], None]) -> None:
        self._client = client
        self._clock = clock
        self._on_unfit = on_unfit
        self._examined = False
        self._was_up: bool | None = None
        self._shards_up: Sequence[int] = SHARDS

    def shards_up(self) -> Sequence[int]:
        """The shards, in order, that are not known to be down. Empty if all of Redis is."""
        return self._shards_up

    async def check(self) -> bool:
        """Whether Redis answers. One that was down at start-up is examined when it first does."""
        try:
            if not self._examined and not await self._examine():
                return False
            await asyncio.gather(*map(self._check_node, self._client.nodes.shards_by_node()))
            await self._clock.set()
        except StoreUnavailable as error:
            if self._was_up is not False:
                log.warning("Redis is not answering: %s", error.cause)
            up = False
        else:
            if self._was_up is False:
                log.info("Redis is answering")
            up = True
        self._was_up = up
        metrics.STORE_UP.set(up)
        return up

    async def _check_node(self, shards: list[int]) -> None:
        try:
            await self._client.time(shards[0])
        except StoreUnavailable:
            self._shards_up = sorted(set(self._shards_up).difference(shards))
        else:
            self._shards_up = sorted(set(self._shards_up).union(shards))

    async def _examine(self) -> bool:
        errors, warnings = await self._client.examine()
        if errors:
            self._on_unfit(errors[0])
            return False
        if not self._examined:
            self._examined = True
            for warning in warnings:
                log.warning(warning)
        return True
