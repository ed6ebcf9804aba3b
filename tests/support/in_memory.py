"""The use cases with no process and no socket: the real wiring and Lua scripts, on fakeredis.

Nothing here depends on timing. To force an interleaving, stop a call on its way to or from Redis:

    async def test_a_race(memory):
        one, two = await memory.replica(), await memory.replica()
        table_id = await one.portal.new_table()
        stop = one.stop_before(lua.COMMIT)                # Or `stop_after`, which keeps the reply.
        slow = one.portal.start("CloseTable", tableId=table_id)
        await stop.reached()
        await two.portal.call("CloseTable", tableId=table_id)
        stop.resume()                                     # Or `stop.fail()`: Redis is unavailable.
        assert (await slow)["events"] == []

`memory.replica(jobs=True)` also runs timers and hears other replicas' notices. Settings are named
as for `servers.replica`. `memory.redis` is a client of the same Redis, and `memory.checkpoint()`
returns a function that undoes all later writes, as a failover can.
"""

import asyncio
import contextlib
import json
from dataclasses import dataclass, replace
from unittest import mock

import fakeredis
import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from redis.exceptions import ConnectionError

from cardtable.cli.serve import serve
from cardtable.errors import Refusal
from cardtable.runtime.history.steps import Steps
from cardtable.runtime.support.tracing import Trace
from cardtable.server import history, wiring
from cardtable.server.settings.config import read_config
from cardtable.store.connection.client import Client, StoreUnavailable
from cardtable.store.connection.health import Verdict
from cardtable.store.connection.lua import SOURCES
from cardtable.store.connection.urls import RedisUrl
from cardtable.wire.encoding.pieces import BINARY, JSON
from cardtable.wire.gen import service_pb2, session_pb2
from cardtable.wire.outbound.problems import STATUSES
from tests.support.errors import Refused
from tests.support.replica import DEFAULT_SETTINGS, TENANT, api_key
from tests.support.tables import KING, PLAYERS, UNTIMED
from tests.support.waiting import PATIENCE

# Redis's Lua has this library and fakeredis's has not. The scripts pack only lengths with it.
_STRUCT = b"""local struct = {pack = function(format, n)
  assert(format == '>I4')
  local function byte(shift) return math.floor(n / 2 ^ shift) % 256 end
  return string.char(byte(24), byte(16), byte(8), byte(0))
end} --"""


class Stop:
    """One call to Redis, stopped until the test lets it go."""

    def __init__(self, script):
        self.script = script
        self._reached = asyncio.Event()
        self._verdict = asyncio.get_running_loop().create_future()

    async def reached(self):
        await asyncio.wait_for(self._reached.wait(), PATIENCE)

    def resume(self):
        self._verdict.set_result(None)

    def fail(self):
        self._verdict.set_exception(StoreUnavailable(ConnectionError("The test cut this call")))

    async def wait(self):
        self._reached.set()
        await self._verdict


class _Client(Client):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.before, self.after = [], []
        self.dead_shards = set()
        self.sent = []

    async def call(self, shard, command, **options):
        sha = command[1] if command[0] == b"EVALSHA" else None
        self.sent.append(sha or command[0])
        await _stop_if_wanted(self.before, sha)
        if shard in self.dead_shards:
            raise StoreUnavailable(ConnectionError("The test killed this shard"))
        if sha:
            command = (b"EVAL", _STRUCT + SOURCES[sha], *command[2:])  # Its first line is flags.
        reply = await super().call(shard, command, **options)
        await _stop_if_wanted(self.after, sha)
        return reply

    async def script_on_each(self, script, runs, **options):
        each = (self.script(shard, script, keys, given, **options) for shard, keys, given in runs)
        return await asyncio.gather(*each)

    async def examine(self, shards=()):
        return Verdict([], [])


async def _stop_if_wanted(stops, sha):
    if stop := next((stop for stop in stops if stop.script.sha == sha), None):
        stops.remove(stop)
        await stop.wait()


class MemoryReplica:
    def __init__(self, service, client, parts):
        self.service = service
        self.parts = parts
        """The wiring's `StoreParts`, as a command has them."""
        self.client = client
        """Has `sent`, the scripts and commands so far, and `dead_shards`, a set to add to."""
        self.portal = self.caller()

    def caller(self, tenant=TENANT):
        return MemoryCaller(self, api_key(tenant))

    def stop_before(self, script):
        """Stop the next run of this script before Redis has it."""
        self.client.before.append(stop := Stop(script))
        return stop

    def stop_after(self, script):
        """Let Redis run this script next time, and keep back its reply."""
        self.client.after.append(stop := Stop(script))
        return stop


