"""Sorting a hand into the combinations that shed it soonest."""

from functools import lru_cache

from cardtable.games.cards import ACE, FOUR, OF_RANK, THREE, Cards, Rank
from cardtable.games.sasakki.combinations import RED_TENS

# What a combination costs to get rid of, by its rank. A low one needs the lead; a high one wins it.
SINGLE_COST = (0, 12, 12, 11, 11, 10, 10, 9, 8, 6, 4, 1, -4)
PAIR_COST = (0, 11, 11, 10, 9, 8, 7, 6, 4, 2, 0, -3, -7)
SEQUENCE_COST = 7
BOMB_COST = -9


@lru_cache(maxsize=1024)
def plan(hand: Cards, kept_pair: Cards = 0) -> tuple[int, tuple[Cards, ...]]:
    """The hand's cost and its combinations. Bombs stay whole, and so does `kept_pair`."""
    bombs = _bombs(hand)
    rest = hand & ~sum(bombs)
    kept = (kept_pair,) if kept_pair and rest & kept_pair == kept_pair else ()
    cost, plain = _plain(rest & ~sum(kept))
    cost += BOMB_COST * len(bombs) + sum(_plain(pair)[0] for pair in kept)
    return cost, (*plain, *kept, *bombs)


def _bombs(hand: Cards) -> list[Cards]:
    """The combinations that beat any plain one."""
    bombs = [RED_TENS] if hand & RED_TENS == RED_TENS else []
    hand &= ~sum(bombs)
    bombs += (hand & of_rank for of_rank in OF_RANK if (hand & of_rank).bit_count() >= 3)
    hand &= ~sum(bombs)
    fours, aces = hand & OF_RANK[FOUR], hand & OF_RANK[ACE]
    if fours.bit_count() == 2 and aces:
        bombs.append(fours | aces & -aces)
    return bombs


def _plain(cards: Cards, rank: Rank = THREE) -> tuple[int, tuple[Cards, ...]]:
    """The cheapest singles, pairs and sequences, for at most two cards of a rank from `rank` up."""
    if not cards:
        return 0, ()
    while not (held := cards & OF_RANK[rank]):
        rank += 1
    cost, rest = _plain(cards ^ held, rank)
    best = cost + (SINGLE_COST if held.bit_count() == 1 else PAIR_COST)[rank], (held, *rest)
    sequence = 0
    for of_rank in OF_RANK[rank:]:
        if not (held := cards & of_rank):
            break
        sequence |= held & -held
        if sequence.bit_count() >= 3:
            cost, rest = _plain(cards ^ sequence, rank)
            if cost + SEQUENCE_COST < best[0]:
                best = cost + SEQUENCE_COST, (sequence, *rest)
    return best
