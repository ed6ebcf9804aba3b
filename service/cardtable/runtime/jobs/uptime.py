"""Whether players could have moved at a given time, as far as this replica can tell."""

import time

from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.clock_steps import TOLERANCE
from cardtable.store.keys import SHARDS

LONGEST_GAP = 2_000
LONGEST_OVERDUE = 5_000


class Uptime:
    """Tracks, for each shard, since when this replica has been in touch with it without a break.

    Time that the event loop spent working is no break: moves sent meanwhile were only queued.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._since = [0] * len(SHARDS)
        self._latest: list[int | None] = [None] * len(SHARDS)
        """By `_idle_time`. None while the shard is out of reach."""

    def reached(self, shard: int) -> None:
        if self._is_out_of_touch(shard):
            self._since[shard] = self._clock.now()
        self._latest[shard] = self._idle_time()

    def lost(self, shard: int) -> None:
        self._latest[shard] = None

    def was_down_at(self, shard: int, deadline: int, lead: int = 0) -> bool:
        """Any replica that was up at a deadline would have acted on it before now.

        A break in the `lead` milliseconds before the deadline counts too.
        """
        long_overdue = self._clock.now() - deadline > LONGEST_OVERDUE
        return long_overdue or deadline - lead < self._since[shard] or self._is_out_of_touch(shard)

    def _is_out_of_touch(self, shard: int) -> bool:
        """A step of the clock, either way, counts as a break too."""
        latest = self._latest[shard]
        return latest is None or not -TOLERANCE <= self._idle_time() - latest <= LONGEST_GAP

    def _idle_time(self) -> int:
        """A clock that stands still while this thread uses the processor."""
        return self._clock.now() - int(time.thread_time() * 1000)
