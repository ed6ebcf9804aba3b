"""Sasakki by search: try each move in many deals that fit what this seat knows."""

from collections.abc import Callable
from copy import copy
from functools import partial
from math import log
from typing import NamedTuple

import numpy as np

from cardtable.bots.sasakki.habits import usual_moves
from cardtable.bots.sasakki.model import IS_INTERRUPT, Deals, encode
from cardtable.bots.sasakki.reading import guess
from cardtable.bots.sasakki.strong.moves import CARDS, NOTHING, PLAYABLE, SHAPE, held_in
from cardtable.bots.sasakki.strong.player import chances, reveals
from cardtable.bots.search.masks import Array
from cardtable.bots.search.play_outs import PlayOut
from cardtable.bots.search.rounds import Guesses, Step, Work, best_option
from cardtable.bots.standing import Standing
from cardtable.games.cards import Cards
from cardtable.games.moves import REVEAL, Move
from cardtable.games.sasakki.board import SasakkiBoard

REVEALING = Work(deals=(500,), rounds=(500,), trust=0.02)
PLAYING = Work(deals=(450, 1150), rounds=(450,), trust=0.02)
ENDING = Work(deals=(450, 1150), rounds=(150,))

# With this many cards, the seat's own play is searched to the end, in at most so many lines.
ENDGAME, WIDEST = 4, 2500
MOST_MOVES = 5
STRAGGLERS = 0.03
# The expert does about this much better than its own play-outs, and a reveal doubles that too.
OWN_EDGE = 0.55


def expert_move(
    board: SasakkiBoard,
    seat: int,
    hand: Cards,
    random_seed: int,
    enough: Callable[[], bool],
    standing: Standing | None = None,
) -> Move | None:
    """It judges each deal by its own score, whatever the standing."""
    rng = np.random.default_rng(random_seed)
    guesses = partial(guess, board, seat, hand, rng)
    if REVEAL in board.legal_moves(seat, hand):
        usual = reveals(board, seat, hand)
        play_out = partial(_after_reveal, board, seat)
        if best_option({usual: 1, not usual: 0}, guesses, play_out, REVEALING, rng, enough):
            return REVEAL
    favoured = list(chances(board, seat, hand).items())[:MOST_MOVES]
    if (first := favoured[0][0]) and first.cards == hand:
        return first
    leanings = {move: log(chance + 1e-6) for move, chance in favoured}
    is_ending = hand.bit_count() <= ENDGAME
    work = ENDING if is_ending else PLAYING
    return best_option(
        leanings, guesses, partial(after_moving, board, seat, WIDEST * is_ending), work, rng, enough
    )


def _after_reveal(
    board: SasakkiBoard, seat: int, choices: list[bool], guesses: Guesses, step: Step
) -> Array:
    deals = Deals(board, np.tile(guesses.hands, len(choices)))
    deals.reveal(np.repeat(choices, len(guesses.weights)))
    futures, edge = _Futures(deals, seat), OWN_EDGE * deals.multiplier
    worth = PlayOut(seat, guesses, step).after(futures, futures.usual())
    return np.asarray(worth + edge.reshape(worth.shape))


def after_moving(
    board: SasakkiBoard,
    seat: int,
    widest: int,
    moves: list[Move | None],
    guesses: Guesses,
    step: Step,
) -> Array:
    deals = Deals(board, np.tile(guesses.hands, len(moves)))
    encoded = [(seat, *(encode(move) if move else (0, 0))) for move in moves]
    first = np.repeat(np.array(encoded).T, len(guesses.weights), axis=1)
    if board.to_act != seat:
        first = np.where(first[1] != 0, first, usual_moves(deals, interrupts=False))
    futures = _Futures(deals, seat, 0 if widest else int(STRAGGLERS * first.shape[1]))
    return PlayOut(seat, guesses, step, widest).after(futures, first)


class _Futures(NamedTuple):
    """A move is a seat, a shape and a tally."""

    deals: Deals
    seat: int
    stragglers: int = 0
    """So many deals are not worth playing on for, and count as drawn."""

    def taken(self, rows: Array) -> "_Futures":
        deals = copy(self.deals)
        deals.keep(rows)
        return self._replace(deals=deals)

    def ended(self) -> Array | None:
        over = self.deals.are_over()
        ended = np.count_nonzero(over)
        return over | (len(over) - ended <= self.stragglers) if ended else None

    def worth(self) -> Array:
        return self.deals.scores(self.seat)

    def usual(self) -> Array:
        return np.array(usual_moves(self.deals))

    def turn_of(self, seat: int, moves: Array) -> Array:
        return np.asarray((moves[0] == seat) & ~IS_INTERRUPT[moves[1]])

    def options(self, rows: Array) -> tuple[Array, Array]:
        seats, top = self.deals.to_act[rows], self.deals.to_beat()[rows]
        legal = PLAYABLE[top] & held_in(self.deals.hands[seats, rows])
        legal[:, NOTHING] = top != 0
        of_row, moves = np.divmod(np.flatnonzero(legal), len(SHAPE))
        return np.bincount(of_row), np.array((seats[of_row], SHAPE[moves], CARDS[moves]))

    def play(self, moves: Array) -> Array:
        self.deals.play(*moves)
        return np.asarray(4 * moves[2] + moves[0])
