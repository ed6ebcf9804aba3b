import pytest

from tests.store.stores import connected
from tests.support.topologies import Cluster, SentinelSet, Single

# Nothing fails over in these, and a busy machine must not make it seem so.
_CALM = {"patience": 30_000}


@pytest.fixture(scope="module", params=["single", "sentinel", "cluster"])
def topology(request, module_servers):
    if request.param == "single":
        return Single(module_servers)
    if request.param == "sentinel":
        return SentinelSet(module_servers, **_CALM)
    return Cluster(module_servers, replicas=0, **_CALM)


@pytest.fixture
def redis(topology):
    for master in topology.masters():
        master.client.flushall()
    return topology


@pytest.fixture
async def store(redis):
    async with connected(redis.url) as connection:
        yield connection


@pytest.fixture
async def other(redis):
    """As a second replica would have."""
    async with connected(redis.url) as connection:
        yield connection
