"""Roughly the move that the steady bot would make, in every deal of the model at once."""

import numpy as np

from cardtable.bots.sasakki import steady
from cardtable.bots.sasakki.model import INTERRUPT, SEAT_BITS, Deals
from cardtable.bots.sasakki.planning import BOMB_COST
from cardtable.bots.sasakki.plans import (
    COST,
    FIRST,
    FIRST_BUT_SINGLES,
    KEY,
    PER_CARD,
    PLAYS,
    keys_and_bombs,
)
from cardtable.bots.sasakki.tallies import (
    ALL_RANKS,
    BLACK_PIG,
    BLACK_SHIFT,
    BOMBS,
    NUMBER,
    PLAIN,
    RANKS,
    RANKS_IN,
    RED_PIG,
    REDS,
    SHAPES,
    SIZE,
    SIZE_SHIFT,
    by_number,
    cards_for,
    one,
)
from cardtable.bots.search.masks import Array, either, lowest, position
from cardtable.games.sasakki.combinations import Shape, beats

EACH_RANK = sum(map(one, RANKS))


def _plain_over(top: Shape) -> list[int]:
    higher = [NUMBER[shape] for shape in PLAIN if beats(shape, top)]
    return higher + [0] * (len(RANKS) - 1 - len(higher))


# By choice and top play, from the lowest up and filled up with passes.
PLAIN_OVER = np.array([[0] * (len(RANKS) - 1), *map(_plain_over, SHAPES)]).T.copy()
KEYS_OVER = KEY[PLAIN_OVER]
CHOICES = np.arange(len(PLAIN_OVER), dtype=np.int32)[:, None]
BOMBS_OVER = by_number(
    [sum(1 << bit for bit, bomb in enumerate(BOMBS) if beats(bomb, top)) for top in SHAPES]
)
# Adding this to a tally sets the top bit of each rank that has enough cards to match a shape.
TO_MATCH = by_number([EACH_RANK * (6 if shape.size == 2 else 7) for shape in SHAPES])
RANKS_OVER = by_number([8 * EACH_RANK & -16 * one(s.rank) if s in PLAIN else 0 for s in SHAPES])


def usual_moves(deals: Deals, *, interrupts: bool = True) -> tuple[Array, Array, Array]:
    """The seats, shapes and cards for `Deals.play`."""
    seats, shapes = deals.to_act.copy(), usual_turns(deals)
    if interrupts:
        rows, interrupters = usual_interrupts(deals)
        seats[rows], shapes[rows] = interrupters, INTERRUPT[deals.top[rows]]
    return seats, shapes, cards_for(shapes, deals.hands_of(seats))


def usual_interrupts(deals: Deals) -> tuple[Array, Array]:
    """The deals in which somebody takes the offer of a top play that is new, and who."""
    rows, seats = deals.offers()
    if not rows.size:
        return rows, seats
    hands, shapes = deals.hands[seats, rows], INTERRUPT[deals.top[rows]]
    keys, _ = keys_and_bombs(hands)
    loss = COST[keys - KEY[shapes]] - COST[keys] + PER_CARD * SIZE[shapes]
    on_partner = _partners(deals, seats, rows) >> deals.top_seat[rows] & 1
    pays = (loss < (1 - on_partner) * steady.WORTH_OF_THE_LEAD) & (deals.passes[rows] == 0)
    return rows[pays], seats[pays]


def usual_turns(deals: Deals) -> Array:
    """The shape that the player to act plays if nobody interrupts."""
    turn = _Turn(deals)
    top = deals.to_beat()
    if top.all():
        return turn.follow(top)
    return np.where(top == 0, turn.lead(), turn.follow(top)) if top.any() else turn.lead()


def _partners(deals: Deals, seats: Array, rows: Array | slice) -> Array:
    """The seats that each player knows to be on their side, perhaps with their own."""
    known = deals.known_red[rows]
    hidden = np.bitwise_or.reduce(deals.hands[:, rows]) & REDS
    all_shown = (hidden == 0) | (deals.multiplier[rows] > 1)
    return np.where(deals.red[rows] >> seats & 1, known, (15 ^ known) * all_shown)


def _weakest(bombs: Array) -> Array:
    shapes: Array = (position(lowest(bombs)) + NUMBER[BOMBS[0]]) * (bombs != 0)
    return shapes


class _Turn:
    def __init__(self, deals: Deals) -> None:
        self.deals = deals
        self.hand = deals.hands_of(deals.to_act)
        self.unseen = deals.hands.sum(axis=0) - self.hand & ALL_RANKS
        self.key, self.bombs = keys_and_bombs(self.hand)
        self.plays = PLAYS[self.key] + np.bitwise_count(self.bombs)
        self.partners = _partners(deals, deals.to_act, slice(None))

    def is_master(self, shapes: Array) -> Array:
        master: Array = self.unseen + TO_MATCH[shapes] & RANKS_OVER[shapes] == 0
        return master

    def lead(self) -> Array:
        first, bomb = FIRST[self.key].astype(np.intp), _weakest(self.bombs)
        last_card = (SEAT_BITS * (self.deals.hands >> SIZE_SHIFT == 1)).sum(axis=0)
        rivals = last_card & ~(self.partners | 1 << self.deals.to_act)
        shapes = either(np.where(rivals, FIRST_BUT_SINGLES[self.key], first), bomb)
        second = either(FIRST[self.key - KEY[first]], bomb)
        return np.where((self.plays == 2) & self.is_master(second), second, shapes)

    def follow(self, top: Array) -> Array:
        deals = self.deals
        costs = COST.take(self.key - KEYS_OVER.take(top, axis=1))
        # The choice rides in the low bits, so that one `min` finds both it and its cost.
        cheapest = (costs * np.int32(16) + CHOICES).min(axis=0)
        loss = (cheapest >> 4) - COST[self.key] + PER_CARD * SIZE[top]
        bomb = _weakest(self.bombs & BOMBS_OVER[top])
        bombing = (bomb != 0) & (loss > -BOMB_COST)
        shapes = np.where(bombing, bomb, PLAIN_OVER[cheapest & 15, top])
        loss = np.where(bombing, -BOMB_COST, loss)

        master = self.is_master(shapes)
        threat = deals.hands_of(deals.top_seat) >> SIZE_SHIFT
        pays = loss <= steady.WORTH_OF_PLAYING
        pays |= master & (self.plays <= steady.NEARLY_OUT) & (loss <= steady.WORTH_OF_THE_LEAD)
        pays |= (threat > 0) & (threat <= steady.NEARLY_OUT) & (loss <= steady.WORTH_OF_STOPPING)
        pays &= self.partners >> deals.top_seat & 1 == 0
        pays |= master & (self.plays <= 2) & (loss <= steady.WORTH_OF_THE_LEAD)
        pays |= RANKS_IN[shapes] == self.hand & ALL_RANKS
        black_pig = (top == RED_PIG) & (self.hand >> BLACK_SHIFT & 2 != 0)
        return np.where(black_pig, BLACK_PIG, shapes * pays)
