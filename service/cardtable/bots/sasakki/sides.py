"""What one seat can tell of the sides."""

from cardtable.games.cards import Cards
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.combinations import RED_TENS
from cardtable.games.seats import SEATS


def known_partners(board: SasakkiBoard, seat: int, hand: Cards) -> frozenset[int]:
    """The other seats that are certain to be on this seat's side."""
    reds = {*board.red_seats, seat} if hand & RED_TENS else set(board.red_seats)
    if seat in reds:
        return frozenset(reds - {seat})
    all_shown = board.multiplier > 1 or board.played & RED_TENS == RED_TENS
    return frozenset(s for s in SEATS if all_shown and s != seat and s not in reds)
