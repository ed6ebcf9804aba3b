"""A Cluster loses a master that has no replica, and it is the one with the first shard."""

import pytest

from cardtable.store.keys import SHARDS, new_table_id
from tests.support.errors import refused
from tests.support.tables import KING, STEADY, new_table
from tests.support.topologies import Cluster
from tests.support.waiting import wait_until


@pytest.mark.parametrize("fault", ["kill", "pause"])
def test_only_its_tables_stop(servers, fault):
    options = ["--cluster-require-full-coverage", "no"]
    redis = Cluster(servers, options=options, replicas=0, patience=5000)
    old = servers.replica(redis)
    victim = redis.master()
    doomed = {shard for shard in SHARDS if redis.master(new_table_id(shard)) is victim}

    def table_on(is_lost):
        table = new_table(old.caller(), seats=[STEADY] * 4, dealCount=1)
        return (int(table.id[:2], 16) in doomed) == is_lost and table

    lost = wait_until(lambda: table_on(True))
    spared = wait_until(lambda: table_on(False))
    getattr(victim, fault)()
    wait_until(lambda: "Redis is not answering for shards 0, " in old.logs())
    assert old.is_ready()
    with refused("STORE_UNAVAILABLE"):
        lost.view()

    # A replica that starts now finds the time, and by its sweeps the table's timers.
    new = servers.replica(redis)
    for number in range(8):
        assert table_on(False)
        new.caller().acting_as(f"p{number}").call("QuickJoin", game=KING, requestId="r")
    spared.deal()
    old.kill()
    assert spared.at(new).wait_for(lambda view: "result" in view)["dealResults"]

    victim.start() if fault == "kill" else victim.resume()
    wait_until(lambda: "Redis is answering for shards 0, " in new.logs())
    lost.at(new).deal()
    assert lost.at(new).wait_for(lambda view: "result" in view)["dealResults"]
