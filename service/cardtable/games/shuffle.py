"""The verifiable shuffle: a shuffle seed, committed to in advance, and entropy fix the cards."""

import hashlib
import hmac

from cardtable.games.cards import NAMES, Card, Cards, by_suit, set_of
from cardtable.games.seats import SEATS, BySeat

SEED_SIZE = 32


def commitment(seed: bytes) -> str:
    """Empty for no shuffle seed, as a stacked deal has."""
    return hashlib.sha256(seed).hexdigest() if seed else ""


def shuffled_hands(pack: Cards, seed: bytes, entropy: str) -> BySeat[Cards]:
    def place(card: Card) -> bytes:
        return hmac.digest(seed, f"{entropy}:{NAMES[card]}".encode(), "sha256")

    order = sorted(by_suit(pack), key=place)
    size = len(order) // len(SEATS)
    return tuple(set_of(order[seat * size : (seat + 1) * size]) for seat in SEATS)
