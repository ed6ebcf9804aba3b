"""Which moves come to the same."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest
from msgspec.structs import replace

from cardtable.games.cards import named
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import CLAIM_REDEAL, PASS, Contract, Move, MoveKind
from tests.games.matches import GAMES, Match
from tests.games.void_deals import plays


def opening(game, rules=0, rng=None):
    match = Match(GAMES[game][rules], rng or Random(1))
    match.step()
    return match.table.deal


@pytest.mark.parametrize(
    ("contract", "hand", "played", "trick", "alike"),
    [
        (Contract.NO_TRICKS, "7C 8C", "", "", True),
        (Contract.NO_TRICKS, "7C 9C", "", "", False),
        (Contract.NO_TRICKS, "7C 9C 8C", "", "", True),
        (Contract.NO_TRICKS, "7C 9C", "8C", "", True),
        (Contract.NO_TRICKS, "7C 9C", "", "8C", False),
        (Contract.NO_TRICKS, "7C 9C", "", "8C KC", True),
        (Contract.NO_TRICKS, "AC 2D", "", "", False),
        (Contract.NO_TRICKS, "JC QC", "", "", True),
        (Contract.NO_QUEENS, "JC QC", "", "", False),
        (Contract.NO_QUEENS, "JC KC QC", "", "", False),
        (Contract.NO_QUEENS, "JC KC", "QC", "", True),
        (Contract.NO_HEARTS, "4H 5H", "", "", True),
        (Contract.NO_BOYS, "QC AC", "KC", "", True),
    ],
)
def test_two_cards_in_king(contract, hand, played, trick, alike):
    cards = tuple(named(name).bit_length() - 1 for name in trick.split())
    board = replace(
        opening("king").board, contract=contract, played=named(f"{played} {trick}"), trick=cards
    )
    one, other = plays(hand)[:2]
    assert board.are_alike(named(hand), one, other) is alike
    assert board.are_alike(named(hand), other, one) is alike


def test_an_ace_that_must_be_discarded_is_not_like_a_queen():
    rules = KingRules(no_boys_ace_or_king=True)
    board = replace(opening("king").board, rules=rules, contract=Contract.NO_BOYS)
    assert not replace(board, played=named("KC")).are_alike(named("QC AC"), *plays("QC AC"))


def test_a_contract_or_a_claim_is_like_no_other_move():
    board = opening("king").board
    first, second, *_ = board.legal_moves(board.declarer, 0)
    assert board.are_alike(0, first, first)
    assert not board.are_alike(0, first, second)
    board = replace(board, contract=Contract.TRUMP)
    assert not board.are_alike(named("2C"), CLAIM_REDEAL, *plays("2C"))


def endings(deal):
    """How many ways of playing on lead to each score."""
    if (seat := deal.board.to_act) is None:
        return Counter([deal.board.points])
    moves = deal.knowledge(seat).legal_moves()
    return sum((endings(deal.after(seat, move)[0]) for move in moves), Counter())


def test_alike_cards_lead_to_the_same_endings():
    rng, compared = Random(1), 0
    while compared < 40:
        deal = opening("king", rng.randrange(len(GAMES["king"])), rng)
        while (seat := deal.board.to_act) is not None:
            board, _, hand = knowledge = deal.knowledge(seat)
            for pair in combinations(knowledge.legal_moves(), 2):
                if board.played.bit_count() > 41 and board.are_alike(hand, *pair):
                    one, other = (endings(deal.after(seat, move)[0]) for move in pair)
                    assert one == other
                    compared += 1
            deal, _ = deal.after(seat, rng.choice(knowledge.legal_moves()))


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("5C", "5H", True),
        ("5C", "6C", False),
        ("5C", "5C 5H", False),
        ("5C 6C 7D", "5H 6S 7D", True),
        ("10H", "10D", True),
        ("10H", "10S", False),
        ("9C 10C JC", "9C 10D JC", False),
    ],
)
def test_two_plays_in_sasakki(one, other, alike):
    moves = (Move(MoveKind.PLAY, named(cards)) for cards in (one, other))
    assert opening("sasakki").board.are_alike(named(f"{one} {other}"), *moves) is alike


def test_an_interrupt_is_like_no_play_or_pass():
    board, pair = opening("sasakki").board, named("5C 5H")
    for other in (Move(MoveKind.PLAY, pair), PASS):
        assert not board.are_alike(pair, Move(MoveKind.INTERRUPT, pair), other)
