"""Which faults are brought on in which arrangement."""

import random
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from tests.chaos.faults.archive import (
    WithArchive,
    hang_archive,
    kill_archive_in_a_move,
    kill_replica_after_a_move,
    kill_replica_in_a_move,
    restore_before_a_move,
)
from tests.chaos.faults.clients import cancel_calls, reconnect_storm, stall_readers
from tests.chaos.faults.failovers import kill_master, migrate_slot, pause_master, switch_master
from tests.chaos.faults.hostile_player import (
    ask_for_much,
    create_and_leave,
    double_tap,
    plant_bots,
    use_up_seat_changes,
)
from tests.chaos.faults.lobby import kill_under_the_lobby
from tests.chaos.faults.lost_master import BareCluster, lose_master
from tests.chaos.faults.one_address import OneAddress, demote_behind_address, kill_behind_address
from tests.chaos.faults.partitions import (
    cut_off_replica,
    cut_replica_from_redis,
    lose_packets,
    split_brain,
)
from tests.chaos.faults.redis_clock import WithOwnClock, jump_clock_ahead, step_clock_back
from tests.chaos.faults.replicas import kill_replica, pause_replica, restart_replica, skew_clock
from tests.chaos.faults.restore import restore_backup
from tests.chaos.faults.single_redis import (
    damage_table,
    delay_replies,
    drop_replies,
    fill_memory,
    flush_scripts,
    kill_redis,
)
from tests.chaos.faults.strangers import flood_grpc, flood_http
from tests.chaos.faults.upgrade import NotMigrated, upgrade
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
    has_network: bool = False
    """Whether each server is on a host of its own, in a network namespace."""
    has_limits: bool = False
    """Whether players have the limits that they have by default."""
    share_directed: float = 0.0
    """Of the tables. Where writes may be undone, a lost ResumeTable would leave one stuck."""
    routing: bool = True
    """Whether the balancer keeps each table on one replica."""
    is_distant: bool = False
    """Whether Redis's replies take a millisecond, so that several batches are in flight."""
    wave: float = 0.0
    """If not 0, players move together this often, except while a fault strikes."""
    websockets: int = 14
    """For each client on every other transport."""
    settings: Mapping = {}
    """More of the replicas'."""

    def some_time(self, least, most):
        return least if self.is_short else random.uniform(least, most)

    def schedule(self):
        faults = [fault for fault, times in self.faults.items() for _ in range(times)]
        return faults if self.is_short else random.sample(faults, len(faults))


OF_ONE_REDIS = {
    flush_scripts: 2,
    delay_replies: 2,
    drop_replies: 3,
    fill_memory: 2,
    damage_table: 2,
    kill_redis: 4,
    cancel_calls: 3,
    stall_readers: 1,
    reconnect_storm: 1,
    pause_replica: 3,
    kill_replica: 3,
    kill_under_the_lobby: 1,
    restart_replica: 3,
    skew_clock: 2,
}
OF_A_DISTANT_REDIS = dict.fromkeys(
    [
        flush_scripts,
        delay_replies,
        drop_replies,
        fill_memory,
        kill_redis,
        cancel_calls,
        kill_replica,
    ],
    1,
)
OF_SENTINEL = {kill_master: 1, pause_master: 1, switch_master: 1}
OF_CLUSTER = {kill_master: 1, pause_master: 1, switch_master: 1, migrate_slot: 2, kill_replica: 1}
OF_ONE_ADDRESS = {demote_behind_address: 2, kill_behind_address: 2}
OF_A_NETWORK = {cut_replica_from_redis: 1, cut_off_replica: 1, lose_packets: 1, split_brain: 1}
OF_CALLERS = dict.fromkeys(
    [ask_for_much, create_and_leave, use_up_seat_changes, double_tap, plant_bots], 1
) | {flood_http: 1, flood_grpc: 1}
OF_AN_ARCHIVE = dict.fromkeys(
    [
        hang_archive,
        kill_archive_in_a_move,
        kill_replica_in_a_move,
        kill_replica_after_a_move,
        restore_before_a_move,
    ],
    1,
)
_SOONER_MET = {"PLAYER_DAILY_TABLES": 100}

_smaller = partial(Plan, tables=30, deals=2)
_partitioned = partial(_smaller, has_network=True)
FULL = {
    "sentinel": Plan(SentinelSet, OF_SENTINEL, moves=10_000, routing=False),
    "sentinel-wait": _smaller(SentinelSet, OF_SENTINEL, "replica", share_directed=0.2),
    "cluster": Plan(Cluster, OF_CLUSTER, moves=10_000),
    "cluster-wait": _smaller(Cluster, OF_CLUSTER, "replica", share_directed=0.2, routing=False),
    "cluster-bare": _smaller(BareCluster, {lose_master: 2}),
    "one-address": _smaller(OneAddress, OF_ONE_ADDRESS, is_distant=True),
    "sentinel-network": _partitioned(SentinelSet, OF_A_NETWORK),
    "cluster-network": _partitioned(Cluster, {split_brain: 1}, routing=False),
    "cluster-wait-network": _partitioned(Cluster, {split_brain: 1}, "replica"),
    "clock": _smaller(WithOwnClock, {step_clock_back: 1, jump_clock_ahead: 1}),
    "restore": _smaller(Single, {restore_backup: 2}),
    "archive": _smaller(WithArchive, OF_AN_ARCHIVE),
    "upgrade": _smaller(NotMigrated, {upgrade: 1}),
    "hostile": _smaller(Single, OF_CALLERS, tables=12, has_limits=True, settings=_SOONER_MET),
    "single": Plan(FSYNC_ALWAYS, OF_ONE_REDIS, moves=40_000, share_directed=0.2, routing=False),
    "distant": _smaller(FSYNC_ALWAYS, OF_A_DISTANT_REDIS, share_directed=0.2, is_distant=True),
}

_short = partial(Plan, tables=12, deals=1, storm=200, is_short=True, routing=False)
SHORT = {
    # A wrong clock comes with a restart.
    "single": _short(
        FSYNC_ALWAYS, {f: 1 for f in OF_ONE_REDIS if f is not restart_replica}, share_directed=0.2
    ),
    "distant": _short(Single, {drop_replies: 1}, tables=6, is_distant=True, wave=0.1),
    "sentinel": _short(SentinelSet, {kill_master: 1}),
    "cluster-wait": _short(Cluster, {migrate_slot: 1, kill_master: 1}, "replica", routing=True),
    "cluster-network": _short(Cluster, {split_brain: 1}, tables=6, has_network=True),
    "archive": _short(
        WithArchive, {kill_archive_in_a_move: 1, kill_replica_after_a_move: 1}, tables=3
    ),
    "hostile": _short(Single, {double_tap: 1, plant_bots: 1}, tables=2, has_limits=True),
}
