"""An upgrade under load, with the released commit itself."""

import asyncio

from cardtable.runtime.commit.format_gate import TRUSTED_FOR
from cardtable.store.keys import FORMAT_KEYS
from tests.chaos.faults.effects import await_sign, require
from tests.chaos.faults.replicas import restart_replica
from tests.support.formats import recorded
from tests.support.topologies import Single
from tests.upgrades import release
from tests.upgrades.operating import start_migrate


class NotMigrated(Single):
    """A Redis that an upgrade has left at format 1."""

    is_migrated = False

    def __init__(self, servers):
        super().__init__(servers)
        self.servers = servers
        self.released_command = [str(word) for word in (*release.cardtable(), "serve")]
        for key in FORMAT_KEYS:
            self.master().client.hset(key, mapping={"writable": 1, "migrated": 1})


async def upgrade(stage):
    """The replicas are rolled back, then upgraded, and a migration is killed and rerun"""
    redis, client = stage.redis, stage.redis.master().client
    require(set(recorded(client, "writable")) == {1}, "of a Redis that is still to be migrated")
    current_command = stage.replicas[0].command
    await _replace_each(stage, redis.released_command)
    too_soon = start_migrate(redis.servers, redis)
    require(await asyncio.to_thread(too_soon.wait) == 1, "that migrate saw a released replica")
    await _replace_each(stage, current_command)

    slow = redis.servers.proxy(redis.master())
    slow.delay = 0.05
    killed = start_migrate(redis.servers, slow)
    await await_sign(lambda: recorded(client, "migrated").count(2) >= 4, "of the migration")
    killed.kill()
    require(1 in recorded(client, "migrated"), "that the migration was cut short")
    await stage.crowd.play_resumes()
    again = start_migrate(redis.servers, redis)
    if await asyncio.to_thread(again.wait) or set(recorded(client, "migrated")) != {2}:
        stage.crowd.surprise("", f"the migration did not finish: {again.logs()}")
    await asyncio.sleep(TRUSTED_FOR)
    stage.crowd.is_migrated = True


async def _replace_each(stage, command):
    """A short run replaces only one."""
    for number in range(1 if stage.plan.is_short else len(stage.replicas)):
        stage.replicas[number].command = command
        stage.turns = number - 1  # So that it is the next in turn.
        await restart_replica(stage)
        await stage.crowd.play_resumes()
