"""One clock for all replicas: Redis's, without the jumps that do not last."""

import contextlib
import logging
import time

from cardtable.runtime.support import clock_steps, metrics
from cardtable.runtime.support.clock_steps import LASTING, TOLERANCE
from cardtable.store.clock import Agreement, read_clock, write_agreement
from cardtable.store.connection.client import Client, StoreUnavailable

log = logging.getLogger(__name__)

CONFIRM_AFTER = 500
"""An agreement this young is not written again, so many replicas write no more than a few."""


class Clock:
    def __init__(self, client: Client) -> None:
        self.is_set = False
        self.steps_back = 0
        """When this grows, what is stored may hold times that have come to lie ahead."""
        self._client = client
        self._offset = (time.time() - time.monotonic()) * 1000
        self._correction = 0
        self._doubt = 0
        self._doubt_end = 0

    def now(self) -> int:
        """Milliseconds since the epoch. Until the clock is set, by this machine's own."""
        return int(time.monotonic() * 1000 + self._offset)

    def settled_now(self) -> int:
        """The time by which to do what cannot be undone. It leaves out a recent step forward."""
        now = self.now()
        return now - self._doubt if now < self._doubt_end else now

    def seconds_until(self, moment: int) -> float:
        # Event loops round their timers to the millisecond, and may wake that much too soon.
        return max(0, moment - self.now() + 1) / 1000

    async def ensure_set(self) -> None:
        if self.is_set:
            return
        *preferred, last = [shards[0] for shards in self._client.nodes.shards_by_node()]
        for shard in preferred:
            with contextlib.suppress(StoreUnavailable):
                await self.set(shard)
                return
        await self.set(last)

    async def set(self, shard: int) -> None:
        """By the node that has this shard. To agree, all replicas take the first that answers."""
        sent = time.monotonic() * 1000
        kept, redis_time = await read_clock(self._client, shard)
        received = time.monotonic() * 1000
        if not self.is_set:
            agreement = clock_steps.joined(kept, int(redis_time), self.now())
        elif received - sent <= TOLERANCE:
            own_time = int((sent + received) / 2 + self._offset)
            agreement = clock_steps.continued(kept, int(redis_time), own_time)
        else:
            return  # So slow a reply could pass for a jump.

        # Redis read its clock at some point in the round trip, which bounds the true offset.
        theirs = redis_time + agreement.correction
        self._follow(agreement, theirs - received, theirs - sent)
        if not kept or kept[1:] != agreement[1:] or redis_time - kept.redis_time >= CONFIRM_AFTER:
            with contextlib.suppress(StoreUnavailable):  # A full Redis still tells the time.
                await write_agreement(self._client, shard, agreement)

    def _follow(self, agreement: Agreement, least: float, most: float) -> None:
        if self.is_set:
            # An offset within the bounds is kept, so that a slow reply does not shake the clock.
            offset = min(max(self._offset, least), most)
            step, step_time = int(offset - self._offset), agreement.time
        else:
            offset = least
            step, step_time = clock_steps.recent_step(agreement), agreement.step_time
        doubt = self._doubt if self.now() < self._doubt_end else 0
        self._offset, self.is_set = offset, True
        self._report(agreement.correction)
        if abs(step) <= TOLERANCE:
            return
        log.warning("The service's time has moved by %+.0f s", step / 1000)
        self._doubt, self._doubt_end = max(0, doubt + step), step_time + LASTING
        if step < 0:
            self.steps_back += 1

    def _report(self, correction: int) -> None:
        if correction and abs(correction - self._correction) > TOLERANCE:
            log.warning(
                "Redis's clock has jumped by %+.0f s, which is ignored unless it lasts %d minutes",
                -correction / 1000,
                LASTING // 60_000,
            )
        self._correction = correction
        metrics.CLOCK_JUMP.set(abs(correction) / 1000)
