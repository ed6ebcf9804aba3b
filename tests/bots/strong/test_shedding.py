from functools import cache
from random import Random

import numpy as np

from cardtable.bots.sasakki.strong.shedding import of_hand
from cardtable.bots.sasakki.tallies import tally
from cardtable.games.cards import by_suit, named, set_of


def cost(cards):
    return of_hand(np.array([tally(cards)]), np.array([0]))[0][0]


@cache
def least_cost(counts):
    """By trying every way to play the lowest card."""
    if not any(counts):
        return 0
    rank = next(rank for rank, held in enumerate(counts) if held)

    def after(*ranks):
        return least_cost(tuple(held - ranks.count(r) for r, held in enumerate(counts)))

    own = 12 - rank * rank // 8 if counts[rank] == 1 else 11 - 3 * rank // 2
    ways = [own + after(*[rank] * counts[rank])]
    ways += (7 + after(*range(rank, end)) for end in range(rank + 3, 13) if all(counts[rank:end]))
    return min(ways)


def test_the_table_of_plans_agrees_with_trying_every_way():
    rng = Random(1)
    two_suits = [card for card in range(26) if card % 13]
    for _ in range(300):
        cards = set_of(rng.sample(two_suits, rng.randint(1, 12)))
        counts = tuple(sum(card % 13 == rank for card in by_suit(cards)) for rank in range(1, 13))
        if counts[1] < 2 or not counts[11]:
            assert cost(cards) == least_cost(counts)


def test_bombs_stay_whole():
    bomb = cost(named("5C 5D 5S"))
    assert bomb < 0
    assert cost(named("4C 4D AS")) == cost(named("10H 10D")) == cost(named("7C 7D 7H 7S")) == bomb
    assert cost(named("5C 5D 5S 6C 7C")) == bomb + cost(named("6C 7C"))
