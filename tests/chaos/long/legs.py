"""The legs of the long run: each arrangement, with the balancer routing and not."""

from tests.chaos.faults.archive import restore_before_a_move
from tests.chaos.faults.replicas import kill_replica, pause_replica
from tests.chaos.plans import FULL

MOVES_A_FAULT = 1_800
"""At least. Playing the last tables to their end adds a few thousand to each leg."""
WAVE = 0.5
_CHEAPLY = {"tables": 60, "deals": 4, "storm": 1_000, "wave": WAVE, "websockets": 74}
_SHARE_DIRECTED = 0.05
"""Their webhook for each turn costs several moves' CPU."""


def _leg(arrangement, times, more=None, **changes):
    """The arrangement's faults so many times over, and `more` of some."""
    plan = FULL[arrangement]
    faults = {fault: count * times for fault, count in plan.faults.items()} | (more or {})
    faults = {fault: count for fault, count in faults.items() if count}
    cheaply = _CHEAPLY | {"share_directed": min(plan.share_directed, _SHARE_DIRECTED)}
    plan = plan._replace(faults=faults, moves=MOVES_A_FAULT * sum(faults.values()))
    return plan._replace(**cheaply | changes)


_OF_REPLICAS = {kill_replica: 2, pause_replica: 1}
_STRONG_AND_PACKING = {"STAND_IN_BOT": "strong", "ARCHIVE_AFTER": "2s"}
_EACH_WAY = {
    "single": _leg("single", 1),
    "single-packing": _leg("single", 1, settings=_STRONG_AND_PACKING),
    "distant": _leg("distant", 5),
    "cluster": _leg("cluster", 5),
    "cluster-wait": _leg("cluster-wait", 4),
    "sentinel": _leg("sentinel", 3, _OF_REPLICAS),
    "sentinel-wait": _leg("sentinel-wait", 2, _OF_REPLICAS),
    "archive": _leg("archive", 2),
    "archive-directed": _leg(
        "archive", 3, {restore_before_a_move: 0}, share_directed=_SHARE_DIRECTED
    ),
    "one-address": _leg("one-address", 5),
    "sentinel-network": _leg("sentinel-network", 4),
    "cluster-network": _leg("cluster-network", 4),
    "cluster-wait-network": _leg("cluster-wait-network", 4),
    "cluster-bare": _leg("cluster-bare", 3),
    "clock": _leg("clock", 2),
    "restore": _leg("restore", 2),
    "hostile": _leg("hostile", 1, tables=12),
    "upgrade": _leg("upgrade", 1),
}
LEGS = {
    f"{name}.{way}": plan._replace(routing=way == "routed")
    for way in ("routed", "spread")
    for name, plan in _EACH_WAY.items()
}
