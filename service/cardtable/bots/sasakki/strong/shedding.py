"""How easy a hand is to get rid of, as features.

This sorts a hand much as the steady bot does, but by costs of its own: the weights were fitted to
them, so tuning steady must not change them.
"""

import numpy as np

from cardtable.bots.sasakki.strong.moves import EACH_COUNT, filled
from cardtable.bots.sasakki.tallies import ALL_RANKS, RANKS, RED_SHIFT, SIZE_SHIFT
from cardtable.bots.search.masks import Array, highest, lowest
from cardtable.bots.strong.network import Features
from cardtable.games.cards import ACE, FOUR, TEN, THREE

count = np.bitwise_count

EACH_RANK = EACH_COUNT & ALL_RANKS
_SHIFTS = np.arange(0, SIZE_SHIFT, 4)[:, None]
_DIGITS = 3 ** np.arange(len(RANKS), dtype=np.float32)[::-1]
# A plan is a number. Each rank has a bit for a single and one for a pair, in its place in a tally.
# Above those is how many sequences there are, and at the top the cost, so the least is the best.
_SEQUENCES, _COST = 48, 52
_SEQUENCE_COST, _BOMB_COST = 7, -9


def _plans() -> Array:
    """For every hand with at most two cards of a rank, as a number in base three."""
    plans = np.zeros(1, np.int64)
    for rank in reversed(range(len(RANKS))):
        single = (12 - rank * rank // 8 << _COST) + (1 << 4 * rank)
        pair = (11 - 3 * rank // 2 << _COST) + (2 << 4 * rank)
        by_held = np.array([plans, plans + single, plans + pair])
        for held in (1, 2):
            # Starting a sequence here takes one card from each of the next ranks too.
            for more in range(2, len(RANKS) - rank):
                digits = (3,) * more + (-1,)
                before = by_held[held].reshape(digits)[(slice(1, 3),) * more]
                after = by_held[held - 1].reshape(digits)[(slice(0, 2),) * more]
                np.minimum(before, after + (_SEQUENCE_COST << _COST | 1 << _SEQUENCES), out=before)
        plans = by_held.ravel()
    return plans


_PLANS = _plans()


def counts_in(tallies: Array) -> Array:
    """By count and tally: each rank, then the red tens and the black."""
    return (tallies >> _SHIFTS & 15).astype(np.uint8)


def of_hand(hands: Array, rivals: Array) -> tuple[Array, Features]:
    """What it costs to shed each hand, and how its combinations stand against the rivals' cards."""
    counts = counts_in(hands)
    pig = hands >> RED_SHIFT & 15 == 2
    ranks = counts[: len(RANKS)].copy()
    ranks[TEN - THREE] -= pig * np.uint8(2)
    fours, sets = (ranks == 4).sum(axis=0, dtype=np.uint8), ranks >= 3
    ranks *= ~sets
    sasakki = (ranks[FOUR - THREE] == 2) & (ranks[ACE - THREE] > 0)
    ranks[FOUR - THREE] *= ~sasakki
    ranks[ACE - THREE] -= sasakki
    bombs = sets.sum(axis=0) + pig + sasakki
    plan = _PLANS.take((_DIGITS @ ranks).astype(np.intp))
    cost = (plan >> _COST) + _BOMB_COST * bombs

    singles, pairs, sequences = plan & EACH_RANK, plan >> 1 & EACH_RANK, plan >> _SEQUENCES & 15
    their_cards = filled(rivals) & ALL_RANKS
    their_pairs = their_cards >> 1 & EACH_RANK
    # These have no higher single, or no higher pair, against them.
    top_singles = count(singles & -highest(their_cards & EACH_RANK | 1))
    top_pairs = count(pairs & -highest(their_pairs | 1))
    plays = count(singles) + count(pairs) + sequences + bombs
    losers = plays - bombs - top_singles - top_pairs
    ends = lowest(singles), lowest(singles & singles - 1), highest(singles)
    return cost, (
        *counts,
        *(hands >> SIZE_SHIFT, np.maximum(cost, 0) // 2, np.maximum(-cost, 0) // 2),
        *(count(singles), count(pairs), sequences, bombs, fours, pig, sasakki),
        *(top_singles, top_pairs, plays, plays == 0, plays == 1, losers, losers <= 1),
        *count(their_cards & -16 * np.array(ends)),
        *count(their_pairs & -16 * np.array((lowest(pairs), highest(pairs)))),
    )
