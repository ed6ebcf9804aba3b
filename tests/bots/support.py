"""Positions for the bots' tests."""

from itertools import product
from random import Random

from msgspec.structs import replace

from cardtable.bots.arena import positions
from cardtable.bots.levels import Bot, choose
from cardtable.games.cards import BY_NAME, FULL_PACK, by_suit, named, names_of, set_of
from cardtable.games.game import Deal, Knowledge
from cardtable.games.king.board import KingBoard
from cardtable.games.king.game import King
from cardtable.games.king.quotas import Quotas
from cardtable.games.king.rules import KingRules
from cardtable.games.king.tricks import Trick
from cardtable.games.moves import PASS, REVEAL, Move, MoveKind
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.game import Sasakki
from cardtable.games.sasakki.rules import SasakkiRules
from cardtable.games.shuffle import shuffled_hands

# The house rules from this one on leave the play of the cards alone.
_OF_THE_MATCH = KingRules._fields.index("make_king_tricks")
KINGS = [King(KingRules(*on)) for on in product((False, True), repeat=_OF_THE_MATCH)]
SASAKKIS = [
    Sasakki(SasakkiRules(*on)) for on in product((False, True), repeat=len(SasakkiRules._fields))
]


def dealt(game, rng, results=()):
    hands = shuffled_hands(game.pack, rng.randbytes(32), "")
    return Deal(game.start(hands, results), hands, hands)


def played_by(bot, deal, rng):
    """Every position of the deal, with the bot in all four seats."""
    return list(positions(deal, (lambda knowledge: choose(bot, knowledge, rng),) * 4))


def king_turn(contract, hand, trick="", trump_suit=None, played=""):
    """What the player knows whose turn it is, after seat 0 has led to the trick."""
    cards = tuple(BY_NAME[name] for name in trick.split())
    seen = set_of(cards) | named(played)
    quotas = Quotas().after(0, contract)
    board = KingBoard(KingRules(), quotas, 0, contract, trump_suit, trick=cards, played=seen)
    return Knowledge(board, len(cards), named(hand))


def king_ending(contract, hand, unseen, trick="", trump_suit=None, earlier=()):
    """The same, late in a deal. Of the tricks before, only the `earlier` ones are spelled out."""
    board, seat, held = king_turn(contract, hand, trick, trump_suit)
    told = [Trick(0, tuple(BY_NAME[name] for name in cards.split()), 0) for cards in earlier]
    untold = [Trick(0, (BY_NAME["AS"],) * 4, 0)] * (13 - held.bit_count() - len(told))
    played = FULL_PACK & ~held & ~named(unseen)
    return Knowledge(replace(board, tricks=(*untold, *told), played=played), seat, held)


def sasakki_ending(hands, reds, *moves):
    """Seat 0 leads, the sides are known, and all other cards are gone, the red tens among them."""
    held = tuple(named(hand) for hand in hands)
    counts = tuple(hand.bit_count() for hand in held)
    board = SasakkiBoard(
        SasakkiRules(),
        to_act=0,
        window=None,
        card_counts=counts,
        played=Sasakki.pack & ~sum(held),
        finish_order=tuple(seat for seat in range(4) if not counts[seat]),
        red_seats=reds,
    )
    tens = dict(zip(reds, map(named, ("10H", "10D")), strict=False))
    first = tuple(hand | tens.get(seat, 0) for seat, hand in enumerate(held))
    return _after(Deal(board, held, first), moves)


def sasakki_deal(hands, *moves):
    """Seat 0 leads. Hands are filled up with the cards not named; a move is (seat, its words)."""
    held = [named(hand) for hand in hands]
    spare = by_suit(Sasakki.pack & ~sum(held))
    Random(0).shuffle(spare)
    full = tuple(hand | set_of(spare.pop() for _ in range(12 - hand.bit_count())) for hand in held)
    return _after(Deal(Sasakki().start(full, [], 0), full, full), moves)


def _after(deal, moves):
    for seat, words in moves:
        move = {"pass": PASS, "reveal": REVEAL}.get(words) or Move(MoveKind.PLAY, named(words))
        deal, _ = deal.after(seat, move)
    return deal


def in_words(move):
    if move is None:
        return "decline"
    cards = " ".join(names_of(move.cards))
    return cards if move.kind is MoveKind.PLAY else f"{move.kind.value} {cards}".strip()


def steady(knowledge):
    return in_words(choose(Bot.STEADY, knowledge, Random(0)))
