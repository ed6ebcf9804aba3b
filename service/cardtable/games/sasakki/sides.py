"""The red and black sides, and what a deal scores."""

from typing import NamedTuple

from cardtable.games.cards import Cards
from cardtable.games.sasakki.combinations import RED_TENS
from cardtable.games.seats import SEATS, BySeat


class SasakkiResult(NamedTuple):
    scores: BySeat[int]
    finish_order: tuple[int, ...]
    red_seats: tuple[int, ...]
    multiplier: int


def red_side(dealt: BySeat[Cards]) -> tuple[int, ...]:
    return tuple(seat for seat in SEATS if dealt[seat] & RED_TENS)


def result_of(
    finish_order: tuple[int, ...], red_seats: tuple[int, ...], multiplier: int
) -> SasakkiResult | None:
    """The deal's result, if every player of one side is out."""
    reds_out = sum(seat in red_seats for seat in finish_order)
    blacks_out = len(finish_order) - reds_out
    red_done, black_done = reds_out == len(red_seats), blacks_out == 4 - len(red_seats)
    if not (red_done or black_done):
        return None

    if (finish_order[0] in red_seats) != red_done:
        to_each_black = 0  # The side that was first out was not the first to finish.
    else:
        stake = 2 if len(red_seats) == 2 and len(finish_order) == 2 else 1
        to_each_black = -stake if red_done else stake
    to_each_red = -to_each_black * (3 if len(red_seats) == 1 else 1)
    scores = tuple(multiplier * (to_each_red if s in red_seats else to_each_black) for s in SEATS)
    return SasakkiResult(scores, finish_order, red_seats, multiplier)
