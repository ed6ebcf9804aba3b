"""Sasakki by search: try each move in many deals that fit what this seat knows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cardtable.bots.sasakki.habits import usual_moves
from cardtable.bots.sasakki.model import Deals, encode
from cardtable.bots.sasakki.reading import guess
from cardtable.bots.sasakki.steady import steady_move
from cardtable.bots.search.masks import Array
from cardtable.bots.search.rounds import Step, Work, best_option
from cardtable.games.cards import Cards
from cardtable.games.moves import REVEAL, Move
from cardtable.games.sasakki.board import SasakkiBoard

REVEALING = Work(deals=500, rounds=1, play_outs=1000)
PLAYING = Work(deals=2000, rounds=2, play_outs=1200)

# The expert does about this much better than its own play-outs, and a reveal doubles that too.
OWN_EDGE = 0.3


def expert_move(
    board: SasakkiBoard, seat: int, hand: Cards, random_seed: int, enough: Callable[[], bool]
) -> Move | None:
    legal = board.legal_moves(seat, hand)
    usual = steady_move(board, seat, hand)
    guesses = partial(guess, board, seat, hand, np.random.default_rng(random_seed))
    if REVEAL in legal:
        choices = [usual == REVEAL, usual != REVEAL]
        if best_option(choices, guesses, partial(_after_reveal, board, seat), REVEALING, enough):
            return REVEAL

    # Moves that differ only in suits are one option. To decline is the option of no cards.
    distinct: dict[tuple[int, int], Move | None] = {}
    for move in (usual, *legal, *([] if board.to_act == seat else [None])):
        if move != REVEAL:
            distinct.setdefault(encode(move) if move else (0, 0), move)
    play_out = partial(_after_moving, board, seat)
    return distinct[best_option(list(distinct), guesses, play_out, PLAYING, enough)]


def _after_reveal(
    board: SasakkiBoard, seat: int, choices: list[bool], hands: Array, step: Step
) -> Array:
    deals = Deals(board, np.tile(hands, len(choices)))
    deals.reveal(np.repeat(choices, hands.shape[1]))
    edge = OWN_EDGE * deals.multiplier
    gains: Array = _scores(deals, seat, step) + edge
    return gains.reshape(len(choices), -1)


def _after_moving(
    board: SasakkiBoard, seat: int, moves: list[tuple[int, int]], hands: Array, step: Step
) -> Array:
    deals = Deals(board, np.tile(hands, len(moves)))
    shapes, cards = np.repeat(moves, hands.shape[1], axis=0).T
    mine = np.full(len(shapes), seat), shapes, cards
    if board.to_act == seat:
        deals.play(*mine)
    else:
        theirs = usual_moves(deals, interrupts=False)
        deals.play(*np.where(shapes != 0, mine, theirs))
    return _scores(deals, seat, step).reshape(len(moves), -1)


def _scores(deals: Deals, seat: int, step: Step) -> Array:
    scores = np.zeros(len(deals.to_act))
    rows = np.arange(len(scores))
    while True:
        if (over := deals.are_over()).any():
            scores[rows] = deals.scores(seat)
            going = np.flatnonzero(~over)
            if not going.size:
                return scores
            deals.keep(going)
            rows = rows[going]
        step()
        deals.play(*usual_moves(deals))
