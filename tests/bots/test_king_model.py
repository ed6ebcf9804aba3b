"""The expert's model of King, held to the real rules."""

from itertools import pairwise
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from cardtable.bots.king.habits import usual_cards
from cardtable.bots.king.model import Deals
from cardtable.bots.king.reading import guess, possible_cards
from cardtable.bots.king.steady import steady_move
from cardtable.bots.levels import Bot
from cardtable.games.cards import FULL_PACK, OF_SUIT, Suit, named
from cardtable.games.king.board import DECLARATIONS
from cardtable.games.king.contracts import KingResult
from cardtable.games.king.game import King
from cardtable.games.moves import Contract
from tests.bots.support import KINGS, dealt, king_turn, played_by

every_contract = pytest.mark.parametrize("contract", Contract, ids=lambda contract: contract.name)
# After these, trumps may be declared under any rules.
FIRST_ROUND = [KingResult((0, 0, 0, 0), seat, Contract(seat), None) for seat in range(4)]


def random_deal(game, contract, rng):
    deal = dealt(game, rng, FIRST_ROUND if contract is Contract.TRUMP else ())
    declared, _ = deal.after(deal.board.declarer, rng.choice(DECLARATIONS[contract]))
    return played_by(Bot.RANDOM, declared, rng)


@every_contract
def test_legal_cards_scores_and_habits_match_under_every_set_of_options(contract):
    rng = Random(contract)
    for game in KINGS:
        *turns, end = random_deal(game, contract, rng)
        start, seat = rng.randrange(min(9, len(turns))), rng.randrange(4)
        model = Deals(turns[start].board, np.array([turns[start].hands]).T, seat)
        for deal, after in zip(turns[start:], [*turns[start + 1 :], end], strict=True):
            board, _, hand = knowledge = deal.knowledge(deal.board.to_act)
            assert not model.are_over
            assert (model.hand[0], model.legal()[0]) == (hand, board.playable(hand))
            if rng.random() < 0.2:
                assert usual_cards(model)[0] == steady_move(*knowledge).cards
            model.play(np.array([after.board.played ^ board.played]))
            assert model.score[0] == after.board.points[seat]
        assert model.are_over


@every_contract
def test_deals_played_out_together_end_as_each_does_between_steady_bots(contract):
    rng = Random(contract)
    starts = [dealt(King(), rng) for _ in range(20)]
    board, _ = King().start(starts[0].hands, [], 1).after(1, DECLARATIONS[contract][0], ())
    model = Deals(board, np.array([deal.hands for deal in starts]).T, 2)
    while not model.are_over:
        model.play(usual_cards(model))
    ends = [played_by(Bot.STEADY, replace(deal, board=board), rng)[-1] for deal in starts]
    assert model.score.tolist() == [end.board.points[2] for end in ends]


@every_contract
def test_imagined_deals_allow_every_card_played_and_the_real_deal_is_possible(contract):
    rng = Random(contract)
    for game in rng.sample(KINGS, 12):
        turns = random_deal(game, contract, rng)
        turns = turns[: rng.randrange(len(turns) // 2, len(turns))]
        board, seat, hand = turns[-1].knowledge(turns[-1].board.to_act)
        possible = possible_cards(board, seat, hand)
        assert not any(held & ~may for held, may in zip(turns[-1].hands, possible, strict=True))
        guesses = guess(board, seat, hand, np.random.default_rng(0), (5,))
        for hands in guesses.hands.T.tolist():
            assert (hands[seat], sum(hands)) == (hand, FULL_PACK & ~board.played)
            assert [h.bit_count() for h in hands] == [h.bit_count() for h in turns[-1].hands]
            for deal, after in pairwise(turns):
                player = deal.board.to_act
                held = hands[player] | deal.hands[player] & board.played
                assert deal.board.playable(held) & after.board.played


def test_a_queen_that_did_not_fall_is_not_there():
    hand = named("2H 3H")
    possible = possible_cards(king_turn(Contract.NO_QUEENS, "", "AC 5C 2D").board, 3, hand)
    unseen = FULL_PACK & ~hand & ~named("AC 5C 2D")
    assert possible[0] == unseen
    assert unseen & ~possible[1] == named("QC")
    assert unseen & ~possible[2] == unseen & OF_SUIT[Suit.CLUBS] | named("QD QH QS")


def test_the_declarer_is_taken_to_be_long_in_trumps():
    hand = "2C 3C 4C 5C 2D 3D 4D 2H 3H 4H 2S 3S 4S"
    turn = king_turn(Contract.TRUMP, hand, "AC", Suit.SPADES)
    hands, weights, _ = guess(*turn, np.random.default_rng(0), (500,))
    trumps = np.bitwise_count(hands & OF_SUIT[Suit.SPADES])
    declarers, _, others, _ = np.average(trumps, axis=1, weights=weights)
    assert declarers > others + 0.5
