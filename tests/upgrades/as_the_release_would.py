"""Run by the released interpreter: lists all in a Redis that the release would not have written.

It is the judge of what a rollback keeps, so it uses none of this checkout's code.
"""

import json
import re
import sys

import redis

from cardtable.runtime import lists
from cardtable.store.index import ENTRY_SIZE
from cardtable.store.keys import SHARD_KEYS, table_keys
from cardtable.tables.schedule import next_due
from cardtable.wire import stored
from cardtable.wire.gen import event_pb2, stored_pb2

EMPTY_TRICK = b"\x12\x00"
KNOWN_KEY = re.compile(rb"cardtable:{\w+}:(timers|lists|claims|(table|log|outbox|webhook):\w+)")


def differences(client, table_id):
    keys = table_keys(table_id)
    fields = client.hgetall(keys.table)
    loaded = stored.load(fields[b"state"])
    if meaning(stored.dump(stored.prepare(loaded.table, loaded.mark))) != meaning(fields[b"state"]):
        yield "state"
    index = fields[b"index"]
    entries = {index[at : at + ENTRY_SIZE] for at in range(0, len(index), ENTRY_SIZE)}
    if entries != set(lists.entries(loaded.table)):
        yield "index"
    if client.zscore(SHARD_KEYS[keys.shard].timers, table_id) != next_due(loaded.table).time:
        yield "timer"
    if {name for name in fields if len(name) != 16} - {b"state", b"revision", b"index", b"claims"}:
        yield "hash"
    for entry in client.lrange(keys.log, 0, -1):
        event = event_pb2.TableEvent.FromString(entry[8:])
        event.DiscardUnknownFields()
        if event.ByteSize() != len(entry[8:]):
            yield "event"


def meaning(state):
    """The format and the fields. The release spells out an empty trick, which changes nothing."""
    table = stored_pb2.Table.FromString(state[stored.HEADER.size :])
    table.board = table.board.removesuffix(EMPTY_TRICK)
    return stored.HEADER.unpack_from(state)[0], table


def main():
    client = redis.Redis.from_url(sys.argv[1])
    keys = client.keys()
    ids = [key.decode().rpartition(":")[2] for key in keys if b":table:" in key]
    lasting = [key for key in keys if client.ttl(key) == -1]  # The rest expire by themselves.
    others = {key.decode().split(":")[2] for key in lasting if not KNOWN_KEY.fullmatch(key)}
    report = {
        "tables": len(ids),
        "differences": [[what, each] for each in ids for what in differences(client, each)],
        "other keys": sorted(others),
    }
    print(json.dumps(report))


main()
