"""Freeing the tables that a step back of the service's time would leave waiting."""

import contextlib

from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.commit.walk import TableWalk
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.clock_steps import TOLERANCE
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.keys import SHARDS
from cardtable.tables.rewinding import rewind
from cardtable.tables.table import Change

CHECK_INTERVAL = 0.25


class Rewinder:
    """Every replica does this, since each may have stamped tables just before its own step."""

    def __init__(self, walk: TableWalk, clock: Clock) -> None:
        self._walk = walk
        self._clock = clock
        self._steps_handled = [0] * len(SHARDS)

    async def catch_up(self) -> None:
        """A shard that is down is left for the next time."""
        steps = self._clock.steps_back
        for shard in SHARDS:
            if self._steps_handled[shard] < steps:
                with contextlib.suppress(StoreUnavailable):
                    await self._walk.revise_shard(shard, self._rewind)
                    self._steps_handled[shard] = steps

    def _rewind(self, snapshot: Snapshot) -> Change | None:
        now = self._clock.now()
        # Another replica's clock may be a little ahead of this one's.
        return rewind(snapshot.table, now) if rewind(snapshot.table, now + TOLERANCE) else None
