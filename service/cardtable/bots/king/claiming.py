"""Whether to throw in a hand that may be thrown in."""

from cardtable.games.cards import OF_SUIT, Cards
from cardtable.games.king.board import KingBoard

# With so many small trumps, a hand takes more tricks than a defender's new hand would.
LONG_TRUMPS = 6


def should_claim(board: KingBoard, hand: Cards) -> bool:
    if not board.may_claim(hand):
        return False
    if board.trump_suit is not None:
        return (hand & OF_SUIT[board.trump_suit]).bit_count() < LONG_TRUMPS
    # A bare top heart is safe only if it can be thrown away at once, on a suit that the hand lacks.
    return all(hand & suit for suit in OF_SUIT)
