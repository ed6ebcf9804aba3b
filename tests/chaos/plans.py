"""Which faults are brought on in which arrangement."""

import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tests.chaos.faults.clients import cancel_calls, reconnect_storm, stall_readers
from tests.chaos.faults.failovers import kill_master, migrate_slot, pause_master, switch_master
from tests.chaos.faults.replicas import kill_replica, pause_replica, restart_replica, skew_clock
from tests.chaos.faults.single_redis import (
    damage_table,
    delay_replies,
    drop_replies,
    fill_memory,
    flush_scripts,
    kill_redis,
)
from tests.support.topologies import Cluster, SentinelSet, Single

FSYNC_ALWAYS = partial(Single, options=["--appendfsync", "always"])


class Plan(NamedTuple):
    redis: Callable
    faults: dict[Callable, int]
    """How many times each."""
    commit_wait: str = "none"
    moves: int = 0
    """The least number that clients must have had acknowledged. It is spread over the faults."""
    tables: int = 60
    deals: int = 4
    storm: int = 5_000
    is_short: bool = False

    def some_time(self, least, most):
        return least if self.is_short else random.uniform(least, most)

    def schedule(self):
        faults = [fault for fault, times in self.faults.items() for _ in range(times)]
        return faults if self.is_short else random.sample(faults, len(faults))


_OF_ONE_REDIS = {
    flush_scripts: 6,
    delay_replies: 6,
    drop_replies: 8,
    fill_memory: 6,
    damage_table: 4,
    kill_redis: 8,
    cancel_calls: 6,
    stall_readers: 3,
    reconnect_storm: 2,
    pause_replica: 6,
    kill_replica: 9,
    restart_replica: 6,
    skew_clock: 2,
}
_OF_SENTINEL = {kill_master: 2, pause_master: 1, switch_master: 2, kill_replica: 1}
_OF_CLUSTER = {kill_master: 2, pause_master: 1, switch_master: 1, migrate_slot: 5, kill_replica: 1}

FULL = {
    "sentinel": Plan(SentinelSet, _OF_SENTINEL, moves=30_000),
    "sentinel-wait": Plan(SentinelSet, _OF_SENTINEL, "replica", moves=20_000),
    "cluster": Plan(Cluster, _OF_CLUSTER, moves=30_000),
    "cluster-wait": Plan(Cluster, _OF_CLUSTER, "replica", moves=20_000),
    "single": Plan(FSYNC_ALWAYS, _OF_ONE_REDIS, moves=100_000),
}

_short = partial(Plan, tables=12, deals=1, storm=200, is_short=True)
SHORT = {
    # A wrong clock comes with a restart.
    "single": _short(FSYNC_ALWAYS, {f: 1 for f in _OF_ONE_REDIS if f is not restart_replica}),
    "sentinel": _short(SentinelSet, {kill_master: 1}),
    "cluster-wait": _short(Cluster, {migrate_slot: 1, kill_master: 1}, "replica"),
}
