"""Boards: the deals of a duplicate match, chosen before it starts.

They are stored with the table on every move, so they stay packed until each is dealt. Stored tables
depend on this packing: two sets of cards that give each card's seat in binary, and the first seat.
"""

from collections.abc import Iterable
from typing import NamedTuple

from cardtable.games.cards import FULL_PACK, Cards
from cardtable.games.seats import BySeat

BOARD_SIZE = 14
CARDS = FULL_PACK.bit_length()


class DuplicateBoard(NamedTuple):
    hands: BySeat[Cards]
    first_seat: int | None


def pack_boards(boards: Iterable[DuplicateBoard]) -> bytes:
    return b"".join(map(_packed, boards))


def take_board(boards: bytes, pack: Cards) -> tuple[DuplicateBoard, bytes]:
    """The first board, and the rest."""
    number = int.from_bytes(boards[:BOARD_SIZE])
    odd, high, first = number & pack, number >> CARDS & pack, number >> 2 * CARDS
    hands = (pack & ~(odd | high), odd & ~high, high & ~odd, odd & high)
    return DuplicateBoard(hands, first - 1 if first else None), boards[BOARD_SIZE:]


def _packed(board: DuplicateBoard) -> bytes:
    _, one, two, three = board.hands
    first = 0 if board.first_seat is None else board.first_seat + 1
    return (one | three | (two | three) << CARDS | first << 2 * CARDS).to_bytes(BOARD_SIZE)
