"""Cards. A card is a number, `suit * 13 + rank`, and a set of cards is a bit mask."""

from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import compress
from typing import TypeAlias

Card: TypeAlias = int
Cards: TypeAlias = int
Rank: TypeAlias = int


class Suit(IntEnum):
    CLUBS = 0
    DIAMONDS = 1
    HEARTS = 2
    SPADES = 3


RANK_NAMES = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A")
TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING, ACE = range(13)

NAMES = tuple(rank + suit for suit in "CDHS" for rank in RANK_NAMES)
BY_NAME = {name: card for card, name in enumerate(NAMES)}

FULL_PACK: Cards = (1 << 52) - 1
OF_SUIT: tuple[Cards, ...] = tuple(0x1FFF << 13 * suit for suit in Suit)
OF_RANK: tuple[Cards, ...] = tuple(sum(1 << 13 * s + rank for s in Suit) for rank in range(13))

_EVERY_CARD = tuple(range(52))
_DIGITS_TO_BITS = bytes.maketrans(b"01", b"\0\1")


def suit_of(card: Card) -> int:
    return card // 13


def rank_of(card: Card) -> Rank:
    return card % 13


def highest(cards: Cards) -> Card:
    """The top card of a set that is all of one suit."""
    return cards.bit_length() - 1


def set_of(cards: Iterable[Card]) -> Cards:
    mask = 0
    for card in cards:
        mask |= 1 << card
    return mask


def named(names: str) -> Cards:
    """The set written as canonical names, such as "10H QS"."""
    return set_of(BY_NAME[name] for name in names.split())


def by_suit(cards: Cards) -> list[Card]:
    """The cards in order of suit, and within a suit from low to high."""
    bits = bin(cards)[:1:-1].encode().translate(_DIGITS_TO_BITS)
    return list(compress(_EVERY_CARD, bits))


def by_rank(cards: Cards) -> list[Card]:
    """The cards from low to high, and within a rank in order of suit."""
    return sorted(by_suit(cards), key=rank_of)


@lru_cache(maxsize=1024)
def names_of(cards: Cards) -> tuple[str, ...]:
    return tuple(NAMES[card] for card in by_rank(cards))


def in_words(items: Iterable[str], conjunction: str) -> str:
    """A list for a sentence: "4C, 9C or JC"."""
    *rest, last = items
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last
