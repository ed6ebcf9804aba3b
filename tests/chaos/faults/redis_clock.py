"""Faults of Redis's clock, which libfaketime moves for that one process."""

import asyncio
import time

from tests.chaos.faults.effects import await_sign
from tests.chaos.faults.replicas import faked_time, restart
from tests.support.topologies import Single, embedded_server

DAY = 24 * 3600


class WithOwnClock(Single):
    """Valkey, since libfaketime deadlocks with the jemalloc that Redis is usually built with."""

    def __init__(self, servers):
        super().__init__(servers, program=embedded_server())
        node = self.master()
        self._file = node.directory / "faketime"
        self.shift_clock(0)
        node.kill()
        node.env = faked_time(FAKETIME_TIMESTAMP_FILE=str(self._file), FAKETIME_CACHE_DURATION="1")
        node.start()

    def shift_clock(self, seconds):
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{seconds:+}")
        draft.replace(self._file)


async def step_clock_back(stage):
    """Redis's clock steps back two minutes for a while, and a replica is restarted meanwhile"""
    await _with_clock_off(stage, -120)


async def jump_clock_ahead(stage):
    """Redis's clock jumps eight days ahead for a while, and a replica is restarted meanwhile"""
    await _with_clock_off(stage, 8 * DAY)


async def _with_clock_off(stage, seconds):
    await _shift(stage, seconds)
    await restart(stage, stage.next_replica())
    await stage.crowd.play_resumes()
    await _shift(stage, 0)


async def _shift(stage, seconds):
    client = stage.redis.master().client
    stage.redis.shift_clock(seconds)
    await await_sign(lambda: abs(client.time()[0] - time.time() - seconds) < 10, "of the new time")
    # Each replica reads Redis's clock once a second, and sweeps for what is due twice a second.
    await asyncio.sleep(stage.plan.some_time(2, 4))
    await stage.crowd.play_resumes()
