"""A move of any game."""

from enum import Enum, IntEnum

from msgspec import Struct

from cardtable.errors import invalid
from cardtable.games.cards import Cards, Suit


class MoveKind(Enum):
    DECLARE_CONTRACT = "declare a contract"
    PLAY = "play"
    PASS = "pass"
    INTERRUPT = "interrupt"
    REVEAL = "reveal"
    CLAIM_REDEAL = "claim a redeal"

    # Moves are dictionary keys on every hot path, and Enum's own hash is written in Python.
    __hash__ = object.__hash__

    @property
    def in_turn(self) -> bool:
        return self is not MoveKind.INTERRUPT and self is not MoveKind.REVEAL


class Contract(IntEnum):
    NO_TRICKS = 0
    NO_HEARTS = 1
    NO_QUEENS = 2
    NO_BOYS = 3
    NO_LAST_TWO = 4
    NO_KING = 5
    TRUMP = 6

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").title()


class Move(Struct, frozen=True, gc=False, cache_hash=True):
    kind: MoveKind
    cards: Cards = 0
    contract: Contract | None = None
    trump_suit: Suit | None = None


PASS = Move(MoveKind.PASS)
REVEAL = Move(MoveKind.REVEAL)
CLAIM_REDEAL = Move(MoveKind.CLAIM_REDEAL)

_WITH_CARDS = frozenset({MoveKind.PLAY, MoveKind.INTERRUPT})


def require_well_formed(move: Move) -> None:
    """Refuse a move that lacks a part that its kind needs, or has one that its kind has not."""
    kind, cards, contract = move.kind, move.cards, move.contract
    if (kind in _WITH_CARDS) == (not cards):
        need = "send no cards" if cards else "name at least one card"
        raise invalid("cards", f"To {kind.value}, {need}")
    if (kind is MoveKind.DECLARE_CONTRACT) == (contract is None):
        need = "say which contract" if contract is None else "send no contract"
        raise invalid("contract", f"To {kind.value}, {need}")
    if (contract is Contract.TRUMP) == (move.trump_suit is None):
        raise invalid("trumpSuit", "A trump contract names a trump suit, and no other move does")
