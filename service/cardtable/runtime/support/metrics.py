"""Prometheus metrics. No label comes from a caller, so none can leak or grow without bound."""

from functools import cache

from prometheus_client import Counter, Gauge, Histogram

from cardtable.errors import Refusal

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)

_CALLS = Counter("cardtable_calls", "Calls answered, by RPC and OK or reason", ["rpc", "result"])
_CALL_SECONDS = Histogram(
    "cardtable_call_seconds", "Time to answer a call, holds included", ["rpc"], buckets=SECONDS
)
CONFLICTS = Counter("cardtable_commit_conflicts", "Commits that were tried on an outdated table")
FAULTS = Counter("cardtable_internal_errors", "Faults of the service, each logged under an id")
STRANGERS_TURNED_AWAY = Counter(
    "cardtable_strangers_turned_away", "Connections and calls with no credential, dropped for room"
)
RESETS = Counter("cardtable_watch_resets", "Watchers that were sent a reset")
STREAMS = Gauge("cardtable_streams", "Open watches and sessions", multiprocess_mode="livesum")
WATCHED_TABLES = Gauge(
    "cardtable_watched_tables", "Tables with a subscription", multiprocess_mode="livesum"
)
TASKS = Gauge("cardtable_tasks", "Tasks on the event loop", multiprocess_mode="livesum")
STORE_UP = Gauge("cardtable_store_up", "1 while Redis answers", multiprocess_mode="livemin")
MIGRATION_NEEDED = Gauge(
    "cardtable_migration_needed", "1 until an upgrade is finished", multiprocess_mode="livemax"
)
SHARDS_UP = Gauge("cardtable_shards_up", "Shards whose node answers", multiprocess_mode="livemin")
CLOCK_JUMP = Gauge(
    "cardtable_clock_jump_seconds",
    "The size of a jump of Redis's clock that is being ignored",
    multiprocess_mode="livemax",
)
LOOP_LAG = Histogram(
    "cardtable_loop_lag_seconds", "How long work waits for the event loop", buckets=SECONDS
)
DUE_ACTIONS = Counter("cardtable_timers_fired", "Things that tables did by themselves", ["kind"])
TIMER_LAG = Histogram(
    "cardtable_timer_lag_seconds", "How long after its time a timer fired", buckets=SECONDS
)
SEARCHES = Counter(
    "cardtable_expert_moves",
    "Choices of expert bots: searched, or left to strong as pool_full, worker_died or late",
    ["result"],
)
WEBHOOKS = Counter(
    "cardtable_webhook_attempts",
    "Webhooks: delivered, failed, gone, expired or dropped",
    ["result"],
)
HISTORY_TABLES = Counter(
    "cardtable_history_tables", "Ended tables: packed, archived, expired or ended_twice", ["result"]
)
HISTORY_BACKLOG = Gauge(
    "cardtable_history_backlog_seconds",
    "How long a table has been due to be packed, or to be archived",
    ["queue"],
    multiprocess_mode="livemax",
)
ARCHIVE_UP = Gauge(
    "cardtable_archive_up",
    "1 while the archive answers",
    ["database"],
    multiprocess_mode="livemin",
)
ARCHIVE_FAILURES = Counter("cardtable_archive_failures", "Queries that failed or took too long")
UNCHECKED_REQUESTS = Counter(
    "cardtable_archive_unchecked_requests",
    "Calls to create or join a table that went on without asking the archive about a requestId",
)


def count_call(rpc: str, refusal: Refusal | None) -> None:
    _calls(rpc, refusal.reason.name if refusal else "OK").inc()


@cache
def _calls(rpc: str, result: str) -> Counter:
    return _CALLS.labels(rpc, result)


@cache
def call_seconds(rpc: str) -> Histogram:
    return _CALL_SECONDS.labels(rpc)
