"""Dealing the unseen cards at random, in ways that fit what is certain."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import factorial, prod

import numpy as np

from cardtable.bots.search.masks import Array
from cardtable.games.cards import Cards
from cardtable.games.seats import SEATS, BySeat

Split = tuple[int, ...]


def imagine(
    possible: BySeat[Cards], sizes: BySeat[int], count: int, rng: np.random.Generator
) -> Array:
    """Hands by seat and deal. Every deal that gives each seat only possible cards is as likely."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for card in range(52):
        if seats := tuple(seat for seat in SEATS if possible[seat] >> card & 1):
            groups.setdefault(seats, []).append(1 << card)
    ordered = sorted(groups.items(), key=lambda group: len(group[0]))

    # First how many cards of each group go to each seat, then which.
    shares = list(_shares([(seats, len(cards)) for seats, cards in ordered], sizes))
    ways = np.array([1 / prod(factorial(n) for split in share for n in split) for share in shares])
    drawn = np.array(shares)[rng.choice(len(shares), count, p=ways / ways.sum())]
    hands = np.zeros((len(SEATS), count), np.int64)
    for index, (seats, cards) in enumerate(ordered):
        if len(seats) == 1:
            hands[seats] |= sum(cards)
            continue
        shuffled = rng.permuted(np.tile(cards, (count, 1)), axis=1)
        first_cards = np.zeros((count, len(cards) + 1), np.int64)
        shuffled.cumsum(axis=1, out=first_cards[:, 1:])
        cuts = np.take_along_axis(first_cards, drawn[:, index].cumsum(axis=1), axis=1)
        hands |= np.diff(cuts, prepend=0).T
    return hands


def _shares(
    groups: Sequence[tuple[tuple[int, ...], int]], room: Split
) -> Iterator[tuple[Split, ...]]:
    """Every way to fill the seats' room with so many cards from each group."""
    (seats, size), *rest = groups
    if not rest:
        if sum(room[seat] for seat in seats) == size:
            yield (room,)
        return
    *others, last = seats
    for counts in product(*(range(min(room[seat], size) + 1) for seat in others)):
        if 0 <= size - sum(counts) <= room[last]:
            given = dict(zip(seats, (*counts, size - sum(counts)), strict=True))
            split = tuple(given.get(seat, 0) for seat in SEATS)
            left = tuple(free - taken for free, taken in zip(room, split, strict=True))
            yield from ((split, *share) for share in _shares(rest, left))
