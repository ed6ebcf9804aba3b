import pytest

from tests.runtime.commands.directing.room import Room
from tests.runtime.jobs.test_clock_jumps import World


@pytest.fixture
async def room(memory):
    """Two replicas that hear nothing of each other, so that their copies of a table go stale."""
    return Room(await memory.replica(), await memory.replica())


@pytest.fixture
async def running(memory):
    """Two replicas that run their jobs, and hear each other."""
    return Room(await memory.replica(jobs=True), await memory.replica(jobs=True))


@pytest.fixture
def world(memory, monkeypatch):
    return World(memory, monkeypatch)
