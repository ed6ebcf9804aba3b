"""Starts servers, and stops them all together."""

import sys
import tempfile
from pathlib import Path

from tests.support.processes import LOOPBACK, Process
from tests.support.proxy import Proxy
from tests.support.redis_server import RedisServer
from tests.support.replica import Replica


class Servers:
    def __init__(self, directory):
        self._directory = directory
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in reversed(self._started):
            server.close()

    def add(self, server):
        """Have anything with a `close` method closed with the rest."""
        self._started.append(server)
        return server

    def new_host(self):
        """For the next replica or node of a topology. The fault suite's network has others."""
        return LOOPBACK

    def redis(self, *options):
        """A Redis; `options` are more words for its command line."""
        return self.add(RedisServer(self._new_directory("redis"), *options)).start()

    def proxy(self, server):
        """A proxy in front of a Redis, or of a loopback port."""
        return self.add(Proxy(getattr(server, "port", server)))

    def replica(self, redis, *, wait=True, **settings):
        """A replica on a Redis, a proxy or a Redis URL."""
        url = getattr(redis, "url", redis)
        replica = Replica(self._new_directory("replica"), url, on=self.new_host(), **settings)
        self.add(replica).launch()
        return replica.wait_ready() if wait else replica

    def impatient_replica(self, redis, **settings):
        """A replica whose fixed time-outs are a second: see impatient.py."""
        replica = Replica(self._new_directory("replica"), redis.url, **settings)
        # With -P, the modules beside the script do not hide others of the same name.
        replica.command = [sys.executable, "-P", Path(__file__).with_name("impatient.py"), "serve"]
        replica.http.headers["connection"] = "close"  # Never race with its idle time-out.
        return self.add(replica).start()

    def replicas(self, redis, count=2, **settings):
        """Several replicas with the same settings, started side by side."""
        launched = [self.replica(redis, wait=False, **settings) for _ in range(count)]
        return [replica.wait_ready() for replica in launched]

    def process(self, command, **options):
        """Any other program; `options` are `env` and `cwd`."""
        log_path = self._new_directory("process") / "process.log"
        return self.add(Process(command, log_path, **options)).launch()

    def logs(self):
        """The name and text of each log but Redis's."""
        return [
            (str(server.log_path), server.logs())
            for server in self._started
            if isinstance(server, Process) and not isinstance(server, RedisServer)
        ]

    def _new_directory(self, kind):
        return Path(tempfile.mkdtemp(prefix=f"{kind}-", dir=self._directory))
