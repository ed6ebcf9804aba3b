from cardtable.bots.sasakki.planning import plan
from cardtable.games.cards import named, names_of
from tests.bots.support import sasakki_deal, steady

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


def test_it_does_not_beat_a_known_partner():
    hands = ["10D 8C", f"{WEAK} 10H", "", ""]
    assert steady(sasakki_deal(hands, (0, "8C")).knowledge(1)) != "pass"
    assert steady(sasakki_deal(hands, (0, "reveal"), (0, "8C")).knowledge(1)) == "pass"
