from collections import Counter
from itertools import product

import numpy as np
import pytest

from cardtable.bots.search.dealing import Dealer, imagine
from cardtable.games.cards import set_of

POSSIBLE, SIZES = (0b1000000, 0b0111011, 0b0101111, 0b0111100), (1, 2, 2, 2)
EVERY = (
    tuple(set_of(card for card, to in enumerate(seats) if to == seat) for seat in range(4))
    for seats in product(range(4), repeat=7)
)
FITTING = {
    hands
    for hands in EVERY
    if tuple(map(int.bit_count, hands)) == SIZES
    and not any(hand & ~may for hand, may in zip(hands, POSSIBLE, strict=True))
}


def counted(hands):
    return Counter(map(tuple, hands.T.tolist()))


def test_every_deal_that_fits_is_drawn_about_as_often_and_no_other():
    drawn = counted(imagine(POSSIBLE, SIZES, 1000 * len(FITTING), np.random.default_rng(0)))
    assert set(drawn) == FITTING
    assert 880 < min(drawn.values()) <= max(drawn.values()) < 1120


def test_it_counts_the_deals_and_can_list_each_once():
    dealer = Dealer(POSSIBLE, SIZES)
    assert dealer.even.total == len(FITTING)
    assert counted(dealer.hands(dealer.draw(dealer.even, len(FITTING)))) == Counter(FITTING)


def test_cards_that_are_alike_are_not_told_apart_but_make_some_deals_likelier():
    low, high = 0b0011, 0b1100
    dealer = Dealer((0, 0b1111, 0b1111, 0), (0, 2, 2, 0), (low, high))

    def lows_of_seat_1(bias):
        hands = dealer.hands(dealer.draw(bias, round(bias.total)))
        return sorted(np.bitwise_count(hands[1] & low))

    assert lows_of_seat_1(dealer.each_once()) == [0, 1, 2]
    assert lows_of_seat_1(dealer.even) == [0, 1, 1, 1, 1, 2]


def test_a_biased_deal_is_drawn_as_often_as_its_favours_say():
    rng, dealer = np.random.default_rng(0), Dealer(POSSIBLE, SIZES)
    bias = dealer.biased(rng.normal(0, 0.5, len(dealer.lot_of)))
    splits, drawn = np.unique(dealer.draw(bias, 20_000, rng), axis=1, return_counts=True)
    chances = np.exp(bias.favours[splits].sum(axis=0)) / bias.total
    assert drawn / 20_000 == pytest.approx(chances, abs=0.01)
    assert chances.max() > 3 * chances.min()


def test_with_every_hand_known_there_is_one_deal():
    dealer = Dealer((0b001, 0b110, 0b110, 0), (1, 2, 0, 0))
    assert counted(dealer.hands(dealer.draw(dealer.even, 1))) == {(0b001, 0b110, 0, 0): 1}
