"""QuickJoin."""

from collections import Counter
from functools import partial
from uuid import uuid4

import pytest

from tests.support.caller import PROTOCOLS
from tests.support.errors import invalid
from tests.support.replica import OTHER_TENANT, api_key
from tests.support.tables import KING, PLAYERS, SASAKKI, kinds
from tests.support.waiting import at_once


@pytest.fixture
def join(portal):
    """Quick-joins a pool that no other test uses. Its tables are closed before they can start."""
    pool, opened = str(uuid4()), {}

    def join(player, portal=portal, **fields):
        reply = portal.with_token(player).call("QuickJoin", **{"game": KING, "pool": pool} | fields)
        opened[reply["table"]["id"]] = portal
        return reply

    yield join
    for table_id, owner in opened.items():
        owner.call("CloseTable", tableId=table_id)


def test_the_first_player_opens_a_public_table_that_runs_itself(join):
    reply = join("ann", displayName="Ann", kingRules={"mustRaiseTrump": True})
    table = reply["table"]
    assert kinds(reply["events"]) == ["tableCreated", "playerJoined"]
    assert (table["visibility"], table["status"]) == ("VISIBILITY_PUBLIC", "TABLE_STATUS_WAITING")
    assert (table["timing"]["autoDeal"], table["timing"]["botFill"]) == ("5s", "20s")
    assert (table["you"]["seat"], table["seats"][0]["displayName"]) == (0, "Ann")
    assert table["kingRules"]["mustRaiseTrump"]


def test_four_share_a_table_and_the_fifth_opens_another(join):
    tables = [join(player)["table"] for player in [*PLAYERS, "eve"]]
    assert [table["id"] == tables[0]["id"] for table in tables] == [True] * 4 + [False]
    assert [table["you"]["seat"] for table in tables] == [0, 1, 2, 3, 0]
    assert "nextDealTime" in tables[3]


def test_one_who_is_already_waiting_gets_the_same_table(join):
    first, again = join("ann"), join("ann")
    assert (again["table"]["cursor"], again["events"]) == (first["table"]["cursor"], [])
    assert again["table"]["id"] == first["table"]["id"]


def test_only_those_who_asked_for_the_same_are_seated_together(join, portal):
    tables = [
        join("ann"),
        join("bob", game=SASAKKI),
        join("cem", kingRules={"noEarlyTrumps": True}),
        join("dua", pool=str(uuid4())),
        join("eve", portal.using(api_key(OTHER_TENANT))),
    ]
    assert len({reply["table"]["id"] for reply in tables}) == 5
    assert (
        join("fay", kingRules={"noEarlyTrumps": False})["table"]["id"] == tables[0]["table"]["id"]
    )


def test_a_repeat_gets_its_own_table_after_that_has_filled(join):
    first = join("ann", requestId=(request_id := str(uuid4())))
    for player in [*PLAYERS[1:], "eve"]:
        join(player)
    again = join("ann", requestId=request_id)
    assert (again["table"]["id"], again["events"]) == (first["table"]["id"], first["events"])


def test_a_seat_that_was_freed_is_offered_again(join, portal):
    (table_id,) = {join(player)["table"]["id"] for player in PLAYERS}
    portal.acting_as("bob").call("LeaveTable", tableId=table_id)
    table = join("eve")["table"]
    assert (table["id"], table["you"]["seat"]) == (table_id, 1)


@pytest.mark.parametrize("change", ["closed", "left", "filled"])
def test_a_table_that_no_longer_waits_is_not_offered(join, portal, change):
    table_id = join("ann")["table"]["id"]
    calls = {
        "closed": [("CloseTable", {})],
        "left": [("LeaveTable", {})],
        "filled": [("JoinTable", {"bot": "BOT_STEADY"})] * 3,
    }
    for rpc, fields in calls[change]:
        portal.acting_as("ann").call(rpc, tableId=table_id, **fields)
    table = join("bob")["table"]
    assert (table["id"] != table_id, table["status"]) == (True, "TABLE_STATUS_WAITING")


@pytest.mark.parametrize("protocol", ["grpc"])
def test_a_table_at_its_limit_of_seat_changes_does_not_block_its_pool(join, portal):
    ann, table_id = portal.acting_as("ann"), join("ann")["table"]["id"]
    for number in range(1000):
        ann.attempt("SetAutopilot", tableId=table_id, enabled=number % 2 == 0)
    assert join("bob")["table"]["you"]


def test_the_game_and_its_rules_are_checked(join):
    with invalid("game"):
        join("ann", game="GAME_UNSPECIFIED")
    with invalid("sasakkiRules"):
        join("ann", sasakkiRules={"forbidOwnInterrupt": True})


def test_two_players_who_find_a_pool_empty_at_once_share_one_table(replicas, new_tenant):
    tenant = new_tenant()
    players = [
        replica.caller("grpc", tenant).acting_as(name)
        for replica, name in zip(replicas, PLAYERS, strict=False)
    ]
    for pool in map(str, range(30)):
        one, other = at_once(
            partial(player.call, "QuickJoin", game=KING, pool=pool) for player in players
        )
        assert one["table"]["id"] == other["table"]["id"]
        players[0].call("CloseTable", tableId=one["table"]["id"])


def test_200_players_each_asking_twice_at_once_fill_exactly_50_tables(replicas, new_tenant):
    portal = replicas[0].caller("grpc", new_tenant())
    players = [portal.with_token(f"p{number}") for number in range(200)]
    replies = at_once(
        partial(player.at(replica).over(protocol).call, "QuickJoin", game=KING, requestId="r")
        for player in players
        for replica, protocol in zip(replicas, PROTOCOLS, strict=True)
    )
    places = [(reply["table"]["id"], reply["table"]["you"]["seat"]) for reply in replies]
    assert places[::2] == places[1::2]
    assert len(set(places)) == 200
    tables = portal.call("ListTables", pageSize=200)["tables"]
    assert len(tables) == 50
    seated = Counter(seat["playerId"] for table in tables for seat in table["seats"])
    assert seated == {f"p{number}": 1 for number in range(200)}
    for table in tables:
        portal.call("CloseTable", tableId=table["id"])
