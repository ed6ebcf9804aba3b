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


# Least-squares fits to deals between steady bots: tests/bots/fit_contracts.py prints them.
# The key suit is trumps, or hearts where they cost points.
PLAIN_SUIT = {
    Contract.NO_TRICKS: Worth(
        (27, 24, 24, 14, 9, -1, -10, -13, -21, -30, -38, -41, -49),
        (40, -5, -22, -27, -11, -5, -4, 1),
    ),
    Contract.NO_HEARTS: Worth(
        (8, 9, 6, 6, 2, 0, -8, -2, -7, -13, -16, -21, -24), (14, 4, -2, -16, -23, -10, 3, 3)
    ),
    Contract.NO_QUEENS: Worth(
        (14, 13, 10, 7, 6, 3, 1, -3, -9, -11, -39, -27, -26), (1, -12, -19, -22, -10, 6, 13, 25)
    ),
    Contract.NO_BOYS: Worth(
        (13, 19, 12, 13, 14, 3, 3, -3, -8, -29, -18, -53, -36), (1, -21, -26, -28, -12, 12, 25, 28)
    ),
    Contract.NO_LAST_TWO: Worth(
        (23, 15, 13, 0, -12, -9, -16, -11, -14, -16, -12, -8, -10), (6, 18, 8, -13, -15, -14, -9, 1)
    ),
    Contract.NO_KING: Worth(
        (18, 15, 7, 9, 3, -8, -6, -9, -18, -17, -24, -26, -27), (4, 4, 1, -13, -16, -17, 3, 17)
    ),
    Contract.TRUMP: Worth(
        (-9, -6, -5, -9, -6, -5, -7, -4, -7, -3, 2, 27, 41), (20, 12, 2, 3, 13, 22, 26, 27)
    ),
}
KEY_SUIT = {
    Contract.NO_HEARTS: Worth(
        (50, 45, 33, 20, 7, -5, -17, -25, -30, -34, -28, -35, -36),
        (21, -26, -37, -22, 3, 14, 15, 23),
    ),
    Contract.NO_KING: Worth(
        (1, 5, 10, 5, -10, -3, -7, -3, -2, -14, -15, 61, -19), (6, -11, -21, -16, -6, 11, 25, 6)
    ),
    Contract.TRUMP: Worth(
        (27, 30, 28, 29, 29, 32, 30, 36, 40, 49, 57, 70, 81), (33, 10, -12, -17, -14, -6, 20, 29)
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
