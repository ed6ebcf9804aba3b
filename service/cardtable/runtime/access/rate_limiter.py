"""A rate limit for each of many callers."""

import time
from collections.abc import Hashable

from cardtable.runtime.support.recent import Recent


class RateLimiter:
    def __init__(self, calls_a_second: float, burst: int, callers: int) -> None:
        self._cost = 1 / calls_a_second
        self._most_ahead = (burst + 0.5) * self._cost
        self.paid_until: Recent[Hashable, float] = Recent(callers)
        """When each caller's allowance will be full again."""

    def spend(self, caller: Hashable) -> bool:
        """Take one call from the caller's allowance, if there is one left."""
        now = time.monotonic()
        paid_until = max(self.paid_until.get(caller) or 0, now) + self._cost
        if paid_until - now > self._most_ahead:
            return False
        self.paid_until.put(caller, paid_until)
        return True
