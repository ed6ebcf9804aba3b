"""Reading the others' hands from how they have played."""

from functools import lru_cache

import numpy as np

from cardtable.bots.king.certainties import plays_so_far, possible_cards
from cardtable.bots.king.declaring import KEY_SUIT, PLAIN_SUIT, Worth, par, worth
from cardtable.bots.king.habits import usual_cards
from cardtable.bots.king.model import Deals
from cardtable.bots.search.dealing import imagine
from cardtable.bots.search.masks import Array
from cardtable.bots.search.rounds import Guesses, Step
from cardtable.games.cards import OF_SUIT, Cards, Suit
from cardtable.games.king.board import KingBoard
from cardtable.games.king.contracts import TRICKS

# A card that the steady bot would not have played makes a deal less likely, never impossible.
ODD_CARD = 1.0
# So does each point by which another contract suits the declarer's hand better than the one named.
ODD_POINT = 0.03


def guess(
    board: KingBoard,
    seat: int,
    hand: Cards,
    rng: np.random.Generator,
    count: int,
    step: Step = lambda: None,
) -> Guesses:
    gone = [0, 0, 0, 0]
    for player, card, _ in plays_so_far(board):
        gone[player] |= 1 << card
    sizes = tuple(TRICKS - cards.bit_count() for cards in gone)
    hands = imagine(possible_cards(board, seat, hand), sizes, count, rng)
    return Guesses(hands, _surprise(board, seat, hands | np.array(gone)[:, None], step))


def _surprise(board: KingBoard, seat: int, dealt: Array, step: Step) -> Array:
    surprise = np.zeros(dealt.shape[1])
    if board.contract is None:
        return surprise
    if seat != board.declarer:
        surprise += ODD_POINT * _regret(board, dealt[board.declarer])

    start = KingBoard(board.rules, board.quotas, board.declarer, board.contract, board.trump_suit)
    replay = Deals(start, dealt, seat)
    for player, card, _ in plays_so_far(board):
        step()
        if player != seat:
            surprise += ODD_CARD * (usual_cards(replay) != 1 << card)
        replay.play(np.full(len(surprise), 1 << card))
    return surprise


def _regret(board: KingBoard, hands: Array) -> Array:
    """By how much the best contract that the declarer could have named beats the one named."""
    assert board.contract is not None
    quotas = board.quotas.before(board.declarer, board.contract)
    before = KingBoard(board.rules, quotas, board.declarer)
    holdings = {suit: hands >> 13 * suit & OF_SUIT[0] for suit in Suit}
    gains = {}
    for move in before.legal_moves(board.declarer, 0):
        assert move.contract is not None
        score = sum(_by_holding(worth(move, suit))[holdings[suit]] for suit in Suit)
        gains[move.contract, move.trump_suit] = score - par(before, move.contract)
    return np.asarray(
        np.max(list(gains.values()), axis=0) - gains[board.contract, board.trump_suit]
    )


@lru_cache(maxsize=len(PLAIN_SUIT) + len(KEY_SUIT))
def _by_holding(worth: Worth) -> Array:
    """`worth.of`, for every holding in one suit."""
    held = np.arange(1 << 13)[:, None] >> np.arange(13) & 1
    by_length = np.take(worth.lengths, held.sum(axis=1), mode="clip")
    return np.asarray((held * worth.ranks).sum(axis=1) + by_length)
