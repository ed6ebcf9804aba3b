"""The expert's endgames, held to a plain search on the real rules."""

from collections import defaultdict
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from cardtable.bots.king.expert import after_playing
from cardtable.bots.levels import Bot, choose
from cardtable.bots.sasakki.expert import after_moving
from cardtable.bots.sasakki.tallies import tallies
from cardtable.bots.search import styles
from cardtable.bots.search.rounds import Guesses
from cardtable.games.cards import by_suit, set_of
from cardtable.games.game import Knowledge
from cardtable.games.king.game import King
from tests.bots.support import KINGS, dealt, played_by, sasakki_ending

WIDE = 100_000


def guesses(hands, by_seat=(styles.STEADY,) * 4):
    return Guesses(hands, np.full(hands.shape[1], 1 / hands.shape[1]), np.eye(3)[list(by_seat)])


def best_total(deals, seat):
    """Over deals that the seat cannot tell apart, so that it must make one move in all of them."""
    board = deals[0].board
    if board.result:
        return sum(deal.board.result.scores[seat] for deal in deals)
    if board.to_act == seat:
        moves = deals[0].knowledge(seat).legal_moves()
        return max(best_total([deal.after(seat, m)[0] for deal in deals], seat) for m in moves)
    by_move = defaultdict(list)
    for deal in deals:
        move = choose(Bot.STEADY, deal.knowledge(board.to_act), Random())
        by_move[move].append(deal.after(board.to_act, move)[0])
    return sum(best_total(alike, seat) for alike in by_move.values())


def with_two_cards_swapped(deal, seat, rng):
    hands = list(deal.hands)
    one, other = rng.sample([s for s in range(4) if s != seat], 2)
    swapped = set_of(rng.choice(by_suit(hands[s])) for s in (one, other))
    hands[one] ^= swapped
    hands[other] ^= swapped
    return replace(deal, hands=tuple(hands))


def test_a_king_endgame_is_exact_and_uses_no_card_that_the_seat_has_not_seen():
    rng, beats_habits, is_below_peeking = Random(0), 0, 0
    for game in [King(), KINGS[-1]] * 12:
        turns = played_by(Bot.STEADY, dealt(game, rng), rng)[:-1]
        for deal in [turn for turn in turns if sum(turn.hands).bit_count() == 16]:
            board, seat, _ = knowledge = deal.knowledge(deal.board.to_act)
            deals = [with_two_cards_swapped(deal, seat, rng) for _ in range(6)]
            moves = list(knowledge.legal_moves())
            guessed = guesses(np.array([each.hands for each in deals]).T)
            found, usual = (
                after_playing(board, seat, None, widest, moves, guessed, int).sum(axis=1)
                for widest in (WIDE, 0)
            )
            after = [[each.after(seat, move)[0] for each in deals] for move in moves]
            assert found.tolist() == [best_total(each, seat) for each in after]
            peeking = [sum(best_total([one], seat) for one in each) for each in after]
            beats_habits += (found > usual).any()
            is_below_peeking += (found < peeking).any()
    assert min(beats_habits, is_below_peeking) > 0


@pytest.mark.parametrize(
    "hands",
    [
        ["4S 6H QD AD", "3C 5D 7H 9S JS", "8C", "5C KS"],
        ["3D 6S 9S", "4C 4D", "7H KS", "8D QC AH"],
        ["5C 6D 7H JD", "3C 8D 9H", "4S QS", "KC 4H"],
    ],
)
def test_a_sasakki_endgame_is_exact(hands):
    deal = sasakki_ending(hands, (0, 2))
    moves, known = list(deal.knowledge(0).legal_moves()), tallies(np.array([deal.hands]).T)
    found = after_moving(deal.board, 0, WIDE, moves, guesses(known), int)[:, 0]
    assert found.tolist() == [best_total([deal.after(0, move)[0]], 0) for move in moves]
    assert len(set(found)) > 1


def test_players_who_seem_to_play_at_random_are_played_out_so():
    rng = Random(0)
    start = dealt(King(), rng)
    board = played_by(Bot.STEADY, start, rng)[1].board
    seat, own = board.to_act, start.hands[board.to_act]
    rest = by_suit(King.pack & ~own)
    hands = []
    for _ in range(300):
        rng.shuffle(rest)
        others = iter(set_of(rest[at::3]) for at in range(3))
        hands.append([own if s == seat else next(others) for s in range(4)])
    moves = [choose(Bot.STEADY, Knowledge(board, seat, own), rng)]

    def score(style):
        guessed = guesses(
            np.array(hands).T, [styles.STEADY if s == seat else style for s in range(4)]
        )
        return after_playing(board, seat, None, 0, moves, guessed, int).mean()

    assert score(styles.RANDOM) > score(styles.STEADY) + 20
