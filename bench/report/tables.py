"""The tables of docs/performance.md, in Markdown."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from bench.paths import COMPACT, DISTANT, RECOMMENDED
from bench.report.targets import TARGETS, targets

Figures: TypeAlias = dict[str, Any]

LABELS = {
    "colyseus": "Colyseus, storing nothing",
    "boardgame.io": "boardgame.io, storing nothing",
    "boardgame.io_postgresql": "boardgame.io with PostgreSQL",
    "websocket_haproxy": "Compact WebSocket, two replicas behind HAProxy",
    "websocket_compact": "Compact WebSocket",
    "websocket_routed": "Compact WebSocket, two replicas, routed",
    "websocket_distant_redis": "Compact WebSocket, Redis 1 ms away",
    "websocket": "WebSocket",
    "websocket_two_replicas": "WebSocket, two replicas, players spread",
    "websocket_sasakki": "WebSocket, Sasakki",
    "rest": "REST call and four SSE streams",
    "grpc_session": "gRPC session",
    "grpc_unary": "gRPC call and four streams",
}


def tables(figures: Figures) -> dict[str, str]:
    """By name. One that needs a figure that was not measured is left out."""
    made = {}
    for name, make in MAKERS.items():
        with contextlib.suppress(KeyError):
            made[name] = make(figures)
    return made


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def ranged(spread: dict[str, float] | None) -> str:
    if not spread:
        return ""
    median, least, most = (number(spread[name]) for name in ("median", "min", "max"))
    return median if least == most else f"{median} ({least}\N{EN DASH}{most})"


def median(spread: dict[str, float]) -> str:
    return number(spread["median"]) if spread["median"] else ""


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in (head, *rows)]
    return "\n".join([lines[0], "|---|" + "---:|" * (len(head) - 1), *lines[1:]])


def _machine(figures: Figures) -> str:
    return (
        "The machine has {cores} cores ({processor}), which the load shares.\n"
        "It runs Python {python}, Redis {redis} and Node {node}."
    ).format_map(figures["machine"])


def _headline(figures: Figures) -> str:
    paths = (RECOMMENDED, "boardgame.io_postgresql", "boardgame.io", "colyseus")
    return table(
        ("", "CPU µs, saturated", "CPU µs at 400 moves a second", "Bytes to a player"),
        (
            (
                "cardtable with Redis, behind HAProxy" if path == RECOMMENDED else LABELS[path],
                *(median(figures[pace][path]["cpu_us"]) for pace in ("saturated", "steady")),
                number(figures["bytes_per_move"][path]),
            )
            for path in paths
        ),
    )


def _targets(figures: Figures) -> str:
    rows = [
        (
            TARGETS[name].words,
            f"{'At least' if TARGETS[name].is_floor else 'At most'} {found['target']}",
            f"{found['measured']:.3g}",
            "Met" if found["met"] else "**Missed**",
        )
        for name, found in targets(figures).items()
    ]
    if not rows:
        raise KeyError("targets")
    return table(("With compact updates", "Target", "Measured", ""), rows)


def _moves(title: str, by_path: Figures, ratios: Figures) -> str:
    cpu = ("CPU µs", "In the store", "In HAProxy", "Times boardgame.io")
    return table(
        (title, *cpu, "Moves a second", "p50, p99 ms"),
        (
            (
                label,
                ranged(found["cpu_us"]),
                median(found["redis_us"]),
                median(found["balancer_us"]),
                ranged(ratios.get(path)),
                median(found["moves_a_second"]),
                f"{median(found['p50_ms'])}, {median(found['p99_ms'])}",
            )
            for path, label in LABELS.items()
            if (found := by_path.get(path))
        ),
    )


def _bytes(figures: Figures) -> str:
    counted = figures["bytes_per_move"]
    rows = ((label, number(counted[path])) for path, label in LABELS.items() if path in counted)
    return table(("Path", "Bytes"), rows)


def _distant_redis(figures: Figures) -> str:
    return table(
        ("Redis", "A `PING`, ms", "Saturated moves a second", "p50 at 400 moves a second, ms"),
        (
            (
                where,
                number(figures["redis_round_trip_ms"][path]),
                ranged(figures["saturated"][path]["moves_a_second"]),
                ranged(figures["steady"][path]["p50_ms"]),
            )
            for where, path in (("On loopback", COMPACT), ("Behind the relay", DISTANT))
        ),
    )


def _against(figures: Figures) -> str:
    return table(
        ("Path", "CPU µs", "Times the other release"),
        (
            (LABELS[path], ranged(found["cpu_us"]), ranged(found["times_the_other"]))
            for path, found in figures["against"].items()
        ),
    )


def _growth(figures: Figures) -> str:
    connected, stored = figures["connected_tables"], figures["stored_tables"]
    memory = {name: number(size) for name, size in connected["process_kb_per_table"].items()}
    late = figures["match_length"]["last_deal_to_first"]
    rows = {
        "Process memory for a table with four connections": f"{memory['websocket']} kB",
        "The same in boardgame.io and in Colyseus": (
            f"{memory['boardgame.io']} kB and {memory['colyseus']} kB"
        ),
        "A WebSocket move in the last deal of a King match, times one in the first": ranged(
            late["websocket"]
        ),
        "The same over REST": ranged(late["rest"]),
        "A move with 2,000 connected tables, times one with 200": ranged(
            connected["2000_tables_to_200"]
        ),
        "An idle replica, with 100,000 stored tables": (
            f"{stored['idle_percent_of_a_core']:.1f}% of a core"
        ),
        "CPU for a page of 50 from `ListTables`, with 100,000 tables": (
            f"{median(stored['list_page_cpu_ms'])} ms"
        ),
        "The same, times one with 1,000 tables": ranged(stored["list_page_100000_to_1000"]),
    }
    return table(("What", "Figure"), rows.items())


def _pages(figures: Figures) -> str:
    replicas = {"cached": "Has read them lately", "first_reading": "Reads them for the first time"}
    return table(
        ("The replica", "`ListTables` of 25, ms", "`GetTable` of one, ms", "Times"),
        (
            (
                replicas[name],
                median(found["page_ms"]),
                median(found["get_table_ms"]),
                ranged(found["page_to_get_table"]),
            )
            for name, found in figures["finished_pages"].items()
        ),
    )


def _bots(figures: Figures) -> str:
    strong, experts = figures["strong_bots"], figures["experts"]
    choices = experts["expert_choices"]
    searched = choices.get("searched", 0) / max(1, sum(choices.values()))
    rows = [
        (
            f"{found['bot_tables']} tables of {level}",
            median(found["bot_turns_a_second"]),
            *(ranged(found[name]) for name in ("p99_ms_alone", beside, "p99_ratio")),
        )
        for level, found, beside in (
            ("strong bots", strong, "p99_ms_beside"),
            ("experts", experts, "p99_ms_beside_experts"),
        )
    ]
    head = ("Beside", "Their turns a second", "p99 ms, alone", "p99 ms, beside them", "Times")
    return f"{table(head, rows)}\n\nOne search process made {searched:.0%} of the experts' choices."


def _match_sizes(figures: Figures) -> str:
    places = {
        "In Redis, as it was played": "redis_kb_per_match",
        "In Redis, [packed](history.md)": "redis_kb_per_packed_match",
        "In PostgreSQL, with its plain rows and all indexes": "database_kb_per_match",
    }
    rows = ((place, f"{number(figures['archiving'][name])} kB") for place, name in places.items())
    return table(("Where the match is", "Size, with its receipts and its entries in lists"), rows)


def _archiving(figures: Figures) -> str:
    names = {
        "CPU to pack and archive a match, ms": "packing_process_cpu_ms_per_match",
        "CPU for that in Redis and PostgreSQL, ms": "redis_and_database_cpu_ms_per_match",
        "Matches a second, beside the people": "matches_a_second_beside_people",
        "People's p99 alone, ms": "p99_ms_alone",
        "People's p99 beside the archiving, ms": "p99_ms_beside_archiving",
        "The same, times their usual": "p99_ratio",
    }
    rows = ((what, ranged(figures["archiving"][name])) for what, name in names.items())
    return table(("What", "Figure"), rows)


def _archive_reads(figures: Figures) -> str:
    found = figures["archive_reads"]
    calls = {
        "`GetTable`": "table",
        "100 events": "100_events",
        "A page of 25 of one player's matches": "page_of_25",
    }
    small, large = found["matches"]
    return table(
        ("Call", f"Delay with {large:,} matches, ms", f"Times that with {small:,}"),
        (
            (call, median(found[f"{name}_ms"]), ranged(found[f"{name}_large_to_small"]))
            for call, name in calls.items()
        ),
    )


def _sizing(figures: Figures) -> str:
    """For 100,000 players, and for ten times as many."""
    in_play, hour, day = 25_000, 3_600, 86_400
    moves = in_play / 3
    matches = moves / 1_000
    cores = {
        name: moves * figures["steady"][RECOMMENDED][name]["median"] / 1e6
        for name in ("cpu_us", "redis_us", "balancer_us")
    }
    live, packed, archived = (
        figures["archiving"][f"{name}_match"] / 1e6
        for name in ("redis_kb_per", "redis_kb_per_packed", "database_kb_per")
    )
    connected = figures["connected_tables"]["process_kb_per_table"]["websocket"] / 1e6
    rows = {
        "Tables": in_play,
        "Moves a second": moves,
        "Workers' cores, with no headroom": (
            cores["cpu_us"] - cores["redis_us"] - cores["balancer_us"]
        ),
        "HAProxy's cores": cores["balancer_us"],
        "Redis's cores": cores["redis_us"],
        "Workers' memory for tables, GB": in_play * connected,
        "Redis's memory for tables in play, which are half played on average, GB": (
            in_play * live / 2
        ),
        "Redis's memory for the ten minutes before tables are packed, GB": matches * 600 * live,
        "With an archive: the database's growth each day, GB": matches * day * archived,
        "With none: Redis's memory for each hour of retention, GB": matches * hour * packed,
        "With none: Redis's memory for the default 7 days, GB": matches * 7 * day * packed,
    }
    return table(
        ("Players", "100,000", "1,000,000"),
        ((what, number(amount), number(10 * amount)) for what, amount in rows.items()),
    )


MAKERS: dict[str, Callable[[Figures], str]] = {
    "headline": _headline,
    "machine": _machine,
    "targets": _targets,
    "saturated": lambda found: _moves("Saturated", found["saturated"], found["times_boardgame.io"]),
    "steady": lambda found: _moves(
        "At 400 moves a second", found["steady"], found["steady_times_boardgame.io"]
    ),
    "bytes": _bytes,
    "distant_redis": _distant_redis,
    "against": _against,
    "growth": _growth,
    "pages": _pages,
    "bots": _bots,
    "match_sizes": _match_sizes,
    "archiving": _archiving,
    "archive_reads": _archive_reads,
    "sizing": _sizing,
}
