from collections import Counter
from itertools import product

import numpy as np

from cardtable.bots.search.dealing import imagine
from cardtable.games.cards import set_of


def test_every_deal_that_fits_is_drawn_about_as_often_and_no_other():
    possible, sizes = (0b1000000, 0b0111011, 0b0101111, 0b0111100), (1, 2, 2, 2)
    every = (
        tuple(set_of(card for card, to in enumerate(seats) if to == seat) for seat in range(4))
        for seats in product(range(4), repeat=7)
    )
    fitting = {
        hands
        for hands in every
        if tuple(map(int.bit_count, hands)) == sizes
        and not any(hand & ~may for hand, may in zip(hands, possible, strict=True))
    }
    hands = imagine(possible, sizes, 1000 * len(fitting), np.random.default_rng(0))
    drawn = Counter(map(tuple, hands.T.tolist()))
    assert set(drawn) == fitting
    assert 880 < min(drawn.values()) <= max(drawn.values()) < 1120
