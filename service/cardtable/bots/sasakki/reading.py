"""Reading the others' hands from the sides shown, and from their plays, passes and silences."""

from itertools import cycle

import numpy as np

from cardtable.bots.sasakki.habits import usual_interrupts, usual_turns
from cardtable.bots.sasakki.model import Deals, encode
from cardtable.bots.sasakki.tallies import ALL_RANKS, RANKS_IN, tallies, tally
from cardtable.bots.search.dealing import imagine
from cardtable.bots.search.masks import Array
from cardtable.bots.search.rounds import Guesses, Step
from cardtable.games.cards import Cards, by_suit
from cardtable.games.moves import MoveKind
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.combinations import RED_TENS
from cardtable.games.sasakki.game import Sasakki
from cardtable.games.seats import SEATS, BySeat

# A move that the steady bot would not have made makes a deal less likely, never impossible.
ODD_MOVE = 1.0
ODD_SILENCE = 1.5


def guess(
    board: SasakkiBoard,
    seat: int,
    hand: Cards,
    rng: np.random.Generator,
    count: int,
    step: Step = lambda: None,
) -> Guesses:
    """The hands are tallies."""
    hands = tallies(imagine_hands(board, seat, hand, rng, count))
    gone = np.array([[tally(cards)] for cards in _played_by_seat(board)])
    return Guesses(hands, _surprise(board, seat, hands + gone, step))


def imagine_hands(
    board: SasakkiBoard, seat: int, hand: Cards, rng: np.random.Generator, count: int
) -> Array:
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
    return imagine(tuple(possible), board.card_counts, count, rng)


def _played_by_seat(board: SasakkiBoard) -> BySeat[Cards]:
    return tuple(sum(move.cards for s, move in board.history if s == seat) for seat in SEATS)


def _surprise(board: SasakkiBoard, seat: int, dealt: Array, step: Step) -> Array:
    count = dealt.shape[1]
    surprise = np.zeros(count)
    first_seat = next((s for s, move in board.history if move.kind.in_turn), board.to_act)
    replay = Deals(SasakkiBoard(board.rules, first_seat), dealt)
    for player, move in board.history:
        step()
        if move.kind is MoveKind.REVEAL:
            replay.reveal(slice(None))
            continue
        shape, cards = encode(move)
        if move.kind.in_turn and not replay.passes[0]:
            rows, silent = usual_interrupts(replay)
            surprise[rows[silent != seat]] += ODD_SILENCE
        if move.kind.in_turn and player != seat:
            surprise += ODD_MOVE * (RANKS_IN[usual_turns(replay)] != cards & ALL_RANKS)
        replay.play(*(np.full(count, value) for value in (player, shape, cards)))
    return surprise
