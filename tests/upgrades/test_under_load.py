"""The fault suite's upgrade, at a small size."""

from tests.chaos.faults.upgrade import NotMigrated, upgrade
from tests.chaos.plans import SHORT
from tests.chaos.running import run_plan


def test_a_rollback_an_upgrade_and_a_migration_lose_nothing(servers):
    # A director's calls would need the migration.
    plan = SHORT["single"]._replace(
        redis=NotMigrated, faults={upgrade: 1}, tables=6, share_directed=0
    )
    outcome = run_plan(servers, plan)
    assert outcome.findings == []
    assert len(outcome.stalls) == 1
    assert outcome.counts["undone moves"] == outcome.counts["resets"] == 0
