"""The documented backup and restore, on each arrangement of Redis."""

import os
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.support.positions import without
from tests.support.recipes import run_recipe
from tests.support.tables import KING, new_table
from tests.support.topologies import OPEN, Cluster, SentinelSet, Single

# Long enough that a busy machine starts no failover.
ARRANGEMENTS = {
    "single": Single,
    "sentinel": partial(SentinelSet, patience=5000),
    "cluster": partial(Cluster, patience=5000),
}
RENEWED = ("version", "cursor", "nextCommitment")


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_a_backup_taken_in_play_is_restored_and_later_watchers_are_reset(servers, arrangement):
    redis = ARRANGEMENTS[arrangement](servers)
    replica = servers.replica(redis)
    table = new_table(replica.caller(), KING, dealCount=2)
    table.play_until(lambda view: view["turnNumber"] == 10)
    saved = without(table.view(0), *RENEWED), table.events()
    masters = redis.masters()
    followers = [node for node in redis.nodes if node not in masters]
    for master in masters:
        run_recipe("Backup", master.directory, REDIS=OPEN.url("", [master]))
    table.play_deal()
    later = table.deal()["table"]
    replica.stop()

    starting_order = [*masters, *followers, *getattr(redis, "sentinels", ())]
    for node in reversed(starting_order):
        node.stop()
    for master in masters:
        shutil.rmtree(master.directory / "appendonlydir")
        run_recipe("Restore", master.directory)
    for node in starting_order:
        node.start()
    redis.wait_settled()

    assert redis.masters() == masters
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run_recipe("New shuffle seeds", replica.cwd, **replica.env | {"PATH": path})
    replica.start()
    with table.watch(0, later["cursor"]) as watch:
        assert watch.first["reset"]
    *events, reseeded = table.events()
    assert (without(watch.table, *RENEWED), events) == saved
    table.play_deal()
    commitment = table.deal()["table"]["commitment"]
    assert later["commitment"] != commitment == reseeded["reseeded"]["nextCommitment"]
    assert table.play_out()["status"] == "TABLE_STATUS_FINISHED"
