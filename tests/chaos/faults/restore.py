"""Going back to a backup, by the steps of docs/backup.md."""

import asyncio
import shutil
import subprocess
import sys
import time

from cardtable.store.keys import SHARDS
from tests.chaos.checks.journal import Failover
from tests.chaos.faults.effects import require
from tests.chaos.play.crowd import PATIENCE, until
from tests.chaos.play.tables import BOTS
from tests.support.recipes import run_recipe

BOTS_ALONE = {"game": "GAME_KING", "seats": [BOTS[0]] * 4, "dealCount": 1}


async def restore_backup(stage):
    """Redis is restored from a backup, and the tables are given new shuffle seeds"""
    crowd, node = stage.crowd, stage.redis.master()
    # This table, at least, publishes a shuffle seed after the backup and then deals again.
    witness = await crowd.create(BOTS_ALONE | {"timing": {"botDelay": "0s"}})
    watcher = witness.add()
    await until(lambda: watcher.is_connected, "a stream to open")
    start, resets = time.time(), crowd.resets
    await asyncio.to_thread(run_recipe, "Backup", node.directory, REDIS=stage.redis.url)
    await _play_out(stage, witness)
    await asyncio.sleep(stage.plan.some_time(0, 3))

    await each_replica(stage, lambda replica: replica.stop())
    await asyncio.to_thread(node.stop)
    shutil.rmtree(node.directory / "appendonlydir")
    await asyncio.to_thread(run_recipe, "Restore", node.directory)
    await asyncio.to_thread(node.start)
    restored = time.time()
    await asyncio.to_thread(reseed, stage.replicas[0].env)
    await each_replica(stage, lambda replica: replica.start())

    await crowd.play_resumes(recall=True)
    crowd.recall(start)
    await until(lambda: watcher.view.update.reset, "the watcher to be told")
    await _play_out(stage, witness)
    await crowd.play_resumes(recall=True)
    require(crowd.resets > resets + 1, "that anything else was undone")
    stage.failovers.append(Failover(start, time.time(), SHARDS, reseed_time=restored))


async def _play_out(stage, match):
    await stage.crowd.call(f"/v1/tables/{match.table_id}/deal", {})
    await until(lambda: match.is_over, "the bots to play a deal")


async def each_replica(stage, action):
    await asyncio.gather(*(asyncio.to_thread(action, replica) for replica in stage.replicas))


def reseed(env):
    command = [sys.executable, "-m", "cardtable", "reseed"]
    done = subprocess.run(
        command, env=env, check=False, capture_output=True, text=True, timeout=PATIENCE
    )
    require(done.returncode == 0, f"that reseed worked: {done.stderr}")
