"""Two replicas with their jobs, in a time that passes only while nothing has work to do."""

import asyncio
import time

import pytest

from cardtable.store.keys import shard_of
from cardtable.store.tables import TableStore
from tests.runtime.presence.hall import READ_KEY, Hall


class VirtualTime:
    def __init__(self):
        self.monotonic = time.monotonic()
        self.epoch = time.time() - self.monotonic
        """Add to it, and Redis's clock jumps."""


@pytest.fixture
async def virtual_time(monkeypatch):
    virtual, selector = VirtualTime(), asyncio.get_running_loop()._selector
    select = selector.select

    def skip_ahead(timeout):
        virtual.monotonic += timeout or 0
        return select(0)

    monkeypatch.setattr(selector, "select", skip_ahead)
    monkeypatch.setattr(time, "monotonic", lambda: virtual.monotonic)
    monkeypatch.setattr(time, "time", lambda: virtual.monotonic + virtual.epoch)
    monkeypatch.setattr(time, "thread_time", lambda: 0)
    return virtual


@pytest.fixture
async def hall(virtual_time, memory, monkeypatch):
    take_due, used = TableStore.take_due, set()

    async def unless_unused(store, shard, *arguments):
        """Sweeping the shards that have no table would be most of these tests' cost."""
        return await take_due(store, shard, *arguments) if shard in used else []

    monkeypatch.setattr(TableStore, "take_due", unless_unused)
    settings = {"READ_KEYS": f"acme:{READ_KEY}", "IDLE_LIMIT": "90s"}
    one, two = [await memory.replica(jobs=True, **settings) for _ in range(2)]
    for replica in (one, two):
        replica.parts.listeners.committed.add(
            lambda commit: used.add(shard_of(commit.snapshot.table.settings.id))
        )
    await asyncio.sleep(0.6)
    return Hall(one, two, memory.redis)
