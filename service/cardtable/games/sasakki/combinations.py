"""What a set of cards counts as, and what beats what."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from cardtable.games.cards import ACE, FOUR, OF_RANK, Cards, Rank, by_suit, named, rank_of
from cardtable.games.moves import Move, MoveKind

RED_TENS = named("10H 10D")
BLACK_TENS = named("10S 10C")


class Combination(IntEnum):
    SINGLE = 0
    PAIR = 1
    SEQUENCE = 2
    THREE = 3
    SASAKKI = 4
    FOUR = 5
    RED_PIG = 6
    BLACK_PIG = 7
    INTERRUPT_PAIR = 8
    FOURTH_CARD = 9

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").lower()


# Each of these beats any plain combination, and those listed before it.
POWER = {Combination.THREE: 1, Combination.SASAKKI: 2, Combination.FOUR: 3, Combination.RED_PIG: 4}
OF_A_KIND = (Combination.SINGLE, Combination.PAIR, Combination.THREE, Combination.FOUR)


class Shape(NamedTuple):
    """All that matters about a combination when it meets another."""

    combination: Combination
    rank: Rank
    """Of its top card."""
    size: int


@lru_cache(maxsize=2048)
def shape_of(cards: Cards) -> Shape | None:
    """What the cards are when played in turn, if they are a combination at all."""
    ranks = sorted(rank_of(card) for card in by_suit(cards))
    if not ranks:
        return None
    if cards == RED_TENS:
        combination = Combination.RED_PIG
    elif cards == BLACK_TENS:
        combination = Combination.BLACK_PIG
    elif ranks[0] == ranks[-1]:
        combination = OF_A_KIND[len(ranks) - 1]
    elif ranks == [FOUR, FOUR, ACE]:
        combination = Combination.SASAKKI
    elif len(ranks) >= 3 and ranks == list(range(ranks[0], ranks[-1] + 1)):
        combination = Combination.SEQUENCE
    else:
        return None
    return Shape(combination, ranks[-1], len(ranks))


@lru_cache(maxsize=2048)
def beats(play: Shape, top: Shape) -> bool:
    if play.combination is Combination.BLACK_PIG and top.combination is Combination.RED_PIG:
        return True
    ours, theirs = (
        Combination.PAIR if shape.combination is Combination.BLACK_PIG else shape.combination
        for shape in (play, top)
    )
    if ours is theirs:
        return play.size == top.size and play.rank > top.rank
    return POWER.get(ours, 0) > POWER.get(theirs, 0)


def what_beats(top: Shape) -> str:
    """The same in words, for a refusal."""
    stronger = "a three or anything stronger"
    return {
        Combination.SINGLE: f"a higher single, {stronger}",
        Combination.SEQUENCE: f"a higher sequence of {top.size} cards, {stronger}",
        Combination.THREE: "a higher three, a sasakki, a four or the red pig",
        Combination.SASAKKI: "a four or the red pig",
        Combination.FOUR: "a higher four or the red pig",
        Combination.RED_PIG: "the black pig",
    }.get(top.combination, f"a higher pair, {stronger}")


def subsets(cards: Cards, size: int) -> Iterator[Cards]:
    return (sum(chosen) for chosen in combinations([1 << card for card in by_suit(cards)], size))


@lru_cache(maxsize=1024)
def plays_in(hand: Cards) -> tuple[tuple[Shape, tuple[Move, ...]], ...]:
    """Every combination in a hand, grouped by shape, weakest kind first."""
    found: dict[Shape, list[Move]] = {}
    for cards in _candidates(hand):
        if shape := shape_of(cards):
            found.setdefault(shape, []).append(Move(MoveKind.PLAY, cards))
    return tuple((shape, tuple(found[shape])) for shape in sorted(found))


def _candidates(hand: Cards) -> Iterator[Cards]:
    runs: list[Cards] = []
    for of_rank in OF_RANK:
        held = hand & of_rank
        if not held:
            runs = []
            continue
        singles = [1 << card for card in by_suit(held)]
        yield from singles
        for size in range(2, len(singles) + 1):
            yield from map(sum, combinations(singles, size))
        runs = [run | card for run in runs for card in singles]
        yield from (run for run in runs if run.bit_count() >= 3)
        runs += singles
    for fours in subsets(hand & OF_RANK[FOUR], 2):
        yield from (fours | ace for ace in subsets(hand & OF_RANK[ACE], 1))
