"""The stored format, as a client of one Redis sees it."""

from cardtable.store.keys import FORMAT_KEYS, SHARD_KEYS, new_table_id, table_keys
from cardtable.wire.stored import HEADER


def hold_at_format_1(client, shard=5):
    """Before the first commit, plant all that a replica sees of a table that the release stored."""
    client.zadd(SHARD_KEYS[shard].timers, {new_table_id(shard): 2**50})


def format_of(client, table_id):
    return HEADER.unpack_from(client.hget(table_keys(table_id).table, "state"))[0]


def recorded(client, field):
    """Each shard's `writable` or `migrated` format."""
    return [int(client.hget(key, field) or 0) for key in FORMAT_KEYS]
