"""Dealing the unseen cards at random, in ways that fit what is certain.

The cards come in lots whose cards are all alike, and a split says how many of one lot each seat
gets. A deal is one split of each lot. The dealer counts the ways to finish a deal from every point
on, so it never has to throw a deal away, and it knows the exact chance of each.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, islice, product
from math import factorial, prod
from typing import NamedTuple

import numpy as np

from cardtable.bots.search.masks import Array
from cardtable.games.cards import Cards, by_suit, set_of
from cardtable.games.seats import SEATS, BySeat

EACH_CARD = tuple(1 << card for card in range(52))


class Bias(NamedTuple):
    """A way of dealing that favours some splits."""

    favours: Array
    """For each split, the logarithm of the factor by which it is favoured."""
    total: float
    """The number of deals, each counted by its favour."""
    shares: list[Array]
    """For each lot, by split and by what the seats have been given so far."""


class Dealer:
    def __init__(
        self, possible: BySeat[Cards], sizes: BySeat[int], alike: Sequence[Cards] = EACH_CARD
    ) -> None:
        """`alike` divides the pack into sets whose cards need not be told apart."""
        self._known = [
            cards * (cards.bit_count() == size) for cards, size in zip(possible, sizes, strict=True)
        ]
        room = [0 if known else size for known, size in zip(self._known, sizes, strict=True)]
        open_to = [cards & ~sum(self._known) if room[s] else 0 for s, cards in enumerate(possible)]
        pool = open_to[0] | open_to[1] | open_to[2] | open_to[3]
        lots = [lot for cards in alike if cards & pool for lot in _lots(cards & pool, open_to)]
        ends = list(accumulate(map(len, lots)))
        self._lots = [slice(*span) for span in zip([0, *ends], ends, strict=False)]
        self.lot_of = np.repeat(range(len(lots)), list(map(len, lots)))
        """For each split."""
        splits = np.concatenate([np.zeros((0, 1 + len(SEATS)), np.int64), *lots]).T.copy()
        self._ways, self._cards = splits[0], splits[1:]
        self.counts = np.bitwise_count(self._cards)
        """By seat and split: how many cards it gives."""

        # What the seats have been given so far is one number, with a digit for all but the last.
        counted = [seat for seat in SEATS if room[seat]][:-1]
        bases = [room[seat] + 1 + int(self.counts[seat].max()) for seat in counted]
        digits = np.zeros(len(SEATS), np.intp)
        digits[counted] = [prod(bases[:place]) for place in range(len(bases))]
        self._full = int(digits @ room)
        states = np.arange(self._full + 1)
        self._fits = np.ones(len(states), bool)
        for seat, base in zip(counted, bases, strict=True):
            self._fits &= states // digits[seat] % base <= room[seat]
        self._moves_on = digits @ self.counts
        self._next = np.minimum(self._moves_on[:, None] + states, len(states))
        self.even = self.biased(np.zeros(len(self._ways)))
        """With this bias, every deal of the real cards is as likely."""

    def biased(self, favours: Array) -> Bias:
        weights = (self._ways * np.exp(favours))[:, None]
        ways = np.zeros(self._full + 2)
        ways[self._full] = 1
        shares = []
        for lot in reversed(self._lots):
            shares.append(weights[lot] * ways[self._next[lot]])
            ways[:-1] = shares[-1].sum(axis=0) * self._fits
        return Bias(favours, ways[0], shares[::-1])

    def each_once(self) -> Bias:
        """The bias for which drawing its `total` of deals gives every distinct deal."""
        return self.biased(-np.log(self._ways)) if (self._ways > 1).any() else self.even

    def draw(self, bias: Bias, count: int, rng: np.random.Generator | None = None) -> Array:
        """Splits by lot and deal. With no `rng`, the deals are evenly spaced among them all."""
        points = (np.arange(count) + 0.5) / count
        states = np.zeros(count, np.intp)
        splits = np.empty((len(self._lots), count), np.intp)
        for number, (lot, shares) in enumerate(zip(self._lots, bias.shares, strict=True)):
            if rng:
                points = rng.random(count)
            edges = np.zeros((len(shares) + 1, shares.shape[1]))
            shares.cumsum(axis=0, out=edges[1:])
            edges /= np.maximum(edges[-1], 1e-300)
            chosen = (edges[1:-1].take(states, axis=1) <= points).sum(axis=0, dtype=np.uint8)
            if not rng:
                at = chosen * np.intp(shares.shape[1]) + states
                low, high = edges.take(at), edges[1:].take(at)
                points = (points - low) / (high - low)
            states += self._moves_on.take(np.add(chosen, np.intp(lot.start), out=splits[number]))
        return splits

    def hands(self, splits: Array) -> Array:
        """By seat and deal."""
        hands = np.array(self._known)[:, None].repeat(splits.shape[1], axis=1)
        for seat in np.flatnonzero(self.counts.any(axis=1)):
            hands[seat] = self._cards[seat].take(splits).sum(axis=0)
        return hands


def imagine(
    possible: BySeat[Cards], sizes: BySeat[int], count: int, rng: np.random.Generator
) -> Array:
    """Hands by seat and deal. Every deal that gives each seat only possible cards is as likely."""
    dealer = Dealer(possible, sizes)
    return dealer.hands(dealer.draw(dealer.even, count, rng))


def _lots(alike: Cards, open_to: Sequence[Cards]) -> list[Array]:
    """The splits of each part of these cards that may go to the same seats."""
    parts: dict[tuple[bool, ...], Cards] = {}
    while card := alike & -alike:
        seats = tuple([cards & card != 0 for cards in open_to])
        parts[seats] = parts.get(seats, 0) | card
        alike ^= card
    return [_splits(cards, seats) for seats, cards in parts.items()]


@lru_cache(maxsize=4096)
def _splits(lot: Cards, is_open: BySeat[bool]) -> Array:
    """A row for each: the number of ways in which real cards can lie so, and each seat's cards."""
    cards, splits = by_suit(lot), []
    for counts in product(*(range(1 + len(cards) * may) for may in is_open)):
        if sum(counts) == len(cards):
            left = iter(cards)
            ways = factorial(len(cards)) // prod(map(factorial, counts))
            splits.append((ways, *(set_of(islice(left, count)) for count in counts)))
    return np.array(splits)
