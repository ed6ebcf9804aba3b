"""Reading the others' hands from the sides shown, and from their plays, passes and silences."""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import cycle

import numpy as np

from cardtable.bots.sasakki.habits import (
    RANKS_OVER,
    TO_MATCH,
    usual_interrupts,
    usual_reveals,
    usual_turns,
)
from cardtable.bots.sasakki.model import INTERRUPT, SEAT_BITS, Deals, encode
from cardtable.bots.sasakki.strong.moves import CARDS
from cardtable.bots.sasakki.strong.player import judge
from cardtable.bots.sasakki.strong.view import WatchedDeals
from cardtable.bots.sasakki.tallies import (
    ALL_RANKS,
    RANKS_IN,
    REDS,
    SIZE,
    SIZE_SHIFT,
    tallies,
    tally,
)
from cardtable.bots.search.dealing import Dealer
from cardtable.bots.search.guessing import after_second_look, guesses
from cardtable.bots.search.masks import Array
from cardtable.bots.search.rounds import Guesses, Step
from cardtable.bots.search.styles import Evidence, chances_of
from cardtable.bots.strong.options import starts
from cardtable.games.cards import OF_RANK, Cards, by_suit
from cardtable.games.moves import MoveKind
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.combinations import RED_TENS
from cardtable.games.sasakki.game import Sasakki
from cardtable.games.seats import SEATS, BySeat

# The habits miss some of the steady bot's moves, such as those that break up a bomb.
INEXACT = 0.06
# For each style, the chance that it lets an interrupt go by which steady would have made.
ODD_SILENCE = np.array([0.02, 0.3, 0.5], np.float32)[:, None, None]
LATEST_TURNS = 4
# The habits are quickest on about this many deals at a time.
AT_ONCE = 6000

ALIKE = (RED_TENS, *(cards & ~RED_TENS for cards in OF_RANK))
_FACE_UP = ("to_act", "top", "top_seat", "passes", "out", "first_out", "known_red", "multiplier")


def guess(
    board: SasakkiBoard,
    seat: int,
    hand: Cards,
    rng: np.random.Generator,
    counts: Sequence[int],
    step: Step = lambda: None,
) -> Guesses:
    """The hands are tallies."""
    dealer = Dealer(possible_cards(board, seat, hand), board.card_counts, ALIKE)
    past = _Past(board, seat, step)
    found = guesses(dealer, past.read, seat, counts, rng)
    return after_second_look(found._replace(hands=tallies(found.hands)), past.judge, rng)


def possible_cards(board: SasakkiBoard, seat: int, hand: Cards) -> BySeat[Cards]:
    unseen = Sasakki.pack & ~board.played & ~hand
    possible = [unseen] * len(SEATS)
    if board.multiplier > 1:
        # A reveal shows who has the red tens. Which of two seats has which makes no difference.
        gone = _played_by_seat(board)
        holders = [s for s in board.red_seats if s != seat and not gone[s] & RED_TENS]
        possible = [unseen & ~RED_TENS] * len(SEATS)
        for ten, holder in zip(by_suit(unseen & RED_TENS), cycle(holders or board.red_seats)):
            possible[holder] |= 1 << ten
    possible[seat] = hand
    return tuple(possible)


def _played_by_seat(board: SasakkiBoard) -> BySeat[Cards]:
    return tuple(sum(move.cards for s, move in board.history if s == seat) for seat in SEATS)


