"""A real `cardtable serve`."""

import os
import sys

import grpc
import httpx

from tests.support.caller import Caller
from tests.support.ports import free_port
from tests.support.processes import LOOPBACK, Process
from tests.support.waiting import PATIENCE

TOKEN_SECRET = "a-token-secret-for-the-tests-" + "s" * 40
TENANT = "acme"
OTHER_TENANT = "globex"
# For tests that must be alone in their tenant: see the `new_tenant` fixture.
SPARE_TENANTS = [f"spare{number}" for number in range(100)]


def api_key(tenant=TENANT, number=1):
    """Every replica accepts key 1 of each tenant above, and also key 2 of TENANT."""
    return f"{tenant}-key-{number}-".ljust(40, "k")


_KEYS = [f"{tenant}:{api_key(tenant)}" for tenant in [TENANT, OTHER_TENANT, *SPARE_TENANTS]]
DEFAULT_SETTINGS = {
    "API_KEYS": ",".join([*_KEYS, f"{TENANT}:{api_key(TENANT, 2)}"]),
    "TOKEN_SECRET": TOKEN_SECRET,
    "PLAYER_RATE": 0,
    "PLAYER_STREAMS": 0,
    "PLAYER_TABLES": 0,
    "SHUTDOWN_DELAY": "0s",
}


def environment(**settings):
    """This process's environment, with only the given CARDTABLE_ settings; None leaves one out."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("CARDTABLE_")}
    return inherited | {
        "CARDTABLE_" + name.upper().removeprefix("CARDTABLE_"): str(value)
        for name, value in settings.items()
        if value is not None
    }


class Endpoint:
    """The client's side of any server: a replica, or a balancer in front of several."""

    def __init__(self, http_port, grpc_port, host=LOOPBACK):
        self.host = host
        self.http_port = http_port
        self.grpc_port = grpc_port
        self.http_url = f"http://{host.address}:{http_port}"
        self.grpc_address = f"{host.address}:{grpc_port}"
        self.http = httpx.Client(
            base_url=self.http_url,
            timeout=PATIENCE,
            trust_env=False,
            verify=False,  # There is no TLS here, and loading certificates is slow.
            limits=httpx.Limits(max_connections=None, keepalive_expiry=2),
        )
        self.channel = grpc.insecure_channel(
            self.grpc_address,
            options=[
                ("grpc.enable_http_proxy", 0),
                ("grpc.enable_retries", 0),
                ("grpc.initial_reconnect_backoff_ms", 100),
                ("grpc.max_reconnect_backoff_ms", 100),
            ],
        )

    def caller(self, protocol="rest", tenant=TENANT):
        """A tenant's portal, speaking "rest" or "grpc"."""
        return Caller(self, protocol, api_key(tenant))

    def is_ready(self):
        try:
            return self.http.get("/readyz").status_code == 200
        except httpx.TransportError:
            return False

    def close(self):
        self.http.close()
        self.channel.close()


class Replica(Endpoint, Process):
    """Players have no limits unless the settings give them some. `env` adds other variables."""

    def __init__(self, directory, redis_url, env=None, on=LOOPBACK, **settings):
        Endpoint.__init__(self, free_port(), free_port(), on)
        own = {"REDIS_URL": redis_url, "HTTP_PORT": self.http_port, "GRPC_PORT": self.grpc_port}
        own |= {} if on is LOOPBACK else {"HOST": on.address}
        Process.__init__(
            self,
            [*on.enter, sys.executable, "-m", "cardtable", "serve"],
            directory / "replica.log",
            env=environment(**DEFAULT_SETTINGS | own | settings) | (env or {}),
            cwd=directory,
        )

    def close(self):
        Endpoint.close(self)
        Process.close(self)
