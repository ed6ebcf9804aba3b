"""How fast the players move."""

import asyncio
import math


class Pace:
    """Holds moves back, and lets them go together. That costs the servers least for each move."""

    def __init__(self):
        self._interval = 0.0
        self._unhindered = math.inf
        self._wave = asyncio.Event()
        self._timer = None

    @property
    def is_in_waves(self):
        return self._interval > 0

    def in_waves(self, interval):
        """With an interval of 0, no move is held back."""
        self._interval = interval
        self.rush(0 if interval else math.inf)

    def rush(self, moves):
        """Let this many moves go as soon as their players want."""
        self._unhindered = moves
        self._release()

    async def wait(self):
        if self._unhindered > 0:
            self._unhindered -= 1
            return
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(self._interval, self._release)
        await self._wave.wait()

    def _release(self):
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self._wave.set()
        self._wave.clear()
