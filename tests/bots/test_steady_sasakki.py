from random import Random

import pytest

from cardtable.bots.levels import Bot
from cardtable.bots.sasakki.planning import plan
from cardtable.games.cards import named, names_of
from tests.bots.support import played_by, sasakki_deal, sasakki_ending, steady

WEAK = "3D 4D 6D 7D 9D JD QS 3S 6S 9S KS"


def test_a_hand_is_sorted_into_bombs_sequences_pairs_and_singles():
    _, combinations = plan(named("4C 4D AS 5C 6C 7C 8C 8D JC JD JH KH"))
    assert {" ".join(names_of(cards)) for cards in combinations} == {
        "4C 4D AS",
        "JC JD JH",
        "5C 6C 7C",
        "8C 8D",
        "KH",
    }


def test_it_beats_a_single_with_a_spare_card_and_keeps_its_sequence_whole():
    deal = sasakki_deal(["3C", "4D 5D 6D 7D 8D JC JD JH QC QD QH KS", "", ""], (0, "3C"))
    assert steady(deal.knowledge(1)) == "KS"


def test_it_saves_the_black_pig_for_the_red_one():
    hands = ["9C 9H 10H 10D", "10S 10C 3D 4D 6D 7D JD QS 3S 6S 8S AS", "", ""]
    assert steady(sasakki_deal(hands, (0, "9C 9H")).knowledge(1)) == "pass"
    assert steady(sasakki_deal(hands, (0, "10H 10D")).knowledge(1)) == "10C 10S"


def test_it_interrupts_with_a_spare_pair_but_does_not_wreck_two_sequences():
    spare = sasakki_deal(["6C", "", f"{WEAK} AS", ""], (0, "6C"))
    assert steady(spare.knowledge(2)) == "interrupt 6D 6S"
    needed = sasakki_deal(["6C", "", "4D 5D 6D 7D 8D 3S 4S 5S 6S 7S 8S KS", ""], (0, "6C"))
    assert steady(needed.knowledge(2)) == "decline"


def test_it_reveals_only_a_strong_hand():
    strong = "10H 5D 6D 7D 8D 9D AS AC AD KS KC KD"
    assert steady(sasakki_deal(["", strong, "", ""]).knowledge(1)) == "reveal"
    assert steady(sasakki_deal(["", f"{WEAK} 10H", "", ""]).knowledge(1)) == "decline"


def test_it_beats_a_known_partner_only_with_a_card_that_it_is_glad_to_lose():
    def answer(lead, *reveal):
        hands = [f"10D {lead}", "3D 4D 5D 7S 9D 10H JD QS KS AS AD KD", "", ""]
        return steady(sasakki_deal(hands, *reveal, (0, lead)).knowledge(1))

    assert answer("QC") != "pass"
    assert answer("QC", (0, "reveal")) == "pass"
    assert answer("6C", (0, "reveal")) == "7S"


def test_it_overtakes_its_partner_to_go_out_before_an_opponent_with_one_card():
    deal = sasakki_ending(["3D 4C", "6S AS", "5H", "7C 8D"], (0, 1), (0, "3D"))
    assert steady(deal.knowledge(1)) == "AS"
    assert played_by(Bot.STEADY, deal, Random(0))[-1].board.finish_order[0] == 1


@pytest.mark.parametrize(
    ("hands", "reds", "lead", "answer"),
    [
        pytest.param(
            ["3D 4C 9C", "5S 7S KS", "QH", "AC 8D"], (0, 1), "3D", "KS", id="blocks for a partner"
        ),
        pytest.param(
            ["3D 4C 9C", "5S 7S KS", "QH", "AC 8D"], (0, 2), "3D", "KS", id="blocks for itself"
        ),
        pytest.param(
            ["JD", "5S 7S KS", "3H 4H", "AC 8D"], (0, 3), "JD", "pass", id="will lead anyway"
        ),
    ],
)
def test_it_follows_with_an_eye_on_who_is_next(hands, reds, lead, answer):
    assert steady(sasakki_ending(hands, reds, (0, lead)).knowledge(1)) == answer


def test_it_beats_a_partner_who_is_out_rather_than_leave_the_lead_to_an_opponent():
    hands = ["JD", "3H 4H", "5S 7S 9S KS", "AC 8D"]
    deal = sasakki_ending(hands, (0, 2), (0, "JD"), (1, "pass"))
    assert steady(deal.knowledge(2)) == "KS"


@pytest.mark.parametrize(
    ("hands", "lead"),
    [
        pytest.param(["3S 7S KS", "5H", "4C 8C", "AC 8D"], "7S", id="keeps a card to come back"),
        pytest.param(["3S 7S 7C KS", "5H", "4C 8C", "AC 8D"], "7C 7S", id="no single for a rival"),
        pytest.param(["3S 3C 5S KS", "4H 6H", "8C", "AC 8D"], "5S", id="a single for its partner"),
        pytest.param(["7H QC QD QH", "4H 8H", "4C 8C", "AC 8D"], "7H", id="keeps its bomb"),
        pytest.param(["7H QC QD QH", "8H", "4C 8C", "AC 8D"], "QC QD QH", id="unless too late"),
    ],
)
def test_it_leads_with_an_eye_on_who_is_nearly_out(hands, lead):
    assert steady(sasakki_ending(hands, (0, 2)).knowledge(0)) == lead
