"""Whether a Redis is fit to keep tables."""

from typing import NamedTuple

from redis.exceptions import NoPermissionError, ResponseError

from cardtable.store.connection.pipeline import Pipeline
from cardtable.store.connection.urls import Address, RedisUrl
from cardtable.store.keys import TABLE_ID_SIZE, table_keys

# Sharded pub/sub and script flags came with Redis 7.
OLDEST_VERSION = 7
WAITAOF_VERSION = (7, 2)


class Verdict(NamedTuple):
    errors: list[str]
    warnings: list[str]


def judge(node: str, report: bytes, *, waits_for_aof: bool, cluster: bool) -> Verdict:
    """Read one node's reply to INFO."""
    lines = report.decode(errors="replace").splitlines()
    info = dict(line.split(":", 1) for line in lines if ":" in line)
    found = info.get("redis_version", "0.0")
    version = tuple(int(part) for part in found.split(".")[:2])
    has_aof = info.get("aof_enabled") == "1"
    policy = info.get("maxmemory_policy", "noeviction")

    verdict = Verdict([], [])
    if "sentinel" in (info.get("redis_mode"), info.get("server_mode")):
        return Verdict([f"Redis at {node} is a sentinel: use a redis+sentinel:// URL"], [])
    if version[0] < OLDEST_VERSION:
        verdict.errors.append(
            f"Redis at {node} is version {found}, and cardtable needs {OLDEST_VERSION} or later"
        )
    elif waits_for_aof and (version < WAITAOF_VERSION or not has_aof):
        verdict.errors.append(
            f"--commit-wait aof needs Redis 7.2 or later with appendonly on, and {node} is "
            f"version {found} with appendonly {'on' if has_aof else 'off'}"
        )
    if info.get("cluster_enabled") == "1" and not cluster:
        verdict.errors.append(f"Redis at {node} is part of a cluster: use a redis+cluster:// URL")
    if policy != "noeviction":
        verdict.warnings.append(
            f"Redis at {node} has the eviction policy {policy}, which can drop part of a live "
            "table: set maxmemory-policy to noeviction"
        )
    if not has_aof:
        verdict.warnings.append(
            f"Redis at {node} has no persistence by append-only file, so a restart loses moves: "
            "set appendonly to yes"
        )
    return verdict


async def try_channels(url: RedisUrl, node: Address, shard: int) -> list[str]:
    """A warning if the user may not publish or subscribe, which would otherwise fail unseen."""
    channel = table_keys(f"{shard:02x}".ljust(TABLE_ID_SIZE, "0")).channel
    pipeline = Pipeline(url.connection(node))
    try:
        for command in (("SPUBLISH", channel, ""), ("SSUBSCRIBE", channel)):
            await pipeline.call(command)
    except NoPermissionError:
        return [
            f"Redis at {node} does not let this user publish and subscribe, so watchers get "
            "updates several seconds late: add &cardtable:* +spublish +ssubscribe +sunsubscribe "
            "to the user's ACL"
        ]
    except ResponseError:
        pass  # The shard is moving, say, which tells nothing about the user.
    finally:
        await pipeline.close()
    return []
