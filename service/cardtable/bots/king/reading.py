"""Reading the others' hands from how they have played."""

from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np
from msgspec.structs import replace

from cardtable.bots.king.certainties import plays_so_far, possible_cards
from cardtable.bots.king.declaring import Worth, par, worth
from cardtable.bots.king.habits import usual_of
from cardtable.bots.king.model import Deals
from cardtable.bots.king.strong.features import ALL_DECLARATIONS
from cardtable.bots.king.strong.player import judge
from cardtable.bots.king.strong.view import WatchedDeals
from cardtable.bots.search.dealing import Dealer
from cardtable.bots.search.guessing import after_second_look, guesses
from cardtable.bots.search.masks import Array
from cardtable.bots.search.rounds import Guesses, Step
from cardtable.bots.search.styles import SENSIBLE, Evidence, chances_of, no_evidence
from cardtable.bots.strong.options import place_of_highest
from cardtable.games.cards import OF_SUIT, Cards, Suit, set_of
from cardtable.games.king.board import KingBoard
from cardtable.games.king.contracts import TRICKS
from cardtable.games.seats import SEATS

# The habits are the steady bot's exactly, so a card that differs all but rules that style out.
INEXACT = 0.003
# How much less a sensible declarer likes a contract for each point by which another suits better.
ODD_POINT = 0.03


def _by_holding(worth: Worth) -> Array:
    """`worth.of`, for every holding in one suit."""
    held = np.arange(1 << 13)[:, None] >> np.arange(13) & 1
    by_length = np.take(worth.lengths, held.sum(axis=1), mode="clip")
    return np.asarray(held @ worth.ranks + by_length, np.float32)


# By suit, holding and declaration.
WORTHS = [np.stack([_by_holding(worth(move, s)) for move in ALL_DECLARATIONS], 1) for s in Suit]


def guess(
    board: KingBoard,
    seat: int,
    hand: Cards,
    rng: np.random.Generator,
    counts: Sequence[int],
    step: Step = lambda: None,
) -> Guesses:
    if board.contract is None:
        dealer = Dealer(possible_cards(board, seat, hand), (TRICKS,) * 4)
        return guesses(dealer, no_evidence, seat, counts, rng)
    past = _Past(board, seat, step)
    sizes = tuple(TRICKS - cards.bit_count() for cards in past.gone)
    dealer = Dealer(possible_cards(board, seat, hand), sizes)
    return after_second_look(guesses(dealer, past.read, seat, counts, rng), past.judge, rng)


class _Past:
    """The other seats' turns so far, ready to be tried with any hands."""

    def __init__(self, board: KingBoard, seat: int, step: Step) -> None:
        self._board, self._seat, self._step = board, seat, step
        self._naming = _Naming(board)
        self.gone = [0, 0, 0, 0]
        self._turns: list[tuple[int, Cards, Cards, Deals]] = []
        start = KingBoard(
            board.rules, board.quotas, board.declarer, board.contract, board.trump_suit
        )
        replay = Deals(start, np.zeros((4, 1), np.int64), seat)
        for player, card, _ in plays_so_far(board):
            if player != seat:
                self._turns.append((player, self.gone[player], 1 << card, copy(replay)))
            self.gone[player] |= 1 << card
            replay.play(np.array([1 << card]))

    def read(self, hands: Array) -> Evidence:
        dealt, declarer = hands | np.array(self.gone)[:, None], self._board.declarer
        is_usual = np.empty((len(self._turns), hands.shape[1]), bool)
        options = np.empty(is_usual.shape, np.uint8)
        for number, (player, gone, card, turn) in enumerate(self._turns):
            self._step()
            turn.hands = np.broadcast_to(dealt[player] ^ gone, dealt.shape)
            legal = turn.legal()
            is_usual[number] = usual_of(turn, legal) == card
            options[number] = np.bitwise_count(legal)
        seats, chances = [turn[0] for turn in self._turns], chances_of(is_usual, options, INEXACT)
        if declarer != self._seat:
            seats.append(declarer)
            named = self._naming.chances(dealt[declarer])
            chances = np.hstack((chances, named[:, None]))
        return Evidence(np.array(seats), chances)

    def judge(self, hands: Array, seats: list[int]) -> Iterator[tuple[int, Array]]:
        """The strong bot's view of this trick and the one before."""
        earlier = self._board.tricks[:-1]
        latest = list(plays_so_far(self._board))[4 * len(earlier) :]
        since = [set_of(card for by, card, _ in latest if by == seat) for seat in SEATS]
        then = replace(
            self._board, tricks=earlier, trick=(), played=self._board.played ^ sum(since)
        )
        replay = WatchedDeals(then, hands | np.array(since)[:, None], self._seat)
        for player, card, _ in latest:
            self._step()
            if player in seats:
                judged = judge(replay.view())
                # Of a run of cards that are as good as each other, its option is the lowest.
                made = place_of_highest(judged.counts, judged.moves * (judged.moves <= 1 << card))
                yield player, np.exp(judged.log_chances()[made])
            replay.play(np.full(hands.shape[1], 1 << card))


class _Naming:
    """The declarer's choice among the contracts that were open."""

    def __init__(self, board: KingBoard) -> None:
        assert board.contract is not None
        quotas = board.quotas.before(board.declarer, board.contract)
        before = KingBoard(board.rules, quotas, board.declarer)
        moves = before.legal_moves(board.declarer, 0)
        self._open = [ALL_DECLARATIONS.index(move) for move in moves]
        self._pars = np.array(
            [[par(before, move.contract)] for move in moves if move.contract is not None],
            np.float32,
        )
        named = [(move.contract, move.trump_suit) for move in moves]
        self._named = named.index((board.contract, board.trump_suit))

    def chances(self, hands: Array) -> Array:
        """By style and hand: that it would have named the contract that it did."""
        worths = [WORTHS[suit].take(hands >> 13 * suit & OF_SUIT[0], axis=0) for suit in Suit]
        gains = np.add.reduce(worths).T[self._open] - self._pars
        regrets = gains.max(axis=0) - gains
        liking = np.exp(-ODD_POINT * regrets)
        chances = chances_of(regrets[self._named] == 0, np.array([len(gains)]), INEXACT)
        chances[SENSIBLE] = liking[self._named] / liking.sum(axis=0)
        return chances
