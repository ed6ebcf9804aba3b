"""The suite and the soak at a small size. The short Sentinel run is in checks/test_checker.py."""

import pytest

from cardtable.store.keys import SHARDS
from tests.chaos.faults.replicas import faketime_library, pause_replica
from tests.chaos.network import hosts
from tests.chaos.plans import SHORT
from tests.chaos.running import run_plan
from tests.chaos.soak import SHORT_SOAK, run_soak
from tests.chaos.transports.kinds import TRANSPORTS
from tests.support.processes import Process, require_program


@pytest.mark.parametrize("name", ["single", "cluster-wait"])
def test_nothing_is_lost(servers, name):
    faketime_library()
    plan = SHORT[name]
    outcome = run_plan(servers, plan)
    assert outcome.findings == []
    assert len(outcome.stalls) == len(plan.faults)
    assert outcome.counts["undone moves"] == 0
    assert outcome.counts["directed events"] or not plan.share_directed
    assert outcome.counts["moderated players"] or not plan.share_directed
    assert outcome.counts["event webhooks"] or not plan.share_directed
    assert outcome.counts["tables with presence"] or not plan.share_directed
    assert outcome.counts["replays"] or not plan.share_directed
    assert outcome.counts["compact updates compared"]
    assert outcome.moves.keys() == {transport.name for transport in TRANSPORTS}


def test_nothing_is_lost_with_several_batches_in_flight_and_moves_in_waves(servers):
    require_program("haproxy")
    outcome = run_plan(servers, SHORT["distant"])
    assert outcome.findings == []
    assert outcome.counts["overlapping batches"]


def test_nothing_is_lost_on_the_way_to_the_archive(servers):
    require_program("haproxy")
    outcome = run_plan(servers, SHORT["archive"])
    assert outcome.findings == []
    assert len(outcome.stalls) == 2


def test_a_partition_that_leaves_two_masters_undoes_only_the_old_ones_moves(servers):
    require_program("haproxy")
    outcome = run_plan(servers, SHORT["cluster-network"])
    assert outcome.findings == []
    assert outcome.counts["resets"] > 0
    (failover,) = outcome.failovers
    assert 0 < len(failover.shards) < len(SHARDS)


def test_no_network_is_built_in_a_namespace_that_is_in_use(tmp_path, monkeypatch):
    changes = []
    monkeypatch.setattr(hosts, "_ip", lambda *words: changes.append(words))
    require_program("ip")
    with pytest.raises(RuntimeError, match="only in a new namespace"):
        hosts.Network(tmp_path)
    assert changes == []


def test_a_hostile_player_spoils_nothing(servers):
    outcome = run_plan(servers, SHORT["hostile"])
    assert outcome.findings == []
    assert len(outcome.stalls) == len(SHORT["hostile"].faults)


def test_a_fault_that_has_no_effect_fails_the_run(servers, monkeypatch):
    monkeypatch.setattr(Process, "pause", lambda _: None)
    outcome = run_plan(servers, SHORT["single"]._replace(faults={pause_replica: 1}))
    assert [finding.kind for finding in outcome.findings] == ["no effect"]
    assert not outcome.stalls


def test_tasks_streams_subscriptions_and_keys_are_let_go(servers):
    outcome = run_soak(servers, SHORT_SOAK)
    assert outcome.findings == []
    assert outcome.counts["tables"] == SHORT_SOAK.tables
    assert outcome.counts["streams cut"] > SHORT_SOAK.tables
