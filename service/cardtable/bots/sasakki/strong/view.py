"""What one seat knows, from a real board or from many deals of the model at once."""

from typing import NamedTuple

import numpy as np

from cardtable.bots.sasakki.model import IS_INTERRUPT, OF_ITS_RANK, Deals
from cardtable.bots.sasakki.tallies import (
    NUMBER,
    SHAPES,
    SIZE_SHIFT,
    by_number,
    tally,
)
from cardtable.bots.search.masks import Array, either
from cardtable.games.cards import ACE, Cards, highest, rank_of
from cardtable.games.moves import MoveKind
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.combinations import RED_TENS, Combination
from cardtable.games.sasakki.game import Sasakki
from cardtable.games.sasakki.rules import SasakkiRules
from cardtable.games.seats import SEATS, onward

ONWARD = np.array(SEATS)[:, None]

# How far from the top a single or a pair is: one for aces, and zero for any other shape.
_DEPTHS = np.array(
    [
        by_number([(ACE + 1 - s.rank) * (s.combination in kinds) for s in SHAPES])
        for kinds in ((Combination.SINGLE,), (Combination.PAIR, Combination.BLACK_PIG))
    ]
)


class View(NamedTuple):
    """Seats count from the one that knows, and sets of cards are tallies."""

    rules: SasakkiRules
    revealing: bool
    """Whether the question is only whether to reveal."""
    hand: Array
    unseen: Array
    to_act: Array
    top: Array
    """The number of the top play's shape. It and the next two are zero if there is no pile."""
    top_seat: Array
    passes: Array
    multiplier: Array
    sizes: Array
    """This and the rest are by seat and position."""
    first_out: Array
    known_red: Array
    passed_single: Array
    """How far from the top the lowest single was that the seat has passed on."""
    passed_pair: Array
    played_single: Array
    """How far from the top its latest single was."""


def view_of(board: SasakkiBoard, seat: int, hand: Cards, *, revealing: bool = False) -> View:
    assert board.to_act is not None
    top = (0, 0, 0)
    if pile := board.pile:
        top = NUMBER[pile.shape], (pile.seat - seat) % 4, len(board.passed)
    unseen = Sasakki.pack & ~board.played & ~hand
    numbers = tally(hand), tally(unseen), (board.to_act - seat) % 4, *top, board.multiplier
    by_seat = (
        board.card_counts,
        [each in board.finish_order[:1] for each in SEATS],
        [each in board.red_seats for each in SEATS],
        *_memory(board),
    )
    arrays = *np.array(numbers)[:, None], *np.array(by_seat)[:, onward(seat), None]
    return View._make((board.rules, revealing, *arrays))


def _memory(board: SasakkiBoard) -> list[list[int]]:
    passed_single, passed_pair, played_single = memory = [[0] * len(SEATS) for _ in range(3)]
    size = depth = 0
    for seat, move in board.history:
        if move.kind is MoveKind.PLAY:
            size, depth = move.cards.bit_count(), ACE + 1 - rank_of(highest(move.cards))
            if size == 1:
                played_single[seat] = depth
            elif move.cards == RED_TENS:
                size = 0
        elif move.kind is MoveKind.PASS and size in (1, 2):
            passed = passed_single if size == 1 else passed_pair
            passed[seat] = max(passed[seat], depth)
    return memory


class WatchedDeals(Deals):
    """The model, which also keeps what an attentive player remembers of each seat."""

    def __init__(self, board: SasakkiBoard, hands: Array) -> None:
        super().__init__(board, hands)
        self._memory = np.array(_memory(board), np.int8)[:, :, None].repeat(hands.shape[1], axis=2)

    def view(self, rows: Array, seats: Array, *, revealing: bool = False) -> View:
        """Of one seat in each of these deals."""
        around = seats + ONWARD & 3
        places = around * len(self.to_act) + rows
        hands, top = self.hands.take(places), self.top[rows]
        unseen = hands[1:].sum(axis=0)
        # The model leaves an interrupt on top even when no card of its rank is left to follow it.
        top = top * (~IS_INTERRUPT[top] | (unseen + hands[0] & OF_ITS_RANK[top] != 0))
        return View._make(
            (
                *(self.rules, revealing, hands[0], unseen, self.to_act[rows] - seats & 3, top),
                (self.top_seat[rows] - seats & 3) * (top != 0),
                self.passes[rows] * (top != 0),
                self.multiplier[rows],
                hands >> SIZE_SHIFT,
                self.first_out[rows] >> around & 1,
                self.known_red[rows] >> around & 1,
                *self._memory.reshape(3, -1).take(places, axis=1),
            )
        )

    def play(self, seats: Array, shapes: Array, cards: Array) -> None:
        places = seats * len(seats) + np.arange(len(seats))
        *passed, played = self._memory.reshape(3, -1)
        for lowest, depths in zip(passed, _DEPTHS, strict=True):
            lowest[places] = np.maximum(lowest[places], depths[self.top * (shapes == 0)])
        played[places] = either(_DEPTHS[0][shapes], played[places])
        super().play(seats, shapes, cards)
