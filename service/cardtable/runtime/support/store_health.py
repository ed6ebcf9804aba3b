"""Keeping an eye on Redis: whether it answers, its time, and whether it is fit for the job."""

import logging
from collections.abc import Callable

from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.store.client import Client, StoreUnavailable

log = logging.getLogger(__name__)

CHECK_INTERVAL = 1.0


class StoreHealth:
    def __init__(self, client: Client, clock: Clock, on_unfit: Callable[[str], None]) -> None:
        self._client = client
        self._clock = clock
        self._on_unfit = on_unfit
        self._examined = False
        self._was_up: bool | None = None

    async def check(self) -> bool:
        """Whether Redis answers. One that was down at start-up is examined when it first does."""
        try:
            if not self._examined and not await self._examine():
                return False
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
