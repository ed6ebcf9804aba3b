"""A table that this replica cannot read, and the recipe for erasing it."""

import os
import zlib

import pytest

from cardtable.store.keys import SHARD_KEYS, table_keys
from cardtable.wire.formats.schemas import NEWEST_FORMAT
from cardtable.wire.stored import HEADER
from tests.store.stores import contents
from tests.support.errors import refused
from tests.support.probes import log_lines
from tests.support.recipes import run_recipe
from tests.support.tables import KING, STEADY, Table, new_table
from tests.support.topologies import Single
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def redis(module_servers):
    return Single(module_servers)


@pytest.fixture(scope="module")
def replica(module_servers, redis):
    return module_servers.replica(redis)


@pytest.fixture
def client(redis):
    redis.master().client.flushall()
    return redis.master().client


def rewrite(client, table, change):
    """Store another state, as a replica would, and make the table's timer due."""
    keys = table_keys(table.id)
    state = change(client.hget(keys.table, "state"))
    client.hset(keys.table, mapping={"state": state, "revision": os.urandom(8)})
    client.zadd(SHARD_KEYS[keys.shard].timers, {table.id: 0})


def was_swept(client, table):
    return client.zscore(SHARD_KEYS[table_keys(table.id).shard].timers, table.id) > 0


def test_a_newer_format_is_refused_and_never_overwritten(replica, client, protocol):
    def newer(state):
        body = state[HEADER.size :] + b"\xf8\x07\x01"
        return HEADER.pack(NEWEST_FORMAT + 1, zlib.crc32(body)) + body

    table = new_table(replica.caller(protocol))
    rewrite(client, table, newer)
    stored = client.hgetall(table_keys(table.id).table)
    for rpc in ("Deal", "GetTable", "CloseTable", "DeleteTable", "ListEvents"):
        with refused("STORE_UNAVAILABLE") as caught:
            table.call(None, rpc)
        assert f"format {NEWEST_FORMAT + 1}" in caught.value.detail
    with refused("STORE_UNAVAILABLE"):
        table.watch()
    wait_until(lambda: was_swept(client, table))
    assert client.hgetall(table_keys(table.id).table) == stored


DAMAGE = {
    "a flipped bit": lambda state: state[:40] + bytes([state[40] ^ 1]) + state[41:],
    "cut short": lambda state: state[:3],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_table_harms_no_other_and_the_recipe_erases_it(
    replica, redis, client, damage, tmp_path
):
    portal = replica.caller()
    sound = new_table(portal, seats=[STEADY] * 4, dealCount=1)
    table = new_table(portal, requestId=damage)
    rewrite(client, table, DAMAGE[damage])
    for rpc in ("GetTable", "Deal"):
        with refused("INTERNAL") as caught:
            table.call(None, rpc)
    error_id = caught.value.metadata["errorId"]
    (line,) = [line for line in log_lines(replica) if line.get("errorId") == error_id]
    assert line["error"] == "DamagedTable"
    assert table.id in str(line)
    wait_until(lambda: was_swept(client, table))
    assert [listed["id"] for listed in portal.call("ListTables")["tables"]] == [sound.id]
    sound.deal()
    sound.wait_for(lambda view: "result" in view)

    run_recipe("A damaged table", tmp_path, REDIS=redis.url, TABLE=table.id)
    with refused("TABLE_NOT_FOUND"):
        table.view()
    wait_until(lambda: table.id not in str(contents(redis)))
    assert sound.view()


def test_a_damaged_waiting_table_does_not_block_its_pool(replica, client):
    def quick_join(player):
        return replica.caller().with_token(player).call("QuickJoin", game=KING)["table"]

    damaged = Table.of(replica.caller(), quick_join("ann"))
    rewrite(client, damaged, lambda state: state[:-1])

    other = quick_join("bob")
    assert other["id"] != damaged.id
    assert quick_join("ann")["id"] == other["id"]
