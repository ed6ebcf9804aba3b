"""A rate limit for each of many callers."""

import time
from collections.abc import Hashable

from cachetools import FIFOCache
from msgspec import Struct


class _Allowance(Struct, gc=False):
    full_at: float = 0


class RateLimiter:
    def __init__(self, calls_a_second: float, burst: int, callers: int) -> None:
        self._cost = 1 / calls_a_second
        self._most_ahead = (burst + 0.5) * self._cost
        self._allowances: FIFOCache[Hashable, _Allowance] = FIFOCache(callers)

    def spend(self, caller: Hashable, calls: int = 1) -> bool:
        """Take this many calls from the caller's allowance, if at least one is left.

        The rest becomes a debt, so that even work which is worth more than a burst can be done.
        """
        now, allowance = time.monotonic(), self._allowance_of(caller)
        full_at = max(allowance.full_at, now)
        if full_at + self._cost - now > self._most_ahead:
            return False
        allowance.full_at = full_at + calls * self._cost
        return True

    def owe(self, caller: Hashable, calls: int) -> None:
        """Take this many calls for work that is done already."""
        allowance = self._allowance_of(caller)
        allowance.full_at = max(allowance.full_at, time.monotonic()) + calls * self._cost

    def forget_idle(self) -> None:
        """A caller whose allowance is full again needs no entry."""
        now = time.monotonic()
        for caller, allowance in list(self._allowances.items()):
            if allowance.full_at <= now:
                del self._allowances[caller]

    def _allowance_of(self, caller: Hashable) -> _Allowance:
        try:
            return self._allowances[caller]
        except KeyError:
            return self._allowances.setdefault(caller, _Allowance())
