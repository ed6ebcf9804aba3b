"""Where things are kept. All the keys of a shard share a hash tag, so one script can use them."""

import hashlib
import re
import secrets
from functools import lru_cache
from typing import NamedTuple

from redis.crc import key_slot

# Chosen so that their Cluster slots are evenly spaced. Stored tables depend on them.
TAGS = "0ae 1ab 2bb 3be 4db 5de 6fb 7fe 8fd 9fc aai bdc cbo dbc edn fad".split()  # noqa: SIM905
SHARDS = range(len(TAGS))
SLOTS = [key_slot(tag.encode()) for tag in TAGS]

TABLE_ID = re.compile("0[0-9a-f]{33}")
TABLE_ID_SIZE = 34
FENCE_SECONDS = 10
MARK_SIZE = 8
"""The size of a revision, which is called a mark where it heads an entry of the log."""


def digest(*parts: str | bytes, size: int = 16) -> bytes:
    """A name of fixed size for callers' text, which is never put in a key as it is."""
    hashed = hashlib.blake2b(digest_size=size)
    for part in parts:
        data = part.encode() if isinstance(part, str) else part
        hashed.update(b"%d:%b" % (len(data), data))
    return hashed.digest()


def new_table_id(shard: int) -> str:
    return f"{shard:02x}{secrets.token_hex(16)}"


def next_table_id(table_id: str) -> str:
    """The id of this table's rematch, in the same shard. Stored tables depend on it."""
    return table_id[:2] + digest("rematch", table_id).hex()


def shard_for(name: bytes) -> int:
    """The shard that a digest belongs to."""
    return name[0] % len(SHARDS)


def shard_of(table_id: str) -> int:
    return int(table_id[:2], 16)


def key(shard: int, name: str) -> bytes:
    return f"cardtable:{{{TAGS[shard]}}}:{name}".encode()


class ShardKeys(NamedTuple):
    timers: bytes
    lists: bytes
    claims: bytes
    unpacked: bytes
    """Ended tables that are still to be packed, by their end."""
    packed: bytes
    """Packed tables, by when they were packed."""


SHARD_KEYS = [ShardKeys(*(key(shard, name) for name in ShardKeys._fields)) for shard in SHARDS]
ARCHIVED_KEYS = [key(shard, "archived") for shard in SHARDS]
FORMAT_KEYS = [key(shard, "format") for shard in SHARDS]


class TableKeys(NamedTuple):
    shard: int
    table: bytes
    log: bytes
    channel: bytes


@lru_cache(maxsize=2048)
def table_keys(table_id: str) -> TableKeys:
    shard = shard_of(table_id)
    return TableKeys(shard, *(key(shard, f"{name}:{table_id}") for name in TableKeys._fields[1:]))


def fence_key(shard: int, name: bytes) -> bytes:
    return key(shard, f"fence:{name.hex()}")


def outbox_key(shard: int, tenant: str) -> bytes:
    return key(shard, f"outbox:{digest(tenant, size=8).hex()}")


def webhook_key(table_id: str) -> bytes:
    return key(shard_of(table_id), f"webhook:{table_id}")