@dataclass(frozen=True)
class MemoryCaller:
    """As `tests.support.caller.Caller`, with calls to await."""

    replica: MemoryReplica
    credential: str
    player: str | None = None

    def at(self, replica):
        return replace(self, replica=replica)

    def acting_as(self, player):
        return replace(self, player=player)

    async def with_token(self, player, **fields):
        token = (await self.call("IssueToken", playerId=player, **fields))["token"]
        return replace(self, credential=token, player=None)

    async def call(self, rpc, **fields):
        service = self.replica.service
        request = ParseDict(fields, getattr(service_pb2, f"{rpc}Request")())
        try:
            caller = await service.authenticate(self.credential, self.player)
            service.admit(caller, request.ByteSize())
            return json.loads(await service.call(rpc, caller, request, Trace("test"), JSON))
        except Refusal as refusal:
            status = STATUSES[refusal.reason].http_status
            raise Refused(
                refusal.reason.name, refusal.detail, refusal.metadata, status=status
            ) from None

    async def attempt(self, rpc, **fields):
        """Return the reply, or the refusal's reason."""
        try:
            return await self.call(rpc, **fields)
        except Refused as error:
            return error.reason

    def start(self, rpc, **fields):
        """An `attempt` that goes on beside the test."""
        return asyncio.create_task(self.attempt(rpc, **fields))

    async def new_table(self, game=KING, seats=PLAYERS, timing=None, **fields):
        """The id of a new table, as `tests.support.tables.new_table` makes it."""
        seats = [{"playerId": seat} if isinstance(seat, str) else seat for seat in seats]
        timing = UNTIMED | (timing or {})
        reply = await self.call("CreateTable", game=game, seats=seats, timing=timing, **fields)
        return reply["table"]["id"]

    def session(self, table_id, cursor=""):
        session = MemorySession(self.replica.service)
        start = {"tableId": table_id, "cursor": cursor, "credential": self.credential}
        session.send(start=start | {"playerId": self.player or ""})
        return session


class MemorySession:
    """A live session's peer. Messages go in and come out as JSON has them."""

    def __init__(self, service):
        self.writable = True
        self.ended = asyncio.get_running_loop().create_future()
        self._received = asyncio.Queue()
        self._session = service.session(_Peer(self), None)

    def send(self, **message):
        self._session.receive(ParseDict(message, session_pb2.SessionRequest()).SerializeToString())

    async def next(self):
        message = await asyncio.wait_for(self._received.get(), PATIENCE)
        return MessageToDict(message, always_print_fields_with_no_presence=True)

    def drain(self):
        self.writable = True
        self._session.drained()


@dataclass
class _Peer:
    owner: MemorySession
    encoding = BINARY

    @property
    def writable(self):
        return self.owner.writable

    def send(self, message):
        self.owner._received.put_nowait(session_pb2.SessionResponse.FromString(message))

    def end(self, refusal):
        self.owner.ended.set_result(refusal and refusal.reason.name)


class Memory:
    """One Redis, and any number of replicas on it."""

    def __init__(self):
        pytest.importorskip("lupa")
        self._server = fakeredis.FakeServer()
        self._replicas = contextlib.AsyncExitStack()
        self.redis = fakeredis.FakeRedis(server=self._server)

    async def replica(self, *, jobs=False, **settings):
        server = self._server

        class Url(RedisUrl):
            def connection(self, address, **_):
                # As the real ones. With a time-out, Python 3.11 can lose a cancellation.
                options = {"protocol": 2, "socket_timeout": None, "socket_connect_timeout": None}
                return fakeredis.FakeAsyncRedisConnection(server=server, **options)

        given = DEFAULT_SETTINGS | {"REDIS_URL": "redis://memory", "SEARCH_WORKERS": 0} | settings
        flags = [f"--{name.lower().replace('_', '-')}={value}" for name, value in given.items()]
        with serve.make_context("serve", flags) as context:
            config = read_config(context.params)
        config = replace(config, redis=Url(**vars(config.redis)))
        client = _Client(config.redis, config.commit_wait)
        # Without its jobs, a replica would never learn that the others have no webhooks either.
        tenants = wiring.WebhookTenants if jobs else lambda own, *_: own
        with (
            mock.patch.multiple(wiring, Client=lambda *_: client, WebhookTenants=tenants),
            mock.patch.multiple(history, HistoryProcess=lambda *_: Steps(client, config.archive)),
        ):
            parts = wiring._store_parts(config)
        with mock.patch.object(wiring, "_store_parts", return_value=parts):
            wired = await self._replicas.enter_async_context(wiring.wired(config, None, _unfit))
        assert await wired.service.ready()
        if jobs:
            wired.start_jobs()
        return MemoryReplica(wired.service, client, parts)

    def checkpoint(self):
        dumps = {key: self.redis.dump(key) for key in self.redis.keys()}  # noqa: SIM118

        def undo():
            self.redis.flushall()
            for key, dump in dumps.items():
                self.redis.restore(key, 0, dump)

        return undo

    async def close(self):
        await self._replicas.aclose()
        self.redis.close()


def _unfit(reason):
    raise AssertionError(reason)


async def eventually(condition):
    """Await `condition()` until it is true, and return that value."""
    async with asyncio.timeout(PATIENCE):
        while not (value := await condition()):  # noqa: ASYNC110 (it asks the service)
            await asyncio.sleep(0.005)
    return value
