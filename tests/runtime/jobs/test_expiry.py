"""The idle limit and retention."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cardtable.store.clock import CLOCK_KEYS
from cardtable.store.keys import FORMAT_KEYS
from tests.support.errors import refused
from tests.support.positions import king_lead
from tests.support.tables import GAMES, STEADY, kinds, new_table, seconds
from tests.support.waiting import wait_until

IDLE_LIMIT = 2
RETENTION = 1
STEPS = {
    "is played to its end": [("SetAutopilot", {"enabled": True})],
    "waits in a pool": [],
    "goes idle": [],
    "is left before a deal": [("LeaveTable", {})],
    "is left": [("LeaveTable", {})],
    "is closed": [("CloseTable", {})],
    "is deleted": [("CloseTable", {}), ("DeleteTable", {})],
}
LIVES = list(STEPS)


@pytest.fixture(scope="module")
def redis(module_servers):
    return module_servers.redis()


@pytest.fixture(scope="module")
def replicas(module_servers, redis):
    return module_servers.replicas(redis, IDLE_LIMIT=f"{IDLE_LIMIT}s", RETENTION=f"{RETENTION}s")


def test_an_idle_table_is_abandoned_and_later_erased(replicas):
    table = king_lead(replicas[0].caller())
    with table.at(replicas[1]).watch() as watch:
        time.sleep(0.3)  # The limit counts from the last thing that happened.
        table.play(0, "2C")
        result = watch.until_end()["result"]
    assert kinds(watch.events) == ["moved", "tableEnded"]
    assert (result["endReason"], result["winners"]) == ("END_REASON_IDLE", [])
    assert "proof" in watch.events[1]["tableEnded"]
    assert seconds(result["endTime"]) - seconds(watch.events[0]["time"]) > IDLE_LIMIT - 0.002

    wait_until(lambda: table.attempt(None, "GetTable") == "TABLE_NOT_FOUND")
    assert time.time() > seconds(result["endTime"]) + RETENTION - 0.05
    with refused("TABLE_NOT_FOUND"):
        table.at(replicas[1]).events()


def live(portal, number):
    """Take a table through one of the lives that a table can have, and return its id."""
    game, own = GAMES[number % 2], portal.acting_as(f"p{number}")
    life = LIVES[number // 2 % len(LIVES)]
    if life == "waits in a pool":
        return own.call("QuickJoin", game=game, pool=str(number), requestId="r")["table"]["id"]
    settings = {"dealCount": 1, "requestId": f"r{number}", "visibility": 1 + number % 3}
    table = new_table(portal, game, [own.player, *[STEADY] * 3], **settings)
    if life != "is left before a deal":
        # The bots play until it is the person's turn.
        table.attempt(None, "Deal", firstSeat=1, requestId="r")
    for rpc, fields in STEPS[life]:
        # On a busy machine the idle limit may come first, which is just another ending.
        outcome = table.attempt(0, rpc, **fields)
        assert isinstance(outcome, dict) or outcome in {"TABLE_ENDED", "TABLE_NOT_FOUND"}
    return table.id


def test_nothing_is_left_of_1000_tables(replicas, redis):
    portals = [replica.caller("grpc") for replica in replicas]
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda number: live(portals[number // 7 % 2], number), range(1000)))
    assert len(ids) == 1000
    keys = redis.client.keys()
    assert keys
    assert all(key.startswith(b"cardtable:") for key in keys)
    lasting = {*FORMAT_KEYS, CLOCK_KEYS[0]}
    wait_until(
        lambda: set(redis.client.keys()) == lasting, "the keys to go", timeout=60, interval=0.1
    )
