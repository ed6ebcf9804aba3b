"""Redis as a managed service has it: one address, which is moved to whichever node is master."""

import asyncio
import socket
import tempfile
import time

from tests.chaos.faults.effects import await_sign, require
from tests.chaos.faults.failovers import commits, failover
from tests.chaos.faults.single_redis import errors
from tests.support.ports import free_port
from tests.support.processes import require_program
from tests.support.topologies import OPEN, Topology, _data_node
from tests.support.waiting import wait_until

WRITES_RESUME_WITHIN = 5.0
FRONT = """
global
    stats socket {socket} level admin
listen redis
    mode tcp
    bind 127.0.0.1:{port}
    timeout connect 1s
    timeout client 1h
    timeout server 1h
    server master 127.0.0.1:{master}
"""


class OneAddress(Topology):
    """A master and a replica behind HAProxy. Moving the address leaves open connections alone."""

    def __init__(self, servers):
        self.nodes = [_data_node(servers, OPEN, ()).wait_ready() for _ in range(2)]
        self._master, port = self.nodes[0], free_port()
        self.url = f"redis://127.0.0.1:{port}"
        self._folder = tempfile.TemporaryDirectory()  # A socket's path must be short.
        self._socket = f"{self._folder.name}/admin"
        servers.add(self)
        config = self._master.directory / "front.cfg"
        config.write_text(FRONT.format(socket=self._socket, port=port, master=self._master.port))
        servers.process([require_program("haproxy"), "-db", "-f", config])
        wait_until(lambda: self._tell("show info"), "HAProxy")
        self.wait_settled()

    def master(self, table_id=None):
        return self._master

    def promote(self, heir):
        heir.ask("REPLICAOF", "NO", "ONE")
        self._master = heir
        self._tell(f"set server redis/master addr 127.0.0.1 port {heir.port}")

    def wait_settled(self):
        for node in self.nodes:
            if node is not self._master:
                node.ask("REPLICAOF", "127.0.0.1", self._master.port)
        return super().wait_settled()

    def close(self):
        self._folder.cleanup()

    def _is_settled(self):
        return self._replicas_are_in_step()

    def _tell(self, command):
        with socket.socket(socket.AF_UNIX) as admin:
            if admin.connect_ex(self._socket):
                return None
            admin.sendall(f"{command}\n".encode())
            return admin.recv(1 << 16)


async def demote_behind_address(stage):
    """The master behind one address is demoted, and keeps its connections"""
    async with failover(stage) as (old, heir):
        before = errors([old], "READONLY")
        old.ask("REPLICAOF", "127.0.0.1", heir.port)
        await _move_address(stage, heir)
        require(errors([old], "READONLY") > before, "of READONLY")


async def kill_behind_address(stage):
    """The master behind one address is killed"""
    async with failover(stage) as (old, heir):
        old.kill()
        await asyncio.sleep(stage.plan.some_time(0.5, 2))
        await _move_address(stage, heir)


async def _move_address(stage, heir):
    before, moved = commits(heir), time.monotonic()
    stage.redis.promote(heir)
    await await_sign(lambda: commits(heir) > before, "of a commit on the new master")
    await stage.crowd.play_resumes(recall=True)
    # A short run shares its machine with other tests, so it is not timed.
    if (took := time.monotonic() - moved) > WRITES_RESUME_WITHIN and not stage.plan.is_short:
        stage.crowd.surprise("", f"play took {took:.1f} s to resume at every table")
