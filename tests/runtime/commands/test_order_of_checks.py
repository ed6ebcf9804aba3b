"""A request with two faults is refused for the earlier one, in the promised order."""

from tests.support.errors import refused
from tests.support.positions import KING_HANDS, king_lead, sasakki_lead
from tests.support.tables import new_table


def test_size_then_credential_then_form_then_table(portal):
    nobody, ann = portal.using("wrong"), portal.acting_as("ann")
    with refused("REQUEST_TOO_LARGE"):
        nobody.call("Play", tableId="missing", cards=["x" * 66_000])
    with refused("BAD_CREDENTIAL"):
        nobody.call("Play", tableId="missing", cards=["1X"])
    with refused("INVALID_CARD"):
        ann.call("Play", tableId="missing", cards=["1X"])
    with refused("TABLE_NOT_FOUND"):
        portal.call("Play", tableId="missing", cards=["2C"])


def test_table_before_permission(portal):
    table = new_table(portal)
    for rpc, fields in [("CloseTable", {}), ("DeleteTable", {}), ("Deal", {"firstSeat": 0})]:
        with refused("TABLE_NOT_FOUND"):
            portal.with_token("eve").call(rpc, tableId=table.id, **fields)


def test_receipt_before_permission(portal):
    table = king_lead(portal)
    first = table.play(0, "2C", requestId="r")
    table.call(0, "LeaveTable")
    assert table.play(0, "2C", requestId="r")["events"] == first["events"]
    with refused("REQUEST_ID_REUSED"):
        table.play(0, "2D", requestId="r")
    with refused("NOT_SEATED"):
        table.play(0, "2D", requestId="another")


def test_permission_then_game_then_ended_then_staleness(portal):
    table = king_lead(portal)
    table.call(None, "CloseTable")
    with refused("NOT_SEATED"):
        portal.acting_as("eve").call("Pass", tableId=table.id, turnNumber=99)
    with refused("WRONG_GAME"):
        table.call(0, "Pass", turnNumber=99)
    with refused("TABLE_ENDED"):
        table.play(0, "2C", turnNumber=99)


def test_staleness_then_phase_then_turn_then_hand_then_rule(portal):
    table = new_table(portal)
    table.deal(*KING_HANDS)
    with refused("STALE_TURN"):
        table.play(2, "QS", turnNumber=99)
    with refused("WRONG_PHASE"):
        table.play(2, "QS")
    table.call(0, "DeclareContract", contract="CONTRACT_NO_TRICKS")
    table.play(0, "2C")
    with refused("NOT_YOUR_TURN"):
        table.play(2, "QS")
    with refused("CARD_NOT_IN_HAND"):
        table.play(1, "QS")
    with refused("MUST_FOLLOW_SUIT"):
        table.play(1, "3D")


def test_following_suit_is_the_first_rule(portal):
    table = new_table(portal)
    table.deal("AC", "QC 3C 3D", firstSeat=0)
    table.call(0, "DeclareContract", contract="CONTRACT_NO_QUEENS")
    table.play(0, "AC")
    with refused("MUST_FOLLOW_SUIT"):
        table.play(1, "3D")


def test_each_game_refuses_the_others_moves_even_before_a_deal(portal):
    for table in [king_lead(portal), new_table(portal)]:
        for rpc, fields in [("Pass", {}), ("Reveal", {}), ("Interrupt", {"cards": ["2C", "2D"]})]:
            with refused("WRONG_GAME"):
                table.call(0, rpc, **fields)
    with refused("WRONG_GAME"):
        sasakki_lead(portal).call(0, "DeclareContract", contract="CONTRACT_NO_TRICKS")
