"""Faults of the archive, and of the move to it. Tables are packed a second after their end."""

import asyncio
import contextlib
import shutil
import time

import psutil
import psycopg

from cardtable.store.keys import SHARD_KEYS, SHARDS, table_keys
from tests.chaos.checks.journal import Failover
from tests.chaos.faults.effects import await_sign, require
from tests.chaos.faults.restore import each_replica, reseed
from tests.chaos.play.crowd import until
from tests.support.postgres_server import PostgresServer
from tests.support.recipes import run_recipe
from tests.support.topologies import Single

WAITING_FOR_THE_LOCK = "SELECT client_port FROM pg_stat_activity WHERE wait_event = 'relation'"


class WithArchive(Single):
    def __init__(self, servers):
        super().__init__(servers)
        self.postgres = servers.add(PostgresServer()).start()
        self.settings = {"ARCHIVE_URL": self.postgres.url(), "ARCHIVE_AFTER": "1s"}

    def query(self, sql, *values):
        with psycopg.connect(self.postgres.url(), autocommit=True) as connection:
            return [value for (value,) in connection.execute(sql, values)]

    def archived(self):
        return set(self.query("SELECT table_id FROM matches"))

    def waiting(self):
        """The packed tables in Redis."""
        client = self.master().client
        return {each.decode() for keys in SHARD_KEYS for each in client.zrange(keys.packed, 0, -1)}

    def has(self, table_id):
        return self.master().client.exists(table_keys(table_id).table)


async def hang_archive(stage):
    """The archive hangs"""
    postgres = stage.redis.postgres
    postgres.pause()
    await _play_on_without_it(stage)
    postgres.resume()
    await _backlog_moves(stage)


async def kill_archive_in_a_move(stage):
    """The archive is killed in the middle of a table's transaction"""
    postgres = stage.redis.postgres
    async with _a_move_held(stage):
        await asyncio.to_thread(postgres.kill)
    await _play_on_without_it(stage)
    await asyncio.to_thread(postgres.start)
    await _backlog_moves(stage)


async def kill_replica_in_a_move(stage):
    """A replica is killed in the middle of a table's transaction"""
    async with _a_move_held(stage) as replica:
        replica.kill()
    await _backlog_moves(stage)
    await asyncio.to_thread(replica.start)


async def kill_replica_after_a_move(stage):
    """A replica is killed when the archive has committed a table that Redis still has"""
    stores, client = stage.redis, stage.redis.master().client
    async with _a_move_held(stage) as replica:
        waiting = stores.waiting()
        # Reads go on, and the erasing waits. What a killed replica had sent is never run.
        client.client_pause(10_000, all=False)
    try:
        await await_sign(lambda: waiting & stores.archived(), "of a table in both")
        replica.kill()
        require(any(map(stores.has, waiting & stores.archived())), "that Redis still has it")
    finally:
        client.client_unpause()
    await _backlog_moves(stage)
    await asyncio.to_thread(replica.start)


async def restore_before_a_move(stage):
    """Redis is restored to before some tables moved to the archive"""
    crowd, stores, node = stage.crowd, stage.redis, stage.redis.master()
    witness = await crowd.create({"game": "GAME_KING"})
    start = time.time()
    await asyncio.to_thread(run_recipe, "Backup", node.directory, REDIS=stores.url)
    await crowd.close_table(witness)
    await await_sign(lambda: not stores.has(witness.table_id), "of a move")
    await until(lambda: witness.journal.deliveries, "its webhook")

    await each_replica(stage, lambda replica: replica.stop())
    await asyncio.to_thread(node.stop)
    shutil.rmtree(node.directory / "appendonlydir")
    await asyncio.to_thread(run_recipe, "Restore", node.directory)
    await asyncio.to_thread(node.start)
    restored = time.time()
    require(stores.has(witness.table_id), "that Redis has the table back")
    await asyncio.to_thread(reseed, stage.replicas[0].env)
    await each_replica(stage, lambda replica: replica.start())

    await crowd.play_resumes(recall=True)
    crowd.recall(start)
    await crowd.play_resumes(recall=True)
    stage.failovers.append(Failover(start, time.time(), SHARDS, reseed_time=restored))


@contextlib.asynccontextmanager
async def _a_move_held(stage):
    """Holds up a transaction that has written most of a table, and gives the replica that began it.

    The hold outlasts the table's lease on a longer run, so that other replicas race for it.
    """
    stores = stage.redis
    with contextlib.closing(psycopg.connect(stores.postgres.url())) as holder:
        await asyncio.to_thread(holder.execute, "LOCK TABLE claims IN SHARE MODE")
        await _end_a_table(stage)
        await await_sign(lambda: stores.query(WAITING_FOR_THE_LOCK), "of a transaction")
        await asyncio.sleep(stage.plan.some_time(0, 7))
        ports = await await_sign(lambda: stores.query(WAITING_FOR_THE_LOCK), "of a transaction")
        yield next(replica for replica in stage.replicas if _has_a_port(replica, ports))


def _has_a_port(replica, ports):
    family = psutil.Process(replica.pid).children()
    return any(link.laddr.port in ports for each in family for link in each.net_connections("tcp"))


async def _end_a_table(stage):
    match = await stage.crowd.create({"game": "GAME_KING"})
    await stage.crowd.close_table(match)
    return match.table_id


async def _play_on_without_it(stage):
    table_id = await _end_a_table(stage)
    await await_sign(lambda: table_id in stage.redis.waiting(), "of a backlog")
    await stage.crowd.play_resumes()
    await asyncio.sleep(stage.plan.some_time(0, 5))


async def _backlog_moves(stage):
    waiting = stage.redis.waiting()
    await until(lambda: not waiting & stage.redis.waiting(), "the backlog to move")
