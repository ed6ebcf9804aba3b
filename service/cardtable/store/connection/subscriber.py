"""Hearing of commits by pub/sub. Notices can be lost, so the listener must also read the log."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from typing import TypeAlias

from redis.asyncio.connection import AbstractConnection
from redis.exceptions import ConnectionError, RedisError

from cardtable.store.connection.nodes import Nodes
from cardtable.store.connection.pipeline import Command
from cardtable.store.connection.running_time import RunningTimeout, running_sleep
from cardtable.store.connection.urls import Address, Topology
from cardtable.store.keys import SHARDS, TABLE_ID_SIZE, shard_of, table_keys
from cardtable.store.notices import Notice, read_notice

log = logging.getLogger(__name__)

OnNotice: TypeAlias = Callable[[str, Notice | None], None]
"""Takes a table's id and a notice, or None if the table must be read to learn what happened."""

CHECK_INTERVAL = 0.25
PING_INTERVAL = 2.0


class SubscriberConnection:
    """The subscriber connection to one node. It never reconnects, which would hide a gap."""

    def __init__(
        self,
        socket: AbstractConnection,
        own_suffix: bytes,
        on_notice: OnNotice,
        *,
        needs_master: bool,
    ) -> None:
        self.socket = socket
        self._own_suffix = own_suffix
        self._needs_master = needs_master
        self._on_notice = on_notice
        self._outgoing: list[Command] = []
        self._queued = asyncio.Event()
        self._leaving = 0
        self._heard = True
        self.task = asyncio.create_task(self._run())

    def subscribe(self, table_id: str) -> None:
        self._send("SSUBSCRIBE", table_id)

    def unsubscribe(self, table_id: str) -> None:
        self._leaving += 2
        self._send("SUNSUBSCRIBE", table_id)

    def _send(self, verb: str, table_id: str) -> None:
        channel = table_keys(table_id).channel
        self._outgoing.append((verb, channel, channel + self._own_suffix))
        self._queued.set()

    async def _run(self) -> None:
        try:
            async with RunningTimeout(PING_INTERVAL):
                await self.socket.connect()  # type: ignore[no-untyped-call]
                if self._needs_master:
                    await self._require_master()
            async with asyncio.TaskGroup() as tasks:
                for job in (self._write, self._read, self._ping):
                    tasks.create_task(job())
        except* (RedisError, OSError) as errors:
            log.debug("A subscriber connection ended: %r", errors.exceptions[0])
        finally:
            await self.socket.disconnect(nowait=True)

    async def _require_master(self) -> None:
        """A commit is published only if the master itself has a subscriber."""
        await self.socket.send_command("INFO", "replication", check_health=False)
        if b"role:slave" in await self.socket.read_response():
            raise ConnectionError("The address leads to a Redis replica")

    async def _write(self) -> None:
        while await self._queued.wait():
            self._queued.clear()
            commands, self._outgoing = self._outgoing, []
            if not self.socket.is_connected:
                raise ConnectionError("The connection was lost")
            packed = self.socket.pack_commands(commands)
            await self.socket.send_packed_command(packed, check_health=False)

    async def _read(self) -> None:
        while True:
            reply = await self.socket.read_response()
            self._heard = True
            if not isinstance(reply, list):
                continue
            kind, channel, *data = reply
            if kind == b"smessage":
                self._on_notice(channel[-TABLE_ID_SIZE:].decode(), read_notice(data[0]))
            elif kind == b"ssubscribe" and not channel.endswith(self._own_suffix):
                self._on_notice(channel[-TABLE_ID_SIZE:].decode(), None)
            elif kind == b"sunsubscribe":
                self._leaving -= 1
                if self._leaving < 0:
                    raise ConnectionError("The node has given up a slot")

    async def _ping(self) -> None:
        while self._heard:
            self._heard = False
            self._outgoing.append(("PING",))
            self._queued.set()
            await running_sleep(PING_INTERVAL)
        raise ConnectionError("The node has gone silent")


class Subscriber:
    def __init__(self, nodes: Nodes) -> None:
        self.own_suffix = f":{secrets.token_hex(6)}".encode()
        """Added to a table's channel, it makes one that only this process listens on."""
        self._nodes = nodes
        self._wanted: list[set[str]] = [set() for _ in SHARDS]
        self._connections: list[SubscriberConnection | None] = [None] * len(SHARDS)
        self._has_one_address = nodes.url.topology is Topology.SINGLE
        self._connects_seen = 0

    def listen(self, table_id: str) -> None:
        shard = shard_of(table_id)
        self._wanted[shard].add(table_id)
        if connection := self._connections[shard]:
            connection.subscribe(table_id)

    def forget(self, table_id: str) -> None:
        shard = shard_of(table_id)
        self._wanted[shard].discard(table_id)
        if connection := self._connections[shard]:
            connection.unsubscribe(table_id)

    async def run(self, on_notice: OnNotice) -> None:
        """Keep each shard's subscriptions on a live connection to the node that has it."""
        connections: dict[Address, SubscriberConnection] = {}
        try:
            while True:
                addresses = self._nodes.addresses
                for address in connections.keys() - set(addresses):
                    connections.pop(address).task.cancel()
                for address in set(filter(None, addresses)):
                    old = connections.get(address)
                    if self._may_have_moved(address) and old:
                        old.task.cancel()
                        await asyncio.wait([old.task])
                    if old is None or old.task.done():
                        # A new one would load the TLS certificates all over again.
                        socket = old.socket if old else self._nodes.url.connection(address)
                        connections[address] = SubscriberConnection(
                            socket, self.own_suffix, on_notice, needs_master=self._connects_seen > 1
                        )
                for shard, found in enumerate(addresses):
                    if found:
                        self._use(shard, connections[found])
                await asyncio.sleep(CHECK_INTERVAL)
        finally:
            for connection in connections.values():
                connection.task.cancel()
            await asyncio.gather(
                *(connection.task for connection in connections.values()), return_exceptions=True
            )

    def _may_have_moved(self, address: Address) -> bool:
        """A subscriber is not told that its node has been demoted, so it follows the calls."""
        if not self._has_one_address:
            return False
        seen, self._connects_seen = self._connects_seen, self._nodes.pipeline(address).connects
        return 0 < seen < self._connects_seen

    def _use(self, shard: int, connection: SubscriberConnection) -> None:
        before, self._connections[shard] = self._connections[shard], connection
        if before is connection:
            return
        for table_id in self._wanted[shard]:
            connection.subscribe(table_id)
            if before:
                before.unsubscribe(table_id)
