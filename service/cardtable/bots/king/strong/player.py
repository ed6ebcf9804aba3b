"""King by learned judgement, with no search."""

import numpy as np

from cardtable.bots.king.claiming import should_claim
from cardtable.bots.king.declaring import MAKING_KING, TRUMP_LUCK, par
from cardtable.bots.king.strong.features import (
    ALL_DECLARATIONS,
    DECLARING,
    UNIT,
    declaring_inputs,
    inputs_for,
    network_for,
    options_in,
)
from cardtable.bots.king.strong.view import View, view_of
from cardtable.bots.strong.network import shipped
from cardtable.bots.strong.options import Judgement
from cardtable.games.cards import Cards
from cardtable.games.king.board import KingBoard
from cardtable.games.king.contracts import POINTS
from cardtable.games.moves import CLAIM_REDEAL, Contract, Move, MoveKind

NETWORKS = shipped(__package__)


def strong_move(board: KingBoard, seat: int, hand: Cards) -> Move:
    if board.contract is None:
        return next(iter(declaration_gains(board, hand)))
    if should_claim(board, hand):
        return CLAIM_REDEAL
    return Move(MoveKind.PLAY, int(judge(view_of(board, seat, hand)).best()[0]))


def judge(view: View) -> Judgement:
    options = options_in(view)
    if len(options.moves) == len(options.counts):
        return Judgement(*options, np.zeros(len(options.moves), np.float32))
    return Judgement(*options, NETWORKS[network_for(view.contract)](inputs_for(view, options)))


def chances(board: KingBoard, seat: int, hand: Cards) -> dict[Move, float]:
    """How much it favours each distinct card, the best first."""
    judged = judge(view_of(board, seat, hand))
    each = np.exp(judged.log_chances())
    order = np.argsort(-judged.logits, kind="stable")
    return {Move(MoveKind.PLAY, int(judged.moves[at])): float(each[at]) for at in order}


def declaration_gains(board: KingBoard, hand: Cards) -> dict[Move, float]:
    """By how many points it expects each open contract to beat its par, the best first."""
    moves = board.legal_moves(board.declarer, hand)
    numbers = np.array([ALL_DECLARATIONS.index(move) for move in moves])
    scores = UNIT * NETWORKS[DECLARING](declaring_inputs(np.full(len(moves), hand), numbers))
    gains = {}
    for move, score in zip(moves, scores.tolist(), strict=True):
        assert move.contract is not None
        if move.contract is Contract.TRUMP and (tricks := board.rules.make_king_tricks):
            score += MAKING_KING * TRUMP_LUCK.cdf(score - POINTS[Contract.TRUMP] * (tricks - 0.5))
        gains[move] = score - par(board, move.contract)
    return dict(sorted(gains.items(), key=lambda gain: -gain[1]))
