"""LeaveTable, CloseTable and DeleteTable."""

import pytest

from tests.support.errors import refused
from tests.support.positions import king_lead, without
from tests.support.tables import SASAKKI, STEADY, kinds, new_table, of_kind


def test_leaving_before_the_first_deal_frees_the_seat(portal):
    table = new_table(
        portal, seats=["ann", {"playerId": "bob", "displayName": "Bob"}, "cem", "dua"]
    )
    table.call(1, "SetAutopilot", enabled=True)
    reply = table.call(1, "LeaveTable")
    assert of_kind("playerLeft", reply["events"]) == [{"seat": 1}]
    assert reply["table"]["status"] == "TABLE_STATUS_WAITING"
    assert not any(reply["table"]["seats"][1].values())
    assert "you" not in reply["table"]
    with refused("NOT_SEATED"):
        table.call(1, "LeaveTable")
    assert portal.acting_as("eve").call("JoinTable", tableId=table.id)["table"]["you"]["seat"] == 1


def test_a_repeat_of_leaving_a_private_table_shows_nothing_new(portal):
    table = new_table(portal)
    bob = portal.with_token("bob")
    first = bob.call("LeaveTable", tableId=table.id, requestId="r")
    portal.acting_as("eve").call("JoinTable", tableId=table.id)
    again = bob.call("LeaveTable", tableId=table.id, requestId="r")
    assert again["events"] == first["events"]
    shown = again["table"]
    assert (shown["id"], shown["status"], shown["version"]) == (table.id, "TABLE_STATUS_WAITING", 0)
    assert [seat["playerId"] for seat in shown["seats"]] == [""] * 4
    assert shown["nextCommitment"] == ""
    with refused("TABLE_NOT_FOUND"):
        bob.call("GetTable", tableId=table.id)


def test_after_the_first_deal_a_bot_plays_the_seat_for_good(portal):
    table = king_lead(portal)
    ann = portal.with_token("ann")
    with ann.watch(table.id) as watch:
        view = ann.call("LeaveTable", tableId=table.id)["table"]
        assert "you" not in view
        assert "you" not in watch.until(lambda view: view["toAct"] == 1)
    seat = watch.table["seats"][0]
    assert (seat["playerId"], seat["left"], seat["botMoveCount"]) == ("ann", True, 1)
    assert "bot" not in seat
    assert of_kind("moved", watch.events)[0]["actor"] == "ACTOR_BOT"
    assert "you" not in table.view(0)
    for rpc, fields in [("SetAutopilot", {"enabled": False}), ("SuggestMove", {}), ("Deal", {})]:
        with refused("NOT_SEATED"):
            ann.call(rpc, tableId=table.id, **fields)
    assert ann.attempt("JoinTable", tableId=table.id) in {"ALREADY_SEATED", "TABLE_FULL"}


@pytest.mark.parametrize("dealt", [False, True])
def test_a_table_that_every_person_has_left_is_abandoned(portal, dealt):
    table = new_table(portal, seats=["ann", "bob", STEADY, STEADY], timing={"botDelay": "3600s"})
    if dealt:
        table.deal()
    assert "result" not in table.call(0, "LeaveTable")["table"]
    reply = table.call(1, "LeaveTable")
    assert kinds(reply["events"]) == ["playerLeft", "tableEnded"]
    assert ("proof" in reply["events"][1]["tableEnded"]) == dealt
    result = reply["table"]["result"]
    assert (result["endReason"], result["winners"]) == ("END_REASON_ALL_LEFT", [])
    assert reply["table"]["status"] == "TABLE_STATUS_ABANDONED"


def test_closing_keeps_the_finished_deals_scores_and_names_no_winner(portal):
    table = new_table(portal, timing={"turnTimeout": "600s"})
    scores = table.play_deal()["dealResults"][0]["scores"]
    commitment = table.play_until(
        lambda view: view["dealNumber"] == 2 and "lastTrick" in view["king"]
    )["commitment"]
    reply = table.call(None, "CloseTable")
    view = reply["table"]
    assert without(view["result"], "endTime") == {
        "endReason": "END_REASON_CLOSED",
        "scores": scores,
        "winners": [],
    }
    assert reply["events"][0]["tableEnded"]["proof"]["commitment"] == commitment
    assert view.keys().isdisjoint({"toAct", "deadline", "nextDealTime"})
    assert (view["status"], view["nextCommitment"]) == ("TABLE_STATUS_ABANDONED", "")
    assert [table.view(seat)["you"]["legalMoves"] for seat in range(4)] == [[]] * 4


def test_an_ended_table_never_changes(portal):
    table = new_table(portal, SASAKKI, dealCount=1)
    finished = without(table.play_out(), "you")
    reply = table.call(None, "CloseTable")
    assert (without(reply["table"]), reply["events"]) == (finished, [])
    for rpc, fields in [
        ("Pass", {}),
        ("Reveal", {}),
        ("LeaveTable", {}),
        ("SetAutopilot", {"enabled": True}),
        ("SuggestMove", {}),
        ("JoinTable", STEADY),
    ]:
        with refused("TABLE_ENDED"):
            table.call(0, rpc, **fields)
    assert without(table.view()) == finished


def test_only_an_ended_table_can_be_deleted_and_then_it_is_gone(replicas, protocol, new_tenant):
    portal = replicas[0].caller(protocol, new_tenant())
    table = king_lead(portal, requestId="r")
    with refused("WRONG_PHASE"):
        table.call(None, "DeleteTable")
    table.call(None, "CloseTable")
    assert table.at(replicas[1]).call(None, "DeleteTable", requestId="d") == {}
    for rpc, fields in [("GetTable", {}), ("ListEvents", {}), ("DeleteTable", {"requestId": "d"})]:
        with refused("TABLE_NOT_FOUND"):
            table.call(None, rpc, **fields)
    assert portal.call("ListTables", playerId="ann") == {"tables": [], "nextPageToken": ""}
    assert new_table(portal, requestId="r").view()["version"] == 5
