"""Whether players could have moved at a given time, as far as this replica can tell."""

from cardtable.runtime.support.clock import Clock
from cardtable.store.keys import SHARDS

LONGEST_GAP = 2_000
LONGEST_OVERDUE = 5_000


class Uptime:
    """Tracks, for each shard, since when this replica has been in touch with it without a break."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._since = [0] * len(SHARDS)
        self._latest = [0] * len(SHARDS)

    def reached(self, shard: int) -> None:
        now = self._clock.now()
        if now - self._latest[shard] > LONGEST_GAP:
            self._since[shard] = now
        self._latest[shard] = now

    def lost(self, shard: int) -> None:
        self._latest[shard] = 0

    def was_down_at(self, shard: int, deadline: int) -> bool:
        """Any replica that was up at a deadline would have acted on it before now."""
        now = self._clock.now()
        out_of_touch = now - self._latest[shard] > LONGEST_GAP
        return out_of_touch or deadline < self._since[shard] or now - deadline > LONGEST_OVERDUE
