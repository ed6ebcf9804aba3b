"""Whole hands, from the few cards that a position names."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from cardtable.games.cards import NAMES, Card, Cards, by_suit, in_words, names_of, set_of
from cardtable.games.game import Game
from cardtable.games.seats import SEATS, BySeat
from cardtable.seeding.nodes import Node
from cardtable.seeding.notation import read_hand


class Wish(NamedTuple):
    cards: Cards = 0
    barred: Cards = 0
    """What the rest of the hand must not be filled with."""


def read_hands(node: Node, game: Game, deal_number: int) -> BySeat[Cards]:
    if isinstance(node.value, list):
        if len(node.value) > len(SEATS):
            raise node.error(f"there are 4 seats, not {len(node.value)}")
        given = list(enumerate(node.value))
    else:
        given = [(seat.number(0, 3), hand) for seat, hand in node.pairs()]
    wishes: dict[int, Wish] = {}
    size = game.pack.bit_count() // len(SEATS)
    for seat, hand in given:
        wish = Wish(*read_hand(hand))
        if seat in wishes:
            raise hand.error(f"seat {seat} is given twice")
        if foreign := wish.cards & ~game.pack:
            raise hand.error(f"{game.name}'s pack has no {in_words(names_of(foreign), 'or')}")
        if wish.cards.bit_count() > size:
            raise hand.error(f"a hand has {size} cards, not {wish.cards.bit_count()}")
        for other, earlier in wishes.items():
            if shared := wish.cards & earlier.cards:
                raise hand.error(f"seat {other} already has {in_words(names_of(shared), 'and')}")
        wishes[seat] = wish
    hands = filled(game.pack, deal_number, [wishes.get(seat, Wish()) for seat in SEATS])
    if hands is None:
        raise node.error('the other cards cannot be dealt: too many suits are ruled out by "no"')
    return hands


def filled(pack: Cards, deal_number: int, wishes: Sequence[Wish]) -> BySeat[Cards] | None:
    """Equal hands that grant the wishes, if there are any.

    Users' positions rely on which cards this adds, so it must always give the same answer.
    """
    size = pack.bit_count() // len(SEATS)
    added: list[list[Card]] = [[] for _ in SEATS]

    def room(seat: int) -> int:
        return size - wishes[seat].cards.bit_count() - len(added[seat])

    def give(card: Card, tried: set[int]) -> bool:
        """Find the card a seat, if need be by passing on one of that seat's other cards."""
        takers = [s for s in SEATS if s not in tried and not wishes[s].barred >> card & 1]
        tried.update(takers)
        for seat in sorted(takers, key=room, reverse=True):
            if not room(seat):
                passed_on = next((other for other in added[seat] if give(other, tried)), None)
                if passed_on is None:
                    continue
                added[seat].remove(passed_on)
            added[seat].append(card)
            return True
        return False

    rest = by_suit(pack & ~sum(wish.cards for wish in wishes))
    rest.sort(key=lambda card: hashlib.sha256(f"{deal_number}:{NAMES[card]}".encode()).digest())
    if not all(give(card, set()) for card in rest):
        return None
    return tuple(wish.cards | set_of(cards) for wish, cards in zip(wishes, added, strict=True))
