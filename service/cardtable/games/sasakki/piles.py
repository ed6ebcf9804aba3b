"""The top play of a pile, and the interrupts on it."""

from typing import NamedTuple

from cardtable.games.cards import OF_RANK, RANK_NAMES, Cards, highest, rank_of
from cardtable.games.sasakki.combinations import RED_TENS, Combination, Shape
from cardtable.games.sasakki.rules import SasakkiRules


class Pile(NamedTuple):
    seat: int
    cards: Cards
    shape: Shape


class Interrupt(NamedTuple):
    combination: Combination
    size: int


INTERRUPT_ON = {
    Combination.SINGLE: Interrupt(Combination.INTERRUPT_PAIR, 2),
    Combination.INTERRUPT_PAIR: Interrupt(Combination.FOURTH_CARD, 1),
}


def pile_of(seat: int, cards: Cards, combination: Combination) -> Pile:
    top = max(rank for rank, of_rank in enumerate(OF_RANK) if cards & of_rank)
    return Pile(seat, cards, Shape(combination, top, cards.bit_count()))


def can_be_interrupted(pile: Pile, played: Cards) -> bool:
    """Whether anyone could interrupt, judged by the played cards alone."""
    interrupt = INTERRUPT_ON.get(pile.shape.combination)
    unplayed = OF_RANK[pile.shape.rank] & ~played
    return interrupt is not None and unplayed.bit_count() >= interrupt.size


def interrupt_objection(
    rules: SasakkiRules, pile: Pile | None, seat: int, cards: Cards
) -> str | None:
    """Why the seat may not interrupt with these cards, if it may not."""
    if pile is None or pile.shape.combination not in INTERRUPT_ON:
        return "You can interrupt only while a single or an interrupt pair is the top play"
    interrupt = INTERRUPT_ON[pile.shape.combination]
    rank = rank_of(highest(pile.cards))
    if cards & ~OF_RANK[rank] or cards.bit_count() != interrupt.size:
        needed = "the fourth card" if interrupt.size == 1 else "exactly two cards"
        return f"To interrupt now you need {needed} of rank {RANK_NAMES[rank]}"
    if interrupt.combination is Combination.INTERRUPT_PAIR:
        if rules.forbid_own_interrupt and seat == pile.seat:
            return "At this table you may not interrupt your own single"
        if rules.forbid_red_pig_interrupt and cards == RED_TENS:
            return "At this table the two red tens may not be an interrupt pair"
    return None
