import pytest

from tests.api.sessions import TRANSPORTS


@pytest.fixture
def replica(replicas):
    return replicas[0]


@pytest.fixture
def rest(replica):
    """A portal for setting the scene, where the protocol is not what is tested."""
    return replica.caller("rest")


@pytest.fixture(params=TRANSPORTS)
def transport(request):
    return TRANSPORTS[request.param]
