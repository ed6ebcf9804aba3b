"""The servers of one run: Redis, three replicas, HAProxy and a receiver of webhooks."""

import asyncio
import contextlib
import json
import resource
from urllib.parse import urlsplit

import httpx
from google.protobuf.json_format import ParseDict
from prometheus_client.parser import text_string_to_metric_families

from cardtable.store.connection.client import Client
from cardtable.store.connection.urls import read_redis_url
from cardtable.store.tables import TableStore, event_of, mark_of
from cardtable.wire.gen.event_pb2 import TableEvent
from cardtable.wire.gen.table_pb2 import Table
from cardtable.wire.packed_log import unpack_log
from tests.chaos.checks.journal import History
from tests.chaos.checks.packed import with_whole_marks
from tests.chaos.network.distance import DistantProxy
from tests.chaos.play.crowd import Crowd
from tests.chaos.receiver import Receiver
from tests.support.ports import free_port
from tests.support.processes import LOOPBACK
from tests.support.topologies import Single, start_balancer

EVERY_VERSION = range(1, 1_000_000)
NO_PROXY = {"no_proxy": "*"}


class Stage:
    """The first replica reaches a single Redis through `proxy`, and all reach a distant one so."""

    def __init__(self, servers, redis, *, routing=True, is_distant=False, **settings):
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self.servers = servers
        self.redis = redis
        self.may_undo = settings.get("COMMIT_WAIT", "none") == "none"
        """Whether a failover may."""
        self.failovers = []
        self.damaged_tables = []
        self.turns = 0
        self.doing = "Starting"
        self.times_done = 0
        """How often the fault that is being brought on has been already."""
        self.receiver = servers.add(Receiver(getattr(servers, "own_host", LOOPBACK).address))
        self.proxy = None
        if is_distant:
            self.proxy = servers.add(DistantProxy(urlsplit(redis.url).port))
        elif isinstance(redis, Single):
            self.proxy = servers.proxy(redis.master())
        settings |= self.receiver.settings | getattr(redis, "settings", {})
        self.replicas = [
            servers.replica(way, wait=False, env=NO_PROXY, METRICS_PORT=free_port(), **settings)
            for way in (self.proxy or redis, *2 * [self.proxy if is_distant else redis])
        ]
        for replica in self.replicas:
            replica.wait_ready()
        self.balancer = start_balancer(servers, self.replicas, ROUTING="on" if routing else "off")

    @contextlib.asynccontextmanager
    async def open(self):
        """Gives a crowd, whose tasks all end with the block."""
        client = Client(read_redis_url(self.redis.url))
        self._store = TableStore(client, b"")
        try:
            async with asyncio.TaskGroup() as tasks:
                self.crowd = Crowd(self, tasks)
                yield self.crowd
        finally:
            for match in self.crowd.matches:
                await match.close()
            await client.close()

    def next_replica(self):
        self.turns += 1
        return self.replicas[self.turns % len(self.replicas)]

    async def metric(self, replica, name, **labels):
        """The sum of the samples that have these labels."""
        url = f"http://{replica.host.address}:{replica.env['CARDTABLE_METRICS_PORT']}/metrics"
        reply = await asyncio.to_thread(httpx.get, url, timeout=30, trust_env=False, verify=False)
        return sum(
            sample.value
            for family in text_string_to_metric_families(reply.text)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    async def history(self, journal):
        """The log comes straight from the store, with the marks that tell two histories apart."""
        table_id = journal.table_id
        found = await self._store.read(table_id, versions=EVERY_VERSION)
        packed = found.packed_log
        if found.revision is None and hasattr(self.redis, "postgres"):
            sql = "SELECT log FROM packed_tables WHERE table_id = %s"
            packed = b"".join(self.redis.query(sql, table_id))
        entries = unpack_log(packed, EVERY_VERSION) if packed else found.entries
        if not entries:
            return None
        table = ParseDict((await self.crowd.call(f"/v1/tables/{table_id}"))["table"], Table())
        events = [TableEvent.FromString(event_of(entry)) for entry in entries]
        cursors = [f"{at}-{mark_of(entry).hex()}" for at, entry in enumerate(entries, 1)]
        if packed:
            cursors = with_whole_marks(cursors, journal, table.cursor)
        return History(table, events, cursors)

    async def listed_tables(self):
        found, token = [], ""
        while True:
            page = await self.crowd.call(f"/v1/tables?pageSize=200&pageToken={token}")
            found += [table["id"] for table in page["tables"]]
            if not (token := page["nextPageToken"]):
                return found

    def logged_errors(self):
        """But for those about a table that was damaged on purpose."""
        expected = {"DamagedTable"} if self.damaged_tables else set()
        return [
            json.dumps(line)
            for replica in self.replicas
            for line in log_lines(replica)
            if line["level"] in ("error", "critical") and line.get("error") not in expected
        ]


def log_lines(replica):
    return [json.loads(line) for line in replica.logs().splitlines() if line.startswith('{"')]
