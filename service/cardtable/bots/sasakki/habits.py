"""Roughly the move that the steady bot would make, in every deal of the model at once."""

import numpy as np

from cardtable.bots.sasakki import steady
from cardtable.bots.sasakki.model import FIRST_WITH_CARDS, INTERRUPT, SEAT_BITS, Deals
from cardtable.bots.sasakki.planning import BOMB_COST
from cardtable.bots.sasakki.plans import (
    COST,
    FIRST,
    FIRST_BUT_SINGLES,
    FIRST_SINGLE,
    KEY,
    PER_CARD,
    PLAYS,
    WHOLE,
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
RANKED_CHOICES = (CHOICES + 1).astype(np.int8)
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
    top = deals.to_beat()
    shapes = np.zeros_like(top)
    if (rows := np.flatnonzero(top)).size:
        shapes[rows] = _Turn(deals, rows).follow(top[rows])
    if (rows := np.flatnonzero(top == 0)).size:
        shapes[rows] = _Turn(deals, rows).lead()
    return shapes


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
    def __init__(self, deals: Deals, rows: Array) -> None:
        self.deals, self.rows = deals, rows
        seats, hands = deals.to_act[rows], deals.hands.take(rows, axis=1)
        self.hand = deals.hands[seats, rows]
        self.unseen = hands.sum(axis=0) - self.hand & ALL_RANKS
        self.key, self.bombs = keys_and_bombs(self.hand)
        self.plays = PLAYS[self.key] + np.bitwise_count(self.bombs)
        self.counts = (hands >> SIZE_SHIFT).astype(np.int8)
        self.partners = _partners(deals, seats, rows) & ~(1 << seats)
        self.rivals = 15 ^ self.partners ^ 1 << seats
        self.out = deals.out[rows]
        self.next = 1 << FIRST_WITH_CARDS[4 * self.out + (seats + 1 & 3)]

    def is_master(self, shapes: Array) -> Array:
        master: Array = self.unseen + TO_MATCH[shapes] & RANKS_OVER[shapes] == 0
        return master

    def holding(self, count: Array | int) -> Array:
        seats: Array = (SEAT_BITS.astype(np.uint8) * (self.counts == count)).sum(0, np.uint8)
        return seats

    def lead(self) -> Array:
        first, bomb = FIRST[self.key].astype(np.intp), _weakest(self.bombs)
        second = either(FIRST[self.key - KEY[first]], bomb)
        on_last_card = self.holding(1)
        threatened = on_last_card & self.rivals != 0
        careful = either(FIRST_BUT_SINGLES[self.key], either(second, first))
        shapes = np.where(threatened, careful, first)
        fed = on_last_card & self.partners & np.where(threatened, self.next, 15) != 0
        shapes = either(FIRST_SINGLE[self.key] * fed, shapes)
        lets_out = self.holding(SIZE[first]) & self.rivals != 0
        cashes = (self.plays == 2) & self.is_master(second) & (lets_out | (bomb == 0))
        shapes = either(np.where(cashes, second, shapes), bomb)
        return either(WHOLE[self.key] * (bomb == 0), shapes)

    def follow(self, top: Array) -> Array:
        costs = COST.take(self.key - KEYS_OVER.take(top, axis=1))
        unharmed = (COST[self.key] - PER_CARD * SIZE[top]).astype(np.int16)
        # The choice rides in the low bits, so that one `min` finds both it and its cost.
        cheapest = (costs * np.int32(16) + CHOICES).min(axis=0)
        loss = (cheapest >> 4) - unharmed
        bomb = _weakest(self.bombs & BOMBS_OVER[top])
        bombing = (bomb != 0) & (loss > -BOMB_COST)
        shapes = np.where(bombing, bomb, PLAIN_OVER[cheapest & 15, top])
        pays = np.where(bombing, -BOMB_COST, loss) <= self.worth_of_beating(shapes)
        goes_out = RANKS_IN[shapes] == self.hand & ALL_RANKS

        held = ((costs < unharmed + PER_CARD // 2) * RANKED_CHOICES).max(axis=0)
        high = PLAIN_OVER[held - np.intp(1), top] * (held > 0)
        runs_out = self.is_master(high) & (PLAYS[self.key - KEY[high]] <= 1)
        blocks = self.holding(1) & self.rivals & self.next != 0
        blocks &= (SIZE[top] == 1) & ~self.is_master(top)
        shapes = either(high * ((runs_out | blocks) & ~goes_out), shapes * (pays | goes_out))
        black_pig = (top == RED_PIG) & (self.hand >> BLACK_SHIFT & 2 != 0)
        return np.where(black_pig, BLACK_PIG, shapes)

    def worth_of_beating(self, shapes: Array) -> Array:
        top_seat = self.deals.top_seat[self.rows]
        gainer = FIRST_WITH_CARDS[4 * self.out + top_seat]
        is_nearly_out = self.deals.hands[gainer, self.rows] >> SIZE_SHIFT <= steady.NEARLY_OUT
        is_rival = self.rivals >> gainer & 1 != 0
        left_to_it = is_nearly_out & (gainer == top_seat)
        worth = np.where(left_to_it, -PER_CARD, steady.WORTH_OF_BEATING_A_PARTNER)
        worth[is_rival] = steady.WORTH_OF_PLAYING
        worth[(self.plays <= 2) & self.is_master(shapes)] = steady.WORTH_OF_THE_LEAD
        worth[is_rival & is_nearly_out] = steady.WORTH_OF_STOPPING
        return worth
