"""A real Redis."""

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from cardtable.cli.dev_redis.local_redis import find_server
from tests.support.ports import free_port
from tests.support.processes import LOOPBACK, Process
from tests.support.waiting import PATIENCE


class RedisServer(Process):
    """Keeps what it has acknowledged across `kill` and `start`. `client` is a redis-py client."""

    host = LOOPBACK

    def __init__(self, directory, *options):
        self.directory = directory
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis(
            "127.0.0.1", self.port, socket_timeout=PATIENCE, retry=Retry(NoBackoff(), 1)
        )
        command = [find_server(), "--bind", "127.0.0.1", "--port", self.port, "--dir", directory]
        # Only the process is ever killed, never the machine, so fsync would add nothing.
        persistence = ["--save", "", "--appendonly", "yes", "--appendfsync", "no"]
        super().__init__([*command, *persistence, *options], directory / "redis.log")

    def is_ready(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def close(self):
        self.client.close()
        super().close()
