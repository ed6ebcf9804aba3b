"""Every distinct move, by number: a shape, and how many of its tens are red."""

import numpy as np

from cardtable.bots.sasakki.tallies import (
    BLACK_SHIFT,
    NUMBER,
    RANKS_IN,
    RED_SHIFT,
    SHAPES,
    SIZE_SHIFT,
    ranks_in,
)
from cardtable.bots.search.masks import Array
from cardtable.games.cards import TEN
from cardtable.games.sasakki.combinations import Combination, Shape, beats

EACH_COUNT = sum(1 << shift for shift in range(0, SIZE_SHIFT, 4))


def _tallies(shape: Shape) -> list[int]:
    tens = ranks_in(shape).count(TEN)
    only = {Combination.PAIR: tens // 2, Combination.RED_PIG: 2, Combination.BLACK_PIG: 0}
    cards = int(RANKS_IN[NUMBER[shape]]) + (shape.size << SIZE_SHIFT)
    return [
        cards + (reds << RED_SHIFT) + (tens - reds << BLACK_SHIFT)
        for reds in range(max(0, tens - 2), min(2, tens) + 1)
        if reds == only.get(shape.combination, reds)
    ]


# The first is a pass, or declining an offer, and the second the reveal.
NOTHING, REVEALING = 0, 1
SHAPE, CARDS = np.array(
    [(0, 0), (0, 0), *((NUMBER[shape], cards) for shape in SHAPES for cards in _tallies(shape))]
).T.copy()


def _playable_on(top: Shape | None) -> list[bool]:
    in_turn = (
        shape.combination < Combination.INTERRUPT_PAIR and (top is None or beats(shape, top))
        for shape in SHAPES
    )
    return [False, *in_turn]


PLAYABLE = np.array([_playable_on(top) for top in (None, *SHAPES)])[:, SHAPE]
"""By the shape to beat, where zero is a lead, and by move."""


def filled(tallies: Array) -> Array:
    """Each count as that many bits, so that masks can select cards and `bitwise_count` count."""
    counts = tallies & 15 * EACH_COUNT
    bits = counts + 7 * EACH_COUNT >> 3 & EACH_COUNT
    for held in (1, 2, 3):
        bits |= (counts + (7 - held) * EACH_COUNT >> 3 & EACH_COUNT) << held
    return bits


_NEEDED = filled(CARDS)


def held_in(tallies: Array) -> Array:
    """By tally and move: whether it has the cards."""
    held: Array = ~filled(tallies)[:, None] & _NEEDED == 0
    return held
