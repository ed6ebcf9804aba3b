from itertools import pairwise
from random import Random

import pytest

from cardtable.bots.king.steady import FREE_TRICKS
from cardtable.bots.levels import Bot, choose
from cardtable.games.cards import OF_SUIT, Suit, named
from cardtable.games.game import Knowledge
from cardtable.games.king.board import DECLARATIONS, KingBoard
from cardtable.games.king.contracts import PENALTIES
from cardtable.games.king.game import King
from cardtable.games.king.quotas import Quotas
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import Contract
from tests.bots.support import dealt, king_ending, king_turn, played_by, steady


def declaration(hand, **quotas):
    board = KingBoard(KingRules(), Quotas(**quotas), 0)
    return choose(Bot.STEADY, Knowledge(board, 0, named(hand)), Random(0))


@pytest.mark.parametrize(
    ("contract", "hand", "trick", "card"),
    [
        pytest.param(Contract.NO_TRICKS, "2C 9C KC", "10C", "9C", id="ducks as high as it can"),
        pytest.param(Contract.NO_TRICKS, "JC KC", "2C 3C 4C", "KC", id="wins with its worst card"),
        pytest.param(Contract.NO_TRICKS, "AD 2S 3S", "2C", "AD", id="sheds a bare ace"),
        pytest.param(Contract.NO_HEARTS, "AD 3H QH", "2C", "QH", id="sheds a high heart"),
        pytest.param(Contract.NO_QUEENS, "2C AC", "3C 4C 5C", "AC", id="takes a clean trick"),
        pytest.param(Contract.NO_QUEENS, "2C AC", "3C QC 5C", "2C", id="leaves the queen"),
        pytest.param(Contract.NO_KING, "2H QH KH", "AH", "KH", id="drops the king under the ace"),
        pytest.param(Contract.NO_LAST_TWO, "2C AC", "5C", "AC", id="spends high cards early"),
        pytest.param(Contract.NO_TRICKS, "2C AD 9S", "", "2C", id="leads low"),
    ],
)
def test_penalty_play(contract, hand, trick, card):
    assert steady(king_turn(contract, hand, trick)) == card


def test_it_counts_cards_and_does_not_lead_a_suit_that_nobody_can_follow():
    clubs = "3C 4C 5C 6C 7C 8C 9C 10C JC QC KC AC"
    assert steady(king_turn(Contract.NO_TRICKS, "2C 9S", played=clubs)) == "9S"


def test_late_in_a_penalty_it_does_not_lead_a_card_that_cannot_lose():
    unseen = "6C 7C JC QC AC JD 2H 3H 7H JH QH KH AH 3S 4S 5S 8S AS"
    assert steady(king_ending(Contract.NO_HEARTS, "QD KD 4H 5H 8H 9H", unseen)) == "4H"


@pytest.mark.parametrize("contract", PENALTIES, ids=lambda contract: contract.name)
def test_it_never_leads_a_dead_suit_while_it_has_another_lead(contract):
    rng, chances = Random(contract), 0
    for _ in range(40):
        deal = dealt(King(), rng)
        deal, _ = deal.after(deal.board.declarer, DECLARATIONS[contract][0])
        for turn, after in pairwise(played_by(Bot.STEADY, deal, rng)):
            board, _, hand = turn.knowledge(turn.board.to_act)
            dead = sum(suit for suit in OF_SUIT if not suit & ~board.played & ~hand)
            is_free = contract is Contract.NO_LAST_TWO and len(board.tricks) < FREE_TRICKS
            if not (board.trick or is_free) and hand & dead and board.playable(hand) & ~dead:
                chances += 1
                assert not after.board.played & hand & dead
    assert chances


def test_it_remembers_who_could_not_follow():
    def lead(*earlier):
        unseen = "3C 4C 5C JC QC 3D 4D 5D JD"
        return steady(king_ending(Contract.NO_TRICKS, "9C 9D 2S", unseen, earlier=earlier))

    assert (lead(), lead("2C 6C 2H 3H")) == ("9C", "9D")


def test_it_gets_rid_of_a_high_card_while_the_others_can_follow_but_not_under_a_queen():
    assert steady(king_turn(Contract.NO_KING, "3S AS", "6S")) == "AS"
    assert steady(king_turn(Contract.NO_QUEENS, "3S JS AS", "6S")) == "JS"
    gone = "2S 4S 5S 7S 8S 9S"
    assert steady(king_turn(Contract.NO_KING, "3S AS", "6S", played=gone)) == "3S"


def test_late_in_a_deal_it_wins_a_free_trick_only_if_it_can_get_off_the_lead():
    def last_to_play(hand):
        unseen = "7C 3H 4H KH 10S JS"
        return steady(king_ending(Contract.NO_KING, hand, unseen, "QD 8D 9D"))

    assert (last_to_play("4D KD AH"), last_to_play("4D KD 2S")) == ("4D", "KD")
    eleventh = king_ending(Contract.NO_LAST_TWO, "8C 3H 10H", "2C 5C 6C 3D 6H 7H", "4H 7C 5H")
    assert steady(eleventh) == "10H"


def test_it_does_not_lead_an_ace_to_a_player_who_will_trump_it():
    def lead(*earlier):
        unseen = "3C 4C 5C 6C 7C 8D 9D JD 9S"
        turn = king_ending(Contract.TRUMP, "AC 2D 2S", unseen, "", Suit.SPADES, earlier)
        return steady(turn)

    assert (lead(), lead("2C 8C 9C 3S")) == ("AC", "2D")


@pytest.mark.parametrize(
    ("hand", "trick", "card"),
    [
        pytest.param("2C JC AC", "3C 4C 10C", "JC", id="wins cheaply"),
        pytest.param("2C AC", "3C 2S", "2C", id="keeps its ace when the trick is trumped"),
        pytest.param("2S 9S AS", "3C 5S", "9S", id="overtrumps cheaply"),
        pytest.param("2S 3S 4S 5S KS AS 2C", "", "AS", id="draws trumps"),
    ],
)
def test_trump_play(hand, trick, card):
    assert steady(king_turn(Contract.TRUMP, hand, trick, Suit.SPADES)) == card


def test_it_names_its_long_strong_suit_as_trumps():
    assert declaration("AD KD QD JD 9D 8D 4D AS KS 2C 3C AH 5H").trump_suit is Suit.DIAMONDS


def test_it_declares_no_tricks_on_low_cards_while_that_is_left():
    hand = "2C 3C 4C 5C 2D 3D 4D 2H 3H 5H 2S 4S 5S"
    assert declaration(hand).contract is Contract.NO_TRICKS
    assert declaration(hand, contracts_left=(0, 2, 2, 2, 2, 2)).contract is not Contract.NO_TRICKS


def test_a_middling_hand_spends_the_quota_that_it_has_most_of():
    hand = "AS JS 8S 6S 3S AC 7C 2C 9D 4D 3D 10H 5H"
    ones, twos, threes = ((n,) * 4 for n in (1, 2, 3))
    assert declaration(hand, penalties_left=ones, trumps_left=twos).contract is Contract.TRUMP
    assert declaration(hand, penalties_left=threes, trumps_left=ones).contract is not Contract.TRUMP
