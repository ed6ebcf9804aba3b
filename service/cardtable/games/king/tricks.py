"""Tricks, and who wins them."""

from collections.abc import Sequence

from msgspec import Struct

from cardtable.games.cards import OF_SUIT, Card, Suit, highest, set_of, suit_of


class Trick(Struct, frozen=True, gc=False, cache_hash=True):
    leader: int
    cards: tuple[Card, ...]
    """In order of play."""
    winner: int


def winning_card(trick: Sequence[Card], trump_suit: Suit | None) -> Card:
    cards = set_of(trick)
    trumps = 0 if trump_suit is None else cards & OF_SUIT[trump_suit]
    return highest(trumps or cards & OF_SUIT[suit_of(trick[0])])
