"""The portal's end of the webhooks."""

import base64
import itertools
from collections import defaultdict
from typing import NamedTuple

from standardwebhooks import Webhook

from tests.chaos.checks.journal import Delivery
from tests.support.replica import TENANT
from tests.support.web_server import WebServer

SECRET = "whsec_" + base64.b64encode(b"the fault suite's webhook secret").decode()
REFUSED_ONE_IN = 20


class EventDelivery(NamedTuple):
    id: str
    type: str
    cursor: str
    body_hash: int


class Receiver(WebServer):
    """Takes only what is signed, and turns away some first attempts."""

    def __init__(self, address):
        super().__init__(address)
        self.deliveries = defaultdict(list)
        """Of `table.ended`, by table."""
        self.event_deliveries = defaultdict(set)
        self.settings = {
            "WEBHOOKS": f"{TENANT}={self.url}/ended",
            "WEBHOOK_SECRETS": f"{TENANT}:{SECRET}",
        }
        self.routes["/ended"] = self._receive
        self._count = itertools.count(1)
        self._refused = set()

    def _receive(self, request):
        self.requests.clear()
        message = Webhook(SECRET).verify(request.body, request.headers)
        kind, table = message["type"], message["data"]["table"]
        if next(self._count) % REFUSED_ONE_IN == 0 and table["id"] not in self._refused:
            self._refused.add(table["id"])
            return 503, {}, b""
        if kind == "table.ended":
            self.deliveries[table["id"]].append(Delivery(request.time, table["cursor"]))
        else:
            got = EventDelivery(
                request.headers["webhook-id"], kind, table["cursor"], hash(request.body)
            )
            self.event_deliveries[table["id"]].add(got)
        return 200, {}, b""
