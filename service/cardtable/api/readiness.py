"""Whether the replica is ready, as /readyz and gRPC's health service tell anyone who asks."""

import asyncio
import time

from cardtable.runtime.service import Service

SHORTEST_INTERVAL = 0.05


class Readiness:
    """However many ask, they share one question to Redis at a time, with a pause between two."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._asking: asyncio.Task[bool] | None = None
        self._not_before = 0.0

    async def check(self) -> bool:
        if self._asking is None or self._asking.done():
            self._asking = asyncio.create_task(self._ask())
        # Unlike `shield`, this keeps nothing of a caller that is cancelled.
        done, _ = await asyncio.wait([self._asking])
        return done.pop().result()

    async def _ask(self) -> bool:
        await asyncio.sleep(max(0, self._not_before - time.monotonic()))
        self._not_before = time.monotonic() + SHORTEST_INTERVAL
        return await self._service.ready()
