"""A Redis that is far enough away for a replica to keep several batches in flight."""

from cardtable.store.connection import lua
from tests.support.proxy import Proxy

DISTANCE = 0.001


class DistantProxy(Proxy):
    def __init__(self, target_port):
        super().__init__(target_port)
        self.delay = DISTANCE
        self.overlaps = 0
        """How often commits were sent while an earlier reply on that connection was on its way."""
        self._holding = set()

    def _pass_request(self, link, data):
        self.overlaps += link in self._holding and lua.COMMIT.sha in data
        return super()._pass_request(link, data)

    def _pass_reply(self, link, data):
        self._holding.add(link)
        try:
            return super()._pass_reply(link, data)
        finally:
            self._holding.discard(link)
