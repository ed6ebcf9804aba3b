"""King by search: try each contract or card in many deals that fit what this seat knows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cardtable.bots.king.claiming import should_claim
from cardtable.bots.king.declaring import gain_by_shape, par
from cardtable.bots.king.habits import usual_cards
from cardtable.bots.king.model import Deals
from cardtable.bots.king.reading import guess
from cardtable.bots.king.steady import steady_move
from cardtable.bots.search.masks import Array
from cardtable.bots.search.rounds import Step, Work, best_option
from cardtable.games.cards import Cards, by_suit, highest, set_of, suit_of
from cardtable.games.king.board import PLAYS, KingBoard
from cardtable.games.king.contracts import PENALTY_CARDS
from cardtable.games.moves import CLAIM_REDEAL, Move

DECLARING = Work(deals=1500, rounds=2, play_outs=2000)
PLAYING = Work(deals=1600, rounds=2, play_outs=1200)

# A contract whose shape promises this much less than the best is not worth the search.
HOPELESS = 80


def expert_move(
    board: KingBoard, seat: int, hand: Cards, random_seed: int, enough: Callable[[], bool]
) -> Move:
    if should_claim(board, hand):
        return CLAIM_REDEAL
    guesses = partial(guess, board, seat, hand, np.random.default_rng(random_seed))
    if board.contract is None:
        play_out = partial(_after_declaring, board)
        return best_option(_declarations(board, hand), guesses, play_out, DECLARING, enough)
    play_out = partial(_after_playing, board, seat)
    return best_option(_plays(board, seat, hand), guesses, play_out, PLAYING, enough)


def _declarations(board: KingBoard, hand: Cards) -> list[Move]:
    legal = board.legal_moves(board.declarer, hand)
    gains = {move: gain_by_shape(board, hand, move) for move in legal}
    ranked = sorted(legal, key=lambda move: -gains[move])
    return [move for move in ranked if gains[move] > gains[ranked[0]] - HOPELESS]


def _plays(board: KingBoard, seat: int, hand: Cards) -> list[Move]:
    """The steady bot's card, and one of each other run of cards that are as good as each other."""
    assert board.contract is not None
    penalties = PENALTY_CARDS.get(board.contract, 0)
    rivals = ~hand & ~board.played | set_of(board.trick)
    distinct: dict[tuple[int, ...], Move] = {}
    for card in (highest(steady_move(board, seat, hand).cards), *by_suit(board.playable(hand))):
        kind = suit_of(card), (rivals & (1 << card) - 1).bit_count(), penalties >> card & 1
        distinct.setdefault(kind, PLAYS[card])
    return list(distinct.values())


def _after_declaring(board: KingBoard, declarations: list[Move], hands: Array, step: Step) -> Array:
    gains = []
    for move in declarations:
        assert move.contract is not None
        declared, _ = board.after(board.declarer, move, ())
        gains.append(
            _scores(Deals(declared, hands, board.declarer), step) - par(board, move.contract)
        )
    return np.array(gains)


def _after_playing(
    board: KingBoard, seat: int, plays: list[Move], hands: Array, step: Step
) -> Array:
    deals = Deals(board, np.tile(hands, len(plays)), seat)
    deals.play(np.repeat([move.cards for move in plays], hands.shape[1]))
    return _scores(deals, step).reshape(len(plays), -1)


def _scores(deals: Deals, step: Step) -> Array:
    while not deals.are_over:
        step()
        deals.play(usual_cards(deals))
    return deals.worth
