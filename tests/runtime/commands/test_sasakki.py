"""Sasakki as a client sees it, with no windows."""

import pytest

from tests.support.errors import refused
from tests.support.positions import sasakki_lead, without
from tests.support.tables import RANKS, SASAKKI, kinds, new_table, of_kind


def test_a_pile_is_won_when_the_others_pass(portal):
    table = sasakki_lead(portal)
    assert table.view()["sasakki"]["mustLead"]
    table.play(0, "5D 5C")
    table.call(1, "Pass")
    pile = {"seat": 0, "cards": ["5C", "5D"], "combination": "COMBINATION_PAIR"}
    assert table.call(2, "Pass")["table"]["sasakki"] == {
        "pile": pile,
        "mustLead": False,
        "passed": [1, 2],
        "finishOrder": [],
        "redSeats": [],
        "multiplier": 1,
    }
    reply = table.call(3, "Pass")
    assert kinds(reply["events"]) == ["moved", "pileWon"]
    view = reply["table"]["sasakki"]
    assert (view["lastPile"], view["mustLead"], reply["table"]["toAct"]) == (pile, True, 0)
    assert "pile" not in view


def test_a_pair_and_the_fourth_card_are_played_out_of_turn(portal):
    table = sasakki_lead(portal)
    table.play(0, "8C")
    assert table.view(2)["you"]["legalMoves"] == [
        {"kind": "MOVE_KIND_INTERRUPT", "cards": ["8D", "8H"]}
    ]
    view = table.call(2, "Interrupt", cards=["8H", "8D"])["table"]
    assert view["sasakki"]["pile"]["combination"] == "COMBINATION_INTERRUPT_PAIR"
    assert (view["toAct"], view["sasakki"]["mustLead"]) == (2, True)
    reply = table.call(3, "Interrupt", cards=["8S"])
    assert of_kind("pileWon", reply["events"]) == [{"seat": 3}]
    assert reply["table"]["sasakki"]["lastPile"]["combination"] == "COMBINATION_FOURTH_CARD"
    assert reply["table"]["toAct"] == 3


def test_a_reveal_shows_the_red_side_once(portal):
    table = sasakki_lead(portal)
    assert table.view(3)["you"]["legalMoves"] == [{"kind": "MOVE_KIND_REVEAL", "cards": []}]
    reply = table.call(3, "Reveal")
    assert kinds(reply["events"]) == ["moved", "sidesRevealed"]
    assert of_kind("sidesRevealed", reply["events"]) == [{"redSeats": [1, 3], "multiplier": 2}]
    assert (reply["table"]["sasakki"]["redSeats"], reply["table"]["toAct"]) == ([1, 3], 0)
    with refused("CANNOT_REVEAL"):
        table.call(1, "Reveal")


def test_a_seat_is_known_to_be_red_once_it_plays_a_red_ten(portal):
    table = sasakki_lead(portal)
    table.play(0, "3C")
    assert table.view(1)["sasakki"]["redSeats"] == []
    assert table.play(1, "10H")["table"]["sasakki"]["redSeats"] == [1]


def test_going_out_ends_the_deal_and_the_match(portal):
    table = new_table(portal, SASAKKI, dealCount=1)
    run = " ".join(rank + "H" for rank in RANKS[1:-1])
    table.deal(f"{run} 10D")
    table.call(0, "Reveal")
    table.play(0, run)
    for seat in [1, 2, 3]:
        table.call(seat, "Pass")
    reply = table.play(0, "10D")
    assert kinds(reply["events"]) == ["moved", "wentOut", "dealFinished", "tableEnded"]
    assert of_kind("wentOut", reply["events"]) == [{"seat": 0, "place": 1}]
    view = reply["table"]
    assert view["dealResults"] == [
        {
            "dealNumber": 1,
            "scores": [6, -2, -2, -2],
            "sasakki": {"finishOrder": [0], "redSeats": [0], "multiplier": 2},
        }
    ]
    assert view["result"] == {
        "endTime": reply["events"][-1]["time"],
        "endReason": "END_REASON_COMPLETED",
        "scores": [6, -2, -2, -2],
        "winners": [0],
    }
    assert of_kind("tableEnded", reply["events"]) == [{"result": view["result"]}]
    assert view["status"] == "TABLE_STATUS_FINISHED"


@pytest.mark.parametrize(
    ("reason", "lead", "seat", "rpc", "cards"),
    [
        ("MUST_LEAD", None, 0, "Pass", None),
        ("NOT_A_COMBINATION", None, 0, "Play", "3C 8C"),
        ("DOES_NOT_BEAT", "8C", 1, "Play", "3D"),
        ("DOES_NOT_BEAT", "8C", 1, "Play", "KC KD"),
        ("NOT_YOUR_TURN", "8C", 2, "Play", "8D 8H"),
        ("CANNOT_INTERRUPT", None, 2, "Interrupt", "8D 8H"),
        ("CANNOT_INTERRUPT", "8C", 1, "Interrupt", "KC KD"),
        ("CANNOT_INTERRUPT", "8C", 3, "Interrupt", "8S"),
        ("CARD_NOT_IN_HAND", "8C", 3, "Interrupt", "8S 8D"),
        ("CANNOT_REVEAL", None, 0, "Reveal", None),
        ("CANNOT_REVEAL", "8C", 1, "Reveal", None),
    ],
)
def test_each_rule_has_its_reason(portal, reason, lead, seat, rpc, cards):
    table = sasakki_lead(portal)
    if lead:
        table.play(0, lead)
    before = table.view(seat)
    with refused(reason):
        table.call(seat, rpc, **({"cards": cards.split()} if cards else {}))
    assert without(table.view(seat)) == without(before)
