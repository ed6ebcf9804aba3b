"""One clock for all replicas: Redis's."""

import math
import time

from cardtable.store.connection.client import Client


class Clock:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._offset = (time.time() - time.monotonic()) * 1000
        self.is_set = False

    def now(self) -> int:
        """Milliseconds since the epoch. Until the clock is set, by this machine's own."""
        return int(time.monotonic() * 1000 + self._offset)

    def seconds_until(self, moment: int) -> float:
        # Event loops round their timers to the millisecond, and may wake that much too soon.
        return max(0, moment - self.now() + 1) / 1000

    async def ensure_set(self) -> None:
        if not self.is_set:
            await self.set()

    async def set(self) -> None:
        sent = time.monotonic() * 1000
        theirs = await self._client.time()
        # Redis read its clock at some point in the round trip, which bounds the true offset. One
        # within the bounds is kept, so that a slow reply does not shake the clock.
        least, most = theirs - time.monotonic() * 1000, theirs - sent
        self._offset = min(max(self._offset if self.is_set else -math.inf, least), most)
        self.is_set = True
