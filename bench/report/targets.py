"""What the figures should be."""

from typing import Any, NamedTuple

from bench.paths import COMPACT


class Target(NamedTuple):
    words: str
    keys: tuple[str, ...]
    """Where its figure is in bench.json."""
    limit: float
    is_floor: bool = False


TARGETS = {
    "cpu_us_per_move.websocket_compact": Target(
        "CPU for a saturated move, times boardgame.io's",
        ("times_boardgame.io", COMPACT, "median"),
        0.75,
    ),
    "steady.websocket_compact": Target(
        "The same at 400 moves a second", ("steady_times_boardgame.io", COMPACT, "median"), 1.1
    ),
    "steady.websocket_routed": Target(
        "CPU for a move on two routed replicas at 400 a second, times one replica's",
        ("steady_routed_to_compact", "median"),
        1.15,
    ),
    "bytes_per_move.websocket_compact": Target(
        "Bytes to one player for one move", ("bytes_per_move", COMPACT), 160
    ),
    "distant_redis": Target(
        "Saturated moves a second with Redis 1 ms away, times those on loopback",
        ("distant_redis_moves_a_second_to_loopback", "median"),
        0.8,
        is_floor=True,
    ),
    "strong_bots": Target(
        "People's p99 beside 200 tables of strong bots, times their usual",
        ("strong_bots", "p99_ratio", "median"),
        1.5,
    ),
}


def targets(figures: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Those whose figure was measured."""
    judged = {}
    for name, target in TARGETS.items():
        found: Any = figures
        for key in target.keys:
            found = (found or {}).get(key)
        if found is not None:
            met = found >= target.limit if target.is_floor else found <= target.limit
            judged[name] = {"measured": found, "target": target.limit, "met": met}
    return judged
