"""Measuring how long work waits for the event loop."""

import asyncio
import time

from cardtable.runtime.support import metrics

INTERVAL = 0.1


async def measure() -> None:
    while True:
        expected = time.monotonic() + INTERVAL
        await asyncio.sleep(INTERVAL)
        metrics.LOOP_LAG.observe(max(0, time.monotonic() - expected))
