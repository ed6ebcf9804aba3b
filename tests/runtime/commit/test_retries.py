"""`requestId`, `turnNumber` and `dealNumber`."""

from uuid import uuid4

from tests.support.errors import refused
from tests.support.positions import KING_HANDS, king_lead, sasakki_lead, without
from tests.support.replica import OTHER_TENANT, api_key
from tests.support.tables import KING, SASAKKI, STEADY, new_table, stack


def twice(table, other_replica, seat, rpc, **fields):
    """Make a call, then repeat it on the other replica and over the other protocol."""
    fields["requestId"] = str(uuid4())
    first = table.call(seat, rpc, **fields)
    protocol = {"rest": "grpc", "grpc": "rest"}[table.portal.protocol]
    again = (
        table.caller(seat).at(other_replica).over(protocol).call(rpc, tableId=table.id, **fields)
    )
    assert first["events"]
    assert again["events"] == first["events"]
    assert without(again["table"]) == without(first["table"])


def test_every_change_is_applied_once(portal, replicas):
    king = new_table(portal, seats=["ann", "bob", "cem"])
    twice(king, replicas[1], None, "JoinTable", **STEADY)
    twice(king, replicas[1], None, "Deal", hands=stack(KING, *KING_HANDS))
    twice(king, replicas[1], 0, "DeclareContract", contract="CONTRACT_NO_TRICKS")
    twice(king, replicas[1], 0, "Play", cards=["2C"], turnNumber=2)
    twice(king, replicas[1], 0, "SetAutopilot", enabled=True)
    twice(king, replicas[1], 2, "LeaveTable")
    twice(king, replicas[1], None, "CloseTable")
    sasakki = sasakki_lead(portal)
    twice(sasakki, replicas[1], 1, "Reveal")
    sasakki.play(0, "8C")
    twice(sasakki, replicas[1], 1, "Pass")
    twice(sasakki, replicas[1], 2, "Interrupt", cards=["8D", "8H"])


def test_a_late_repeat_has_the_original_events_and_the_current_table(portal):
    table = king_lead(portal)
    first = table.play(0, "2C", requestId="r", turnNumber=2)
    table.play_deal()
    table.call(None, "CloseTable")
    again = table.play(0, "2C", requestId="r", turnNumber=2)
    assert again["events"] == first["events"]
    assert without(again["table"]) == without(table.view(0))


def test_a_repeated_creation_makes_one_table(portal, replicas):
    labels = {f"key{number}": "v" for number in range(16)}
    request = {"game": KING, "requestId": str(uuid4())}
    first = portal.call("CreateTable", labels=labels, **request)
    portal.acting_as("ann").call("JoinTable", tableId=first["table"]["id"])
    reordered = dict(reversed(labels.items()))
    again = portal.at(replicas[1]).call("CreateTable", labels=reordered, **request)
    assert again["events"] == first["events"]
    assert (again["table"]["id"], again["table"]["version"]) == (first["table"]["id"], 2)
    with refused("REQUEST_ID_REUSED"):
        portal.call("CreateTable", labels=labels, **request | {"game": SASAKKI})


def test_a_creations_id_belongs_to_its_caller(portal):
    request = {"game": KING, "requestId": str(uuid4())}
    rival = portal.using(api_key(OTHER_TENANT))
    callers = [portal, rival, rival.with_token("ann"), *map(portal.with_token, ["ann", "bob"])]
    assert len({caller.call("CreateTable", **request)["table"]["id"] for caller in callers}) == 5


def test_a_moves_id_belongs_to_its_player_and_its_table(portal):
    table = king_lead(portal)
    first = table.play(0, "2C", requestId="r")
    assert table.play(1, "3C", requestId="r")["events"][0]["moved"]["seat"] == 1
    assert king_lead(portal).play(0, "2D", requestId="r")["table"]["toAct"] == 1
    own_token = portal.with_token("ann").call("Play", tableId=table.id, cards=["2C"], requestId="r")
    assert own_token["events"] == first["events"]


def test_an_old_id_is_no_way_back_into_a_private_table(portal):
    ann = portal.with_token("ann")
    creation = {"game": KING, "requestId": str(uuid4())}
    table_id = ann.call("CreateTable", **creation)["table"]["id"]
    join = {"tableId": table_id, "requestId": "r"} | STEADY
    ann.call("JoinTable", **join)
    portal.acting_as("a-secret-guest").call("JoinTable", tableId=table_id)
    ann.call("LeaveTable", tableId=table_id)
    for rpc, request in [("CreateTable", creation), ("JoinTable", join)]:
        assert "a-secret-guest" not in str(ann.call(rpc, **request))


def test_an_id_cannot_be_reused_for_a_different_request(portal):
    table = sasakki_lead(portal)
    table.play(0, "8C")
    table.call(1, "Pass", requestId="r")
    for rpc, fields in [("Pass", {"turnNumber": 3}), ("Reveal", {}), ("LeaveTable", {})]:
        with refused("REQUEST_ID_REUSED"):
            table.call(1, rpc, requestId="r", **fields)


def test_another_spelling_or_order_of_cards_is_the_same_request(portal):
    table = sasakki_lead(portal)
    first = table.play(0, "5C 5D", requestId="r")
    assert table.play(0, "♦5 5c", requestId="r")["events"] == first["events"]


def test_a_refused_request_uses_up_no_id(portal):
    table = king_lead(portal)
    with refused("NOT_YOUR_TURN"):
        table.play(1, "3C", requestId="r")
    table.play(0, "2C")
    assert table.play(1, "4C", requestId="r")["table"]["toAct"] == 2


def test_a_slow_pass_does_not_land_on_a_later_pile(portal):
    table = sasakki_lead(portal)
    meant_for = table.play(0, "5C 5D")["table"]["turnNumber"]
    for seat in [1, 2, 3]:
        table.call(seat, "Pass")
    current = table.play(0, "3C")["table"]["turnNumber"]
    for wrong in [0, meant_for, current + 1]:
        with refused("STALE_TURN"):
            table.call(1, "Pass", turnNumber=wrong)
    assert table.call(1, "Pass", turnNumber=current)["table"]["turnNumber"] == current + 1


def test_a_deal_and_a_declaration_check_the_turn_number(portal):
    table = new_table(portal)
    with refused("STALE_TURN"):
        table.deal(turnNumber=1)
    table.deal(turnNumber=0, firstSeat=0)
    with refused("STALE_TURN"):
        table.deal(turnNumber=0)
    with refused("STALE_TURN"):
        table.call(0, "DeclareContract", contract="CONTRACT_NO_KING", turnNumber=0)


def test_moves_out_of_turn_check_the_deal_number(portal):
    table = sasakki_lead(portal)
    with refused("STALE_TURN"):
        table.call(1, "Reveal", dealNumber=0)
    table.call(1, "Reveal", dealNumber=1)
    table.play(0, "8C")
    with refused("STALE_TURN"):
        table.call(2, "Interrupt", cards=["8D", "8H"], dealNumber=2)
    assert table.call(2, "Interrupt", cards=["8D", "8H"], dealNumber=1)["table"]["toAct"] == 2


def test_only_deals_and_moves_raise_the_turn_number(portal):
    table = king_lead(portal)
    table.call(2, "SetAutopilot", enabled=True)
    table.call(3, "LeaveTable")
    assert table.play(0, "2C", turnNumber=2)["table"]["turnNumber"] == 3
    assert table.call(None, "CloseTable")["table"]["turnNumber"] == 3
