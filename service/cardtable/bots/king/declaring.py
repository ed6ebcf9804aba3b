"""Choosing a contract: what each is worth with this hand, and which quota to spend."""

from statistics import NormalDist
from typing import NamedTuple

from cardtable.games.cards import OF_SUIT, Cards, Suit, by_suit, rank_of
from cardtable.games.king.board import KingBoard
from cardtable.games.king.contracts import PENALTY_CARDS, POINTS, TRICKS
from cardtable.games.moves import Contract, Move


class Worth(NamedTuple):
    """What a holding in one suit adds to the declarer's score."""

    ranks: tuple[int, ...]
    """For each card, from the two to the ace."""
    lengths: tuple[int, ...]
    """For holding no card of the suit, one card, and so on; the last stands for any more."""

    def of(self, cards: Cards) -> int:
        length = min(cards.bit_count(), len(self.lengths) - 1)
        return self.lengths[length] + sum(self.ranks[rank_of(card)] for card in by_suit(cards))


# Least-squares fits to deals between steady bots: tests/bots/tools/fit_contracts.py prints them.
# The key suit is trumps, or hearts where they cost points.
PLAIN_SUIT = {
    Contract.NO_TRICKS: Worth(
        (22, 21, 17, 10, 4, 0, -6, -12, -19, -26, -33, -39, -43), (10, 7, -15, -25, -15, -3, 2, 7)
    ),
    Contract.NO_HEARTS: Worth(
        (10, 7, 5, 3, 1, -3, -6, -10, -13, -14, -16, -16, -22), (-3, 22, 11, -16, -24, -16, -7, 3)
    ),
    Contract.NO_QUEENS: Worth(
        (12, 10, 7, 5, 2, 1, -1, -3, -4, -7, -35, -26, -29), (-9, 8, -5, -20, -12, 1, 7, 10)
    ),
    Contract.NO_BOYS: Worth(
        (14, 12, 10, 8, 5, 3, 1, 0, -2, -26, -23, -49, -35), (-2, 9, -8, -24, -13, 1, 7, 4)
    ),
    Contract.NO_LAST_TWO: Worth(
        (28, 14, 5, -1, -6, -11, -13, -14, -18, -16, -17, -16, -8), (-42, -6, -1, -7, -5, 7, 20, 12)
    ),
    Contract.NO_KING: Worth(
        (18, 12, 8, 4, -2, -7, -10, -13, -16, -17, -19, -20, -27),
        (5, 32, 20, -13, -21, -20, -16, -10),
    ),
    Contract.TRUMP: Worth(
        (-8, -8, -7, -8, -7, -7, -7, -7, -6, -5, 0, 25, 41), (21, 8, -5, -3, 13, 29, 37, 34)
    ),
}
KEY_SUIT = {
    Contract.NO_HEARTS: Worth(
        (46, 45, 42, 21, 8, -1, -13, -20, -29, -34, -39, -39, -40),
        (6, -26, -29, -12, 6, 16, 17, 13),
    ),
    Contract.NO_KING: Worth(
        (-4, -1, 0, 0, -1, -4, -5, -8, -10, -8, -8, 54, -18), (1, -8, -16, -8, 5, 9, 9, 0)
    ),
    Contract.TRUMP: Worth(
        (31, 31, 31, 32, 32, 35, 37, 40, 45, 51, 58, 72, 87), (29, 8, -5, -11, -10, -1, 12, 23)
    ),
}

# How much more the best trump contract gains than the best penalty, over all hands.
TRUMP_EDGE = NormalDist(35, 100)

# Making King wins the match, as about this many points would. Each opponent loses a third of it.
MAKING_KING = 1500
# How far a trump declarer's score falls from what the shape of the hand promises.
TRUMP_LUCK = NormalDist(0, 50)


def gain_by_shape(board: KingBoard, hand: Cards, declaration: Move) -> float:
    score: float = sum(worth(declaration, suit).of(hand & OF_SUIT[suit]) for suit in Suit)
    assert declaration.contract is not None
    if declaration.contract is Contract.TRUMP and (tricks := board.rules.make_king_tricks):
        score += MAKING_KING * TRUMP_LUCK.cdf(score - POINTS[Contract.TRUMP] * (tricks - 0.5))
    return score - par(board, declaration.contract)


def worth(declaration: Move, suit: Suit) -> Worth:
    assert declaration.contract is not None
    return (KEY_SUIT if suit is key_suit(declaration) else PLAIN_SUIT)[declaration.contract]


def key_suit(declaration: Move) -> Suit | None:
    hearts_count = declaration.contract in (Contract.NO_HEARTS, Contract.NO_KING)
    return Suit.HEARTS if hearts_count else declaration.trump_suit


def fair_share(contract: Contract) -> float:
    if contract in PENALTY_CARDS:
        return POINTS[contract] * PENALTY_CARDS[contract].bit_count() / 4
    return POINTS[contract] * (2 if contract is Contract.NO_LAST_TWO else TRICKS) / 4


def par(board: KingBoard, contract: Contract) -> float:
    """The score to measure a contract against, given the declarer's quotas.

    Every contract gets played by somebody, so what counts is the gain over a quarter of its points.
    A player with two trumps left in five turns should spend them on the best two hands in five.
    """
    penalties = board.quotas.penalties_left[board.declarer]
    trumps = board.quotas.trumps_left[board.declarer]
    if contract is Contract.TRUMP and penalties and trumps:
        return fair_share(contract) + TRUMP_EDGE.inv_cdf(penalties / (penalties + trumps))
    return fair_share(contract)
