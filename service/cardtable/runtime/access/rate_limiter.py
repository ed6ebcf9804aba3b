"""A rate limit for each of many callers."""

import time
from collections.abc import Hashable

from cachetools import LRUCache


class RateLimiter:
    def __init__(self, calls_a_second: float, burst: int, callers: int) -> None:
        self._cost = 1 / calls_a_second
        self._most_ahead = (burst + 0.5) * self._cost
        self._paid_until: LRUCache[Hashable, float] = LRUCache(callers)
        """When each caller's allowance will be full again."""

    def spend(self, caller: Hashable, calls: int = 1) -> bool:
        """Take this many calls from the caller's allowance, if at least one is left.

        The rest becomes a debt, so that even work which is worth more than a burst can be done.
        """
        now = time.monotonic()
        paid_until = max(self._paid_until.get(caller, 0), now)
        if paid_until + self._cost - now > self._most_ahead:
            return False
        self._paid_until[caller] = paid_until + calls * self._cost
        return True

    def owe(self, caller: Hashable, calls: int) -> None:
        """Take this many calls for work that is done already."""
        paid_until = max(self._paid_until.get(caller, 0), time.monotonic())
        self._paid_until[caller] = paid_until + calls * self._cost

    def forget_idle(self) -> None:
        """A caller whose allowance is full again needs no entry."""
        now = time.monotonic()
        for caller, paid_until in list(self._paid_until.items()):
            if paid_until <= now:
                del self._paid_until[caller]
