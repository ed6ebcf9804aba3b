"""The limits on a player with a token, at their defaults."""

import time
from contextlib import ExitStack
from uuid import uuid4

import pytest

from tests.support.errors import Refused, refused
from tests.support.tables import KING, new_table
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def replicas(module_servers):
    defaults = dict.fromkeys(["PLAYER_RATE", "PLAYER_STREAMS", "PLAYER_TABLES"])
    return [module_servers.replica(module_servers.redis(), **defaults)]


@pytest.fixture
def player():
    return str(uuid4())


def test_calls_are_limited_to_20_a_second_in_bursts_of_60(portal, player):
    table = new_table(portal, seats=[player, "bob"])
    # The allowance is the player's, whichever token or protocol they use.
    callers = [
        portal.with_token(player, ttl=f"{n}00s").over(way) for n, way in [(1, "rest"), (2, "grpc")]
    ]
    start, allowed = time.monotonic(), 0
    while callers[allowed % 2].attempt("GetTable", tableId=table.id) != "RATE_LIMITED":
        allowed += 1
        assert allowed <= 61 + 20 * (time.monotonic() - start)
    assert allowed >= 60

    def flood():
        for _ in range(1000):
            callers[0].over(portal.protocol).call("GetTable", tableId=table.id)

    with refused("RATE_LIMITED") as caught:
        flood()
    assert caught.value.metadata["limit"]
    assert portal.with_token("bob").call("GetTable", tableId=table.id)
    for _ in range(100):
        table.view(0)
    wait_until(lambda: callers[0].attempt("GetTable", tableId=table.id) != "RATE_LIMITED")


def test_a_player_has_16_streams_and_gets_them_back(portal, player):
    table = new_table(portal, seats=[player])
    caller = portal.with_token(player)

    def can_watch():
        try:
            caller.watch(table.id).close()
        except Refused:
            return False
        return True

    for _ in range(17):
        with refused("TABLE_NOT_FOUND"):
            caller.watch("missing")
    with ExitStack() as stack:
        watches = [stack.enter_context(caller.watch(table.id)) for _ in range(16)]
        with refused("RATE_LIMITED") as caught:
            caller.watch(table.id)
        assert caught.value.metadata["limit"]
        stack.enter_context(table.watch(0))
        watches[0].close()
        wait_until(can_watch, interval=0.1)


def test_a_player_has_20_unfinished_tables(portal, player):
    caller = portal.with_token(player)
    created = [caller.call("CreateTable", game=KING, requestId=f"r{n}") for n in range(20)]
    public = new_table(portal, seats=[], visibility="VISIBILITY_PUBLIC")
    for rpc, fields in [
        ("CreateTable", {"game": KING}),
        ("QuickJoin", {"game": KING}),
        ("JoinTable", {"tableId": public.id}),
    ]:
        with refused("TOO_MANY_TABLES"):
            caller.call(rpc, **fields)
    assert caller.call("CreateTable", game=KING, requestId="r19")["events"] == created[19]["events"]

    portal.call("CloseTable", tableId=created[0]["table"]["id"])
    caller.call("JoinTable", tableId=public.id)
    assert new_table(portal, seats=[player]).view(0)["you"], "the portal has no limit"


def test_a_table_that_was_left_no_longer_counts(portal, player):
    caller = portal.with_token(player)
    tables = [new_table(portal, seats=[player, "bob", "cem", "dua"]) for _ in range(20)]
    with refused("TOO_MANY_TABLES"):
        caller.call("CreateTable", game=KING)
    tables[0].deal(firstSeat=1)
    caller.call("LeaveTable", tableId=tables[0].id)
    assert caller.call("CreateTable", game=KING)["table"]["you"]
