"""King by search: try each contract or card in many deals that fit what this seat knows."""

from collections.abc import Callable
from functools import partial
from math import log
from typing import NamedTuple

import numpy as np

from cardtable.bots.king import placing
from cardtable.bots.king.claiming import should_claim
from cardtable.bots.king.declaring import par
from cardtable.bots.king.habits import usual_cards
from cardtable.bots.king.model import Deals
from cardtable.bots.king.reading import guess
from cardtable.bots.king.strong.features import distinct_cards
from cardtable.bots.king.strong.player import chances, declaration_gains
from cardtable.bots.search.masks import Array
from cardtable.bots.search.play_outs import PlayOut
from cardtable.bots.search.rounds import Guesses, Step, Work, best_option
from cardtable.bots.standing import Standing
from cardtable.games.cards import Cards
from cardtable.games.king.board import KingBoard
from cardtable.games.moves import CLAIM_REDEAL, Move

DECLARING = Work(deals=(900,), rounds=(200, 700), trust=0.004)
PLAYING = Work(deals=(400, 1000), rounds=(300,), trust=0.02, trust_among_strangers=0.08)
ENDING = Work(deals=(400, 1300), rounds=(80,), trust=0.02, trust_among_strangers=0.08)

# With this many cards, the seat's own play is searched to the end, in at most so many lines.
ENDGAME, WIDEST = 8, 12_000
MOST_CARDS = 5
# Before the endgame the search seldom knows better than strong, and leaves out a card that strong
# favours this much less than its best.
LONG_SHOT = 0.02
# A contract that promises this much less than the best is not worth the search.
HOPELESS = 60


def expert_move(
    board: KingBoard,
    seat: int,
    hand: Cards,
    random_seed: int,
    enough: Callable[[], bool],
    standing: Standing | None = None,
) -> Move:
    if should_claim(board, hand):
        return CLAIM_REDEAL
    rng = np.random.default_rng(random_seed)
    guesses = partial(guess, board, seat, hand, rng)
    if board.contract is None:
        gains = declaration_gains(board, hand)
        hopeful = {
            move: gain for move, gain in gains.items() if gain > max(gains.values()) - HOPELESS
        }
        play_out = partial(after_declaring, board, standing)
        return best_option(hopeful, guesses, play_out, DECLARING, rng, enough)
    favoured = list(chances(board, seat, hand).items())[:MOST_CARDS]
    is_ending = hand.bit_count() <= ENDGAME
    least = 0 if is_ending else LONG_SHOT * favoured[0][1]
    leanings = {move: log(chance + 1e-4) for move, chance in favoured if chance >= least}
    play_out = partial(after_playing, board, seat, standing, WIDEST * is_ending)
    return best_option(leanings, guesses, play_out, ENDING if is_ending else PLAYING, rng, enough)


def after_declaring(
    board: KingBoard, standing: Standing | None, moves: list[Move], guesses: Guesses, step: Step
) -> Array:
    gains = []
    for move in moves:
        assert move.contract is not None
        declared, _ = board.after(board.declarer, move, ())
        deals = Deals(declared, guesses.hands, board.declarer)
        while not deals.are_over:
            step()
            deals.play(usual_cards(deals))
        worth = placing.worth(declared, board.declarer, standing, deals)
        gains.append(worth - par(board, move.contract))
    return np.array(gains)


def after_playing(
    board: KingBoard,
    seat: int,
    standing: Standing | None,
    widest: int,
    moves: list[Move],
    guesses: Guesses,
    step: Step,
) -> Array:
    deals = Deals(board, np.tile(guesses.hands, len(moves)), seat)
    futures = _Futures(deals, seat, partial(placing.worth, board, seat, standing))
    cards = np.repeat([move.cards for move in moves], len(guesses.weights))
    return PlayOut(seat, guesses, step, widest).after(futures, cards)


class _Futures(NamedTuple):
    deals: Deals
    seat: int
    appraise: Callable[[Deals], Array]

    def taken(self, rows: Array) -> "_Futures":
        return self._replace(deals=self.deals.taken(rows))

    def ended(self) -> Array | None:
        """To play on a deal that is over changes no score, so a few are not worth the sorting."""
        deals = self.deals
        if deals.place:
            return None
        ended: Array = deals.unplayed & (deals.penalties or -1) == 0
        return ended if 4 * np.count_nonzero(ended) > len(ended) else None

    def worth(self) -> Array:
        return self.appraise(self.deals)

    def usual(self) -> Array:
        return usual_cards(self.deals)

    def turn_of(self, seat: int, moves: Array) -> Array:
        return np.asarray(self.deals.own_place == (self.deals.place + self.seat - seat) % 4)

    def options(self, rows: Array) -> tuple[Array, Array]:
        deals = self.deals
        live = deals.unplayed | deals.trick if deals.place else deals.unplayed
        return distinct_cards(deals.legal()[rows], live[rows], deals.penalties)

    def play(self, moves: Array) -> Array:
        self.deals.play(moves)
        return moves