class _Past:
    """The turns so far, ready to be tried with any hands."""

    def __init__(self, board: SasakkiBoard, seat: int, step: Step) -> None:
        self._board, self._seat, self._step = board, seat, step
        self._gone = np.array([[tally(cards)] for cards in _played_by_seat(board)])
        first_seat = next((s for s, move in board.history if move.kind.in_turn), board.to_act)
        # A seat that still has cards is given one of no rank, which keeps it in the deal.
        self._spare = np.sign(board.card_counts)[:, None] << SIZE_SHIFT
        self._start = SasakkiBoard(board.rules, first_seat)
        self._model = Deals(self._start, self._gone + self._spare)
        self._model.red |= sum(1 << s for s in board.red_seats) * (board.multiplier > 1)
        turns, played = [], []
        for player, move in board.history:
            if move.kind is MoveKind.REVEAL:
                self._model.reveal(slice(None))
                continue
            shape, cards = encode(move)
            if move.kind.in_turn:
                turns.append(self._state())
                played.append(cards & ALL_RANKS)
            self._model.play(*np.array([[player, shape, cards]]).T)
        # Its move is made only if nobody interrupts first.
        if board.to_act == seat:
            turns.append(self._state())
            played.append(0)
        self._turns = np.array(turns, np.int64).reshape(-1, len(_FACE_UP) + len(SEATS)).T
        to_act, top, _, passes, *_ = self._turns
        self._theirs = np.flatnonzero(to_act != seat)
        self._played = np.array(played, np.int64)[self._theirs, None]
        self._offers = np.flatnonzero((INTERRUPT[top] != 0) & (passes == 0))

    def read(self, cards: Array) -> Evidence:
        hands = tallies(cards)
        seats = [*self._turns[0, self._theirs], *SEATS]
        chances = [self._of_turns(hands), self._of_silences(hands)]
        if len(self._turns.T) or self._board.history:
            seats += SEATS
            chances.append(self._of_reveals(hands + self._gone))
        theirs = np.flatnonzero(np.array(seats) != self._seat)
        return Evidence(np.array(seats)[theirs], np.hstack(chances).take(theirs, axis=1))

    def judge(self, hands: Array, seats: list[int]) -> Iterator[tuple[int, Array]]:
        """The strong bot's view of the last few turns of these seats."""
        history, every = self._board.history, np.arange(hands.shape[1])
        theirs = [at for at, (by, move) in enumerate(history) if by in seats and move.kind.in_turn]
        replay = WatchedDeals(self._start, hands + self._gone)
        for at, (player, move) in enumerate(history):
            self._step()
            if move.kind is MoveKind.REVEAL:
                replay.reveal(slice(None))
                continue
            players, shapes, cards = np.array([[player, *encode(move)]]).T.repeat(
                len(every), axis=1
            )
            if at in theirs[-LATEST_TURNS:]:
                judged = judge(replay.view(every, players))
                made = np.exp(judged.log_chances()) * (CARDS[judged.moves] == cards[0])
                yield player, np.add.reduceat(made, starts(judged.counts))
            replay.play(players, shapes, cards)

    def _state(self) -> list[int]:
        face_up = (getattr(self._model, name)[0] for name in _FACE_UP)
        return [*face_up, *(self._model.hands - self._spare)[:, 0]]

    def _deals(self, turns: Array, hands: Array) -> Deals:
        """Every guess at each of these turns."""
        self._step()
        deals, states = copy(self._model), self._turns[:, turns]
        for name, values in zip(_FACE_UP, states, strict=False):
            setattr(deals, name, values.repeat(hands.shape[1]))
        deals.hands = (states[-len(SEATS) :, :, None] + hands[:, None]).reshape(len(SEATS), -1)
        deals.red = np.tile((SEAT_BITS * (hands + self._gone & REDS != 0)).sum(axis=0), len(turns))
        return deals

    def _of_turns(self, hands: Array) -> Array:
        shape = len(self._theirs), hands.shape[1]
        is_usual, options = np.empty(shape, bool), np.empty(shape, np.uint8)
        at_once = max(1, AT_ONCE // hands.shape[1])
        for start in range(0, len(self._theirs), at_once):
            some = slice(start, start + at_once)
            deals = self._deals(self._theirs[some], hands)
            usual = usual_turns(deals)
            is_usual[some] = RANKS_IN[usual].reshape(-1, shape[1]) == self._played[some]
            options[some] = _options(deals, usual).reshape(-1, shape[1])
        return chances_of(is_usual, np.maximum(options, 1 + ~is_usual), INEXACT)

    def _of_silences(self, hands: Array) -> Array:
        rows, seats = usual_interrupts(self._deals(self._offers, hands))
        missed = np.bincount(seats * hands.shape[1] + rows % hands.shape[1], minlength=hands.size)
        return np.asarray(ODD_SILENCE ** missed.reshape(hands.shape).astype(np.float32))

    def _of_reveals(self, dealt: Array) -> Array:
        """Once one seat has revealed, nothing shows whether another would have."""
        would, options = usual_reveals(dealt), 1 + (dealt & REDS != 0)
        if self._board.multiplier == 1:
            return chances_of(~would, options, INEXACT)
        revealer = 1 << self._board.history[0][0] == SEAT_BITS
        return np.where(revealer, chances_of(would, options, INEXACT), np.float32(1))


def _options(deals: Deals, usual: Array) -> Array:
    """Roughly how many moves the player to act has."""
    hands, top = deals.hands_of(deals.to_act), deals.to_beat()
    higher = np.bitwise_count(hands + TO_MATCH[top] & RANKS_OVER[top]) * (SIZE[top] <= 2)
    return np.where(top == 0, hands >> SIZE_SHIFT, 1 + np.maximum(higher, usual != 0))
