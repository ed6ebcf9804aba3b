"""The documented backup and restore, on each arrangement of Redis."""

import shutil
from functools import partial

import pytest

from tests.support.positions import without
from tests.support.recipes import run_recipe
from tests.support.tables import KING, new_table
from tests.support.topologies import OPEN, Cluster, SentinelSet, Single
from tests.support.waiting import wait_until

# Long enough that a busy machine starts no failover.
ARRANGEMENTS = {
    "single": Single,
    "sentinel": partial(SentinelSet, patience=5000),
    "cluster": partial(Cluster, patience=5000),
}


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_a_backup_taken_in_play_is_restored_and_later_watchers_are_reset(servers, arrangement):
    redis = ARRANGEMENTS[arrangement](servers)
    replica = servers.replica(redis)
    table = new_table(replica.caller(), KING, dealCount=1)
    table.play_until(lambda view: view["turnNumber"] == 10)
    saved = without(table.view(0)), table.events()
    masters = redis.masters()
    followers = [node for node in redis.nodes if node not in masters]
    for master in masters:
        run_recipe("Backup", master.directory, REDIS=OPEN.url("", [master]))
    later = table.play_until(lambda view: view["turnNumber"] == 15)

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
    wait_until(lambda: table.attempt(0, "GetTable") != "STORE_UNAVAILABLE")
    with table.watch(0, later["cursor"]) as watch:
        assert watch.first["reset"]
    assert (without(watch.table), table.events()) == saved
    assert table.play_out()["status"] == "TABLE_STATUS_FINISHED"
