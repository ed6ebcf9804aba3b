"""Hands that lead to each kind of void deal or to making King, and ways to play them."""

from functools import cache
from itertools import count
from random import Random

from cardtable.games.cards import FULL_PACK, OF_SUIT, Suit, by_suit, named, set_of
from cardtable.games.game import VoidCause
from cardtable.games.king.board import DECLARATIONS
from cardtable.games.king.game import King
from cardtable.games.king.redeals import HONOURS
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import CLAIM_REDEAL, Contract, Move, MoveKind
from cardtable.games.shuffle import shuffled_hands
from tests.games.matches import Match

REDEALS = KingRules(redeal_without_honours=True, redeal_bare_heart=True, redeal_split_queens=True)
SPADES, NO_KING = DECLARATIONS[Contract.TRUMP][Suit.SPADES], DECLARATIONS[Contract.NO_KING][0]
NO_HONOURS = "2C 3C 2D 3D 4D 5D 6D 7D 2H 3H 4H 9S 10S"
BARE_KING = "2C 3C 2D 3D 4D 5D 6D JD KH 2S 3S 9S 10S"
SPLIT_QUEENS = (
    "AC 2C 2D 3D QH 4H 4S",
    "QC AD 4D 2H 3H 5S",
    "3C QD 5D AH 5H 2S QS",
    "4C 6D 7D 6H 7H AS 3S",
)
A_SUIT_EACH = OF_SUIT[::-1]
"""Seat 0 has the spades."""


def plays(names):
    return [Move(MoveKind.PLAY, named(name)) for name in names.split()]


def hands_with(*names):
    """Four whole hands, with these cards in the first of them."""
    held = [named(each) for each in (*names, "", "", "")[:4]]
    spare = by_suit(FULL_PACK & ~sum(held))
    Random(0).shuffle(spare)
    return tuple(hand | set_of(spare.pop() for _ in range(13 - hand.bit_count())) for hand in held)


# The hands, from the declarer's on, and every move.
VOID_DEALS = {
    VoidCause.NO_HONOURS: (hands_with("AC", NO_HONOURS), [SPADES, *plays("AC"), CLAIM_REDEAL]),
    VoidCause.BARE_HEART: (hands_with("AC", BARE_KING), [NO_KING, *plays("AC"), CLAIM_REDEAL]),
    VoidCause.SPLIT_QUEENS: (
        hands_with(*SPLIT_QUEENS),
        [
            *DECLARATIONS[Contract.NO_QUEENS],
            *plays("AC QC 3C 4C 2D AD QD 6D 2H AH 6H QH QS AS 4S 5S"),
        ],
    ),
}


def new_match(rules=REDEALS, deal_count=2, random_seed=0, **settings):
    return Match(King(rules), Random(random_seed), deal_count, **settings)


def make(match, *moves):
    for move in moves:
        match.move(match.table.to_act, move)


def deal_to(match, hands, declarer=0, *, named_by_portal=True):
    turned = tuple(hands[(seat - declarer) % 4] for seat in range(4))
    match.deal(hands=turned, first_seat=declarer if named_by_portal else None)


def void_a_deal(match, cause, declarer=0):
    hands, moves = VOID_DEALS[cause]
    deal_to(match, hands, declarer)
    make(match, *moves)


def deal_a_hopeless_hand(match):
    """Shuffle with an entropy that gives seat 1 no honour, and play up to its chance to claim."""
    entropy = _unlucky_entropy(match.table.next_seed)
    match.deal(entropy=entropy, first_seat=0)
    make(match, SPADES)
    match.move(*match.moves()[0])


@cache
def _unlucky_entropy(shuffle_seed):
    tried = map(str, count())
    return next(e for e in tried if not shuffled_hands(FULL_PACK, shuffle_seed, e)[1] & HONOURS)


def play_out(match):
    """Finish the deal in play, without a claim."""
    while match.table.turn:
        match.move(*match.rng.choice([each for each in match.moves() if each[1] != CLAIM_REDEAL]))
