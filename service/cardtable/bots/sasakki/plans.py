"""The steady bot's plan for every hand there is, worked out once.

Without its bombs a hand has at most two cards of a rank, so it is a number in base three, its key,
with the threes as the first digit.
"""

from itertools import product

import numpy as np

from cardtable.bots.sasakki.planning import PAIR_COST, SEQUENCE_COST, SINGLE_COST
from cardtable.bots.sasakki.tallies import (
    BOMBS,
    NUMBER,
    PLAIN,
    RANKS,
    RED_SHIFT,
    SHAPES,
    SIZE,
    by_number,
    one,
    ranks_in,
)
from cardtable.bots.search.masks import Array
from cardtable.games.cards import ACE, FOUR, TEN, Rank
from cardtable.games.sasakki.combinations import Combination, Shape

KEYS = 3 ** len(RANKS)

# Taking cards that a hand lacks from its key borrows from the next digit, which leaves more cards
# than it should. So with this much added to the cost for each card, no such play is ever cheapest.
PER_CARD = 128


def _digit(rank: Rank) -> int:
    return int(3 ** (ACE - rank))


KEY = by_number([sum(map(_digit, ranks_in(shape))) for shape in SHAPES])


def _cost(shape: Shape) -> int:
    own = {1: SINGLE_COST[shape.rank], 2: PAIR_COST[shape.rank]}.get(shape.size, SEQUENCE_COST)
    return own + PER_CARD * shape.size


def _plans() -> tuple[Array, ...]:
    cost = np.zeros(KEYS, np.int16)
    first, plays, first_single, first_but_singles = np.zeros((4, KEYS), np.uint8)
    # What is left after a hand's lowest card is played has a lower key, so it is already planned.
    for rank, held in product(reversed(RANKS), (1, 2)):
        keys = np.arange(held * _digit(rank), (held + 1) * _digit(rank))
        starts = [s for s in PLAIN if ranks_in(s)[0] == rank and (s.size == held or s.size > 2)]
        best, shapes = np.full(len(keys), np.iinfo(np.int16).max), np.zeros_like(keys)
        for shape in starts:
            costs = cost[keys - KEY[NUMBER[shape]]] + _cost(shape)
            # A borrow from the first digit would reach a hand that is not planned yet.
            cheaper = (costs < best) & (keys >= KEY[NUMBER[shape]])
            best[cheaper], shapes[cheaper] = costs[cheaper], NUMBER[shape]
        rest = keys - KEY[shapes]
        cost[keys], first[keys], plays[keys] = best, shapes, plays[rest] + 1
        is_single = SIZE[shapes] == 1
        first_single[keys] = np.where(is_single, shapes, first_single[rest])
        first_but_singles[keys] = np.where(is_single, first_but_singles[rest], shapes)
    return cost, first, plays, first_single, first_but_singles


# By key: the cost; the combination that has the lowest card; how many combinations there are; the
# lowest single; and the lowest combination that is not a single. Zero stands for none.
COST, FIRST, PLAYS, FIRST_SINGLE, FIRST_BUT_SINGLES = _plans()
# By key, the plain combination that is the whole hand, even where the plan would split it.
WHOLE = np.zeros(KEYS, np.uint8)
WHOLE[KEY[1 : len(PLAIN) + 1]] = range(1, len(PLAIN) + 1)

_BOMBS_SHIFT, _SASAKKI_SHIFT = 20, 50
_SASAKKI = Shape(Combination.SASAKKI, ACE, 3)


def _bomb(shape: Shape) -> int:
    return 1 << _BOMBS_SHIFT + BOMBS.index(shape)


def _sorted_rank(rank: Rank, held: int) -> int:
    """Its part of the key, or its bomb, and a bit for each half of a sasakki."""
    if held > 2:
        return _bomb(Shape(Combination.THREE if held == 3 else Combination.FOUR, rank, held))
    halves = ((rank, held) == (FOUR, 2)) + 2 * (rank == ACE and held > 0)
    return held * _digit(rank) + (halves << _SASAKKI_SHIFT)


def _sorted_ranks(ranks: range) -> Array:
    table = np.zeros(0x4445, np.int64)
    for counts in product(range(5), repeat=4):
        index = sum(held << 4 * place for place, held in enumerate(counts))
        table[index] = sum(map(_sorted_rank, ranks, counts))
    return table


_LOW, _MIDDLE, _HIGH = (_sorted_ranks(RANKS[start : start + 4]) for start in (0, 4, 8))
_AS_SASAKKI = _bomb(_SASAKKI) - int(KEY[NUMBER[_SASAKKI]])
_AS_RED_PIG = _bomb(BOMBS[-1])


def keys_and_bombs(hands: Array) -> tuple[Array, Array]:
    """The key of each tally, and its bombs as a mask in the order of `BOMBS`."""
    pigs = hands >> RED_SHIFT + 1 & 1
    hands = hands - pigs * (2 * one(TEN))
    packed = _LOW[hands & 0xFFFF] + _MIDDLE[hands >> 16 & 0xFFFF] + _HIGH[hands >> 32 & 0xFFFF]
    packed += pigs * _AS_RED_PIG + (packed >> _SASAKKI_SHIFT == 3) * _AS_SASAKKI
    return packed & (1 << _BOMBS_SHIFT) - 1, packed >> _BOMBS_SHIFT & (1 << len(BOMBS)) - 1
