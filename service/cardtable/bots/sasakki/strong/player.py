"""Sasakki by learned judgement, with no search."""

import numpy as np

from cardtable.bots.sasakki.model import encode
from cardtable.bots.sasakki.strong.features import PLAYING, inputs_for, options_in
from cardtable.bots.sasakki.strong.moves import CARDS, REVEALING, SHAPE
from cardtable.bots.sasakki.strong.view import View, view_of
from cardtable.bots.sasakki.tallies import NUMBER
from cardtable.bots.strong.network import shipped
from cardtable.bots.strong.options import Judgement
from cardtable.games.cards import Cards
from cardtable.games.moves import PASS, REVEAL, Move, MoveKind
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.combinations import shape_of

NETWORKS = shipped(__package__)


def strong_move(board: SasakkiBoard, seat: int, hand: Cards) -> Move | None:
    legal = board.legal_moves(seat, hand)
    if REVEAL in legal and reveals(board, seat, hand):
        return REVEAL
    return _as_move(judge(view_of(board, seat, hand)).best()[0], legal)


def reveals(board: SasakkiBoard, seat: int, hand: Cards) -> bool:
    """For a seat that may."""
    return bool(judge(view_of(board, seat, hand, revealing=True)).best()[0] == REVEALING)


def judge(view: View) -> Judgement:
    options = options_in(view)
    if len(options.moves) == len(options.counts):
        return Judgement(*options, np.zeros(len(options.moves), np.float32))
    return Judgement(*options, NETWORKS[PLAYING](inputs_for(view, options)))


def chances(board: SasakkiBoard, seat: int, hand: Cards) -> dict[Move | None, float]:
    """How much it favours each distinct move other than the reveal, the best first."""
    legal, judged = board.legal_moves(seat, hand), judge(view_of(board, seat, hand))
    each = np.exp(judged.log_chances())
    order = np.argsort(-judged.logits, kind="stable")
    return {_as_move(judged.moves[at], legal): float(each[at]) for at in order}


def _as_move(number: int, legal: tuple[Move, ...]) -> Move | None:
    wanted = int(SHAPE[number]), int(CARDS[number])
    if not wanted[0]:
        return PASS if PASS in legal else None
    # A hand can have hundreds of moves, and their shapes are quicker to tell than their tallies.
    return next(
        move
        for move in legal
        if (shape := shape_of(move.cards))
        and (NUMBER[shape] == wanted[0] or move.kind is MoveKind.INTERRUPT)
        and encode(move) == wanted
    )
