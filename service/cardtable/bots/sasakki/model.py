"""The rules of Sasakki on tallies and bit masks, for thousands of deals at once."""

from itertools import product

import numpy as np

from cardtable.bots.sasakki.tallies import (
    BLACK_PIG,
    BLACK_SHIFT,
    INTERRUPTS,
    NUMBER,
    RANKS_IN,
    RED_PIG,
    REDS,
    SHAPES,
    by_number,
    one,
    tally,
)
from cardtable.bots.search.masks import Array, either, where
from cardtable.games.cards import TEN
from cardtable.games.moves import Move, MoveKind
from cardtable.games.sasakki.board import REVEALED_MULTIPLIER, SasakkiBoard
from cardtable.games.sasakki.combinations import Combination, Shape, shape_of
from cardtable.games.sasakki.piles import INTERRUPT_ON
from cardtable.games.sasakki.sides import result_of
from cardtable.games.seats import SEATS, onward

# A set of seats is a mask of four bits.
SEAT_BITS = 1 << np.array(SEATS)[:, None]


def _seats(mask: int) -> tuple[int, ...]:
    return tuple(seat for seat in SEATS if mask >> seat & 1)


def _interrupt_on(top: Shape) -> int:
    found = INTERRUPT_ON.get(top.combination)
    return NUMBER[Shape(found.combination, top.rank, found.size)] if found else 0


def _outcomes() -> tuple[Array, Array]:
    """Whether a deal is over, and its scores, by who is red, who is out and who was first."""
    over, scores = np.zeros((16, 16, 16), bool), np.zeros((len(SEATS), 16, 16, 16), np.int64)
    for red, out, first in product(range(1, 16), range(1, 16), SEATS):
        order = (first, *_seats(out & ~(1 << first)))
        if result := result_of(order, _seats(red), 1):
            over[red, out, 1 << first] = True
            scores[:, red, out, 1 << first] = result.scores
    return over.ravel(), scores.reshape(len(SEATS), -1)


OVER, SCORES = _outcomes()
INTERRUPT = by_number([_interrupt_on(shape) for shape in SHAPES])
IS_INTERRUPT = by_number([shape in INTERRUPTS for shape in SHAPES]).astype(bool)
TO_BEAT = np.arange(len(IS_INTERRUPT)) * ~IS_INTERRUPT
IS_SINGLE = by_number([shape.combination is Combination.SINGLE for shape in SHAPES]).astype(bool)
OF_ITS_RANK = by_number([15 * one(shape.rank) for shape in SHAPES])
SINGLE_TEN = NUMBER[Shape(Combination.SINGLE, TEN, 1)]
# By 4 * the seats that are out + a seat: the first seat from there on that has cards.
FIRST_WITH_CARDS = np.array(
    [next((s for s in onward(at) if not out >> s & 1), at) for out in range(16) for at in SEATS]
)


def encode(move: Move) -> tuple[int, int]:
    """The number of its shape, and its tally."""
    if (shape := shape_of(move.cards)) is None:
        return 0, 0
    if move.kind is MoveKind.INTERRUPT:
        kind = Combination.INTERRUPT_PAIR if shape.size == 2 else Combination.FOURTH_CARD
        shape = shape._replace(combination=kind)
    return NUMBER[shape], tally(move.cards)


class Deals:
    """Deals that start from one board and go their own ways. `hands` holds tallies."""

    def __init__(self, board: SasakkiBoard, hands: Array) -> None:
        def each(value: int | None) -> Array:
            return np.full(hands.shape[1], value)

        pile = board.pile
        self.rules = board.rules
        self.hands = hands.copy()
        self.to_act = each(board.to_act)
        self.top = each(NUMBER[pile.shape] if pile else 0)
        self.top_seat = each(pile.seat if pile else 0)
        self.passes = each(len(board.passed))
        self.out = each(sum(1 << seat for seat in board.finish_order))
        self.first_out = each(sum(1 << seat for seat in board.finish_order[:1]))
        self.known_red = each(sum(1 << seat for seat in board.red_seats))
        self.red = self.known_red | (SEAT_BITS * (hands & REDS != 0)).sum(axis=0)
        self.multiplier = each(board.multiplier)

    def keep(self, rows: Array) -> None:
        for name, values in vars(self).items():
            if isinstance(values, np.ndarray):
                setattr(self, name, values.take(rows, axis=-1))

    def hands_of(self, seats: Array) -> Array:
        return self.hands.take(self._places(seats))

    def to_beat(self) -> Array:
        """Zero where the player to act leads."""
        return np.asarray(TO_BEAT.take(self.top))

    def offers(self) -> tuple[Array, Array]:
        """The deals in which somebody may interrupt, and who: only one seat can have the cards."""
        rows = np.flatnonzero(INTERRUPT[self.top] != 0)
        top, hands = self.top[rows], self.hands.take(rows, axis=1)
        able = hands & OF_ITS_RANK[top] >= RANKS_IN[INTERRUPT[top]]
        if self.rules.forbid_own_interrupt:
            able &= ~IS_SINGLE[top] | (1 << self.top_seat[rows] != SEAT_BITS)
        if self.rules.forbid_red_pig_interrupt:
            able &= (top != SINGLE_TEN) | (hands >> BLACK_SHIFT & 15 != 0)
        seats, found = np.nonzero(able)
        return rows[found], seats

    def reveal(self, rows: Array | slice) -> None:
        self.known_red[rows] = self.red[rows]
        self.multiplier[rows] = REVEALED_MULTIPLIER

    def play(self, seats: Array, shapes: Array, cards: Array) -> None:
        """One play, pass or interrupt in each deal."""
        places, bits, plays = self._places(seats), 1 << seats, shapes != 0
        left = self.hands.take(places) - cards
        self.hands.reshape(-1)[places] = left
        self.known_red |= bits * (cards & REDS != 0)
        self.out |= bits * (left == 0)
        self.first_out = either(self.first_out, self.out)

        self.top_seat = where(plays, seats, self.top_seat)
        self.passes = (self.passes + 1) * ~plays
        won = self.passes + np.bitwise_count(self.out | 1 << self.top_seat) == len(SEATS)
        won |= (shapes == BLACK_PIG) & (self.top == RED_PIG)
        self.top = either(shapes, self.top) * ~won
        start = where(won | IS_INTERRUPT[shapes], self.top_seat, seats + 1 & 3)
        self.to_act = FIRST_WITH_CARDS[4 * self.out + start]

    def are_over(self) -> Array:
        over: Array = OVER[self._outcome()]
        return over

    def scores(self, seat: int) -> Array:
        scores: Array = SCORES[seat][self._outcome()] * self.multiplier
        return scores

    def _outcome(self) -> Array:
        return np.asarray(self.red << 8 | self.out << 4 | self.first_out)

    def _places(self, seats: Array) -> Array:
        return np.asarray(seats * len(seats) + np.arange(len(seats)))
