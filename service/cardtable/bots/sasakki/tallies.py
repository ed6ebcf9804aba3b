"""Cards as the model sees them. Suits matter only for tens, so a set of cards is a tally.

A tally has four bits for each count: one for each rank from the three up, then the red tens, the
black tens and all the cards. To play cards is to subtract their tally.
"""

import numpy as np

from cardtable.bots.search.masks import Array
from cardtable.games.cards import ACE, FOUR, TEN, THREE, Cards, Rank, by_suit, rank_of
from cardtable.games.sasakki.combinations import BLACK_TENS, RED_TENS, Combination, Shape

RANKS = range(THREE, ACE + 1)
RED_SHIFT, BLACK_SHIFT, SIZE_SHIFT = 48, 52, 56
ALL_RANKS = (1 << RED_SHIFT) - 1
REDS = 15 << RED_SHIFT


def one(rank: Rank) -> int:
    return 1 << 4 * (rank - THREE)


def tally(cards: Cards) -> int:
    return (
        sum(one(rank_of(card)) for card in by_suit(cards))
        + ((cards & RED_TENS).bit_count() << RED_SHIFT)
        + ((cards & BLACK_TENS).bit_count() << BLACK_SHIFT)
        + (cards.bit_count() << SIZE_SHIFT)
    )


# For each suit, the tally of every holding in it.
_HOLDINGS = np.arange(1 << 12)[:, None] >> np.arange(12) & 1
_BY_SUIT = [(_HOLDINGS * [tally(1 << 13 * s + r) for r in RANKS]).sum(axis=1) for s in range(4)]


def tallies(hands: Array) -> Array:
    parts = [table[hands >> 13 * suit + THREE & 0xFFF] for suit, table in enumerate(_BY_SUIT)]
    total: Array = np.sum(parts, axis=0)
    return total


def _of_each_rank(combination: Combination, size: int) -> list[Shape]:
    return [Shape(combination, rank, size) for rank in RANKS]


PLAIN = (
    *_of_each_rank(Combination.SINGLE, 1),
    *_of_each_rank(Combination.PAIR, 2),
    *(Shape(Combination.SEQUENCE, r, size) for size in range(3, 13) for r in RANKS[size - 1 :]),
)
BOMBS = (
    *_of_each_rank(Combination.THREE, 3),
    Shape(Combination.SASAKKI, ACE, 3),
    *_of_each_rank(Combination.FOUR, 4),
    Shape(Combination.RED_PIG, TEN, 2),
)
"""From the weakest up."""
INTERRUPTS = (
    *_of_each_rank(Combination.INTERRUPT_PAIR, 2),
    *_of_each_rank(Combination.FOURTH_CARD, 1),
)
SHAPES = (*PLAIN, *BOMBS, Shape(Combination.BLACK_PIG, TEN, 2), *INTERRUPTS)

# The model knows a shape by its number. Zero stands for a pass, and for an empty table.
NUMBER = {shape: number for number, shape in enumerate(SHAPES, start=1)}
RED_PIG = NUMBER[BOMBS[-1]]
BLACK_PIG = RED_PIG + 1


def ranks_in(shape: Shape) -> list[Rank]:
    if shape.combination is Combination.SASAKKI:
        return [FOUR, FOUR, ACE]
    if shape.combination is Combination.SEQUENCE:
        return list(range(shape.rank - shape.size + 1, shape.rank + 1))
    return [shape.rank] * shape.size


def by_number(values: list[int]) -> Array:
    """A table of one value for each of the shapes."""
    return np.array([0, *values])


SIZE = by_number([shape.size for shape in SHAPES])
RANKS_IN = by_number([sum(map(one, ranks_in(shape))) for shape in SHAPES])
_TENS_IN = by_number([ranks_in(shape).count(TEN) for shape in SHAPES])
_CARDS_IN = RANKS_IN + (SIZE << SIZE_SHIFT) + (_TENS_IN << RED_SHIFT)
_MOST_BLACK_TENS = np.where(np.arange(len(SIZE)) == RED_PIG, 0, _TENS_IN)


def cards_for(shapes: Array, hands: Array) -> Array:
    """The tally to play for each shape, with black tens before red ones."""
    blacks = np.minimum(_MOST_BLACK_TENS[shapes], hands >> BLACK_SHIFT & 15)
    cards: Array = _CARDS_IN[shapes] + blacks * ((1 << BLACK_SHIFT) - (1 << RED_SHIFT))
    return cards
