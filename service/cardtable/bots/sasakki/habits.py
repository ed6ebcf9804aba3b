"""Roughly the move that the steady bot would make, in every deal of the model at once."""

from itertools import product
from typing import NamedTuple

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
from cardtable.bots.search.masks import Array, either, where
from cardtable.games.sasakki.combinations import Shape, beats

EACH_RANK = sum(map(one, RANKS))


def _plain_over(top: Shape) -> list[int]:
    higher = [NUMBER[shape] for shape in PLAIN if beats(shape, top)]
    return higher + [0] * (len(RANKS) - 1 - len(higher))


# By choice and top play, from the lowest up and filled up with passes.
PLAIN_OVER = np.array([[0] * (len(RANKS) - 1), *map(_plain_over, SHAPES)]).T.copy()
KEYS_OVER = KEY[PLAIN_OVER]
CHOICES = np.arange(len(PLAIN_OVER), dtype=np.int16)[:, None]
# A choice can ride in the low bits of these, so that one `min` finds both it and its cost.
SHIFTED_COST = np.minimum(COST, 2047) << 4
BOMBS_OVER = by_number(
    [sum(1 << bit for bit, bomb in enumerate(BOMBS) if beats(bomb, top)) for top in SHAPES]
)
# Adding this to a tally sets the top bit of each rank that has enough cards to match a shape.
TO_MATCH = by_number([EACH_RANK * (6 if shape.size == 2 else 7) for shape in SHAPES])
RANKS_OVER = by_number([8 * EACH_RANK & -16 * one(s.rank) if s in PLAIN else 0 for s in SHAPES])

_WEAKEST_BOMB, _LOSS_OF_A_BOMB = np.array(NUMBER[BOMBS[0]]), np.array(-BOMB_COST)
_SEAT_BYTES = SEAT_BITS.astype(np.uint8)
_WORTH_OF_BEATING = np.array(
    [steady.worth_of_beating(*case) for case in product((False, True), repeat=4)]
)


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
    on_partner = (
        _partners(deals, seats, rows, deals.hands[:, rows].sum(axis=0)) >> deals.top_seat[rows] & 1
    )
    pays = (loss < (1 - on_partner) * steady.WORTH_OF_THE_LEAD) & (deals.passes[rows] == 0)
    return rows[pays], seats[pays]


def usual_reveals(hands: Array) -> Array:
    """Whether the player who is dealt each tally reveals."""
    keys, bombs = keys_and_bombs(hands)
    # What is left of a cost without its cards' part may be a little below zero.
    costs = (COST[keys] + PER_CARD // 4) % PER_CARD - PER_CARD // 4
    costs += np.int16(BOMB_COST) * np.bitwise_count(bombs)
    reveals: Array = (costs <= steady.STRONG_HAND) & (hands & REDS != 0)
    return reveals


def usual_turns(deals: Deals) -> Array:
    """The shape that the player to act plays if nobody interrupts."""
    turn, top = _turn(deals), deals.to_beat()
    rows = np.flatnonzero(top == 0)
    if len(rows) == len(top):
        return turn.lead()
    shapes = turn.follow(top, deals)
    if rows.size:
        shapes[rows] = _Turn(*(values.take(rows, axis=-1) for values in turn)).lead()
    return shapes


def _partners(deals: Deals, seats: Array, rows: Array | slice, unplayed: Array) -> Array:
    """The seats that each player knows to be on their side, perhaps with their own."""
    known = deals.known_red[rows]
    all_shown = (unplayed & REDS == 0) | (deals.multiplier[rows] > 1)
    return where(deals.red[rows] >> seats & 1, known, (15 ^ known) * all_shown)


def _weakest(bombs: Array) -> Array:
    shapes: Array = (np.bitwise_count(~bombs & bombs - 1) + _WEAKEST_BOMB) * (bombs != 0)
    return shapes


class _Turn(NamedTuple):
    """What the player to act goes by. A set of seats is a mask."""

    hand: Array
    unseen: Array
    key: Array
    bombs: Array
    plays: Array
    counts: Array
    partners: Array
    rivals: Array
    next: Array

    def is_master(self, shapes: Array) -> Array:
        master: Array = self.unseen + TO_MATCH[shapes] & RANKS_OVER[shapes] == 0
        return master

    def holding(self, count: Array | int) -> Array:
        seats: Array = (_SEAT_BYTES * (self.counts == count)).sum(0, np.uint8)
        return seats

    def lead(self) -> Array:
        first, bomb = FIRST[self.key].astype(np.intp), _weakest(self.bombs)
        second = either(FIRST[self.key - KEY[first]], bomb)
        shapes = first
        if (on_last_card := self.holding(1)).any():
            threatened = on_last_card & self.rivals != 0
            careful = either(FIRST_BUT_SINGLES[self.key], either(second, first))
            fed = on_last_card & self.partners & (self.next | 15 * ~threatened) != 0
            shapes = either(FIRST_SINGLE[self.key] * fed, where(threatened, careful, first))
        lets_out = self.holding(SIZE[first]) & self.rivals != 0
        cashes = (self.plays == 2) & self.is_master(second) & (lets_out | (bomb == 0))
        shapes = either(where(cashes, second, shapes), bomb)
        return either(WHOLE[self.key] * (bomb == 0), shapes)

    def follow(self, top: Array, deals: Deals) -> Array:
        costs = SHIFTED_COST.take(self.key - KEYS_OVER.take(top, axis=1))
        size = SIZE[top]
        unharmed = COST[self.key] - PER_CARD * size
        cheapest = (costs + CHOICES).min(axis=0)
        loss = (cheapest >> 4) - unharmed
        bomb = _weakest(self.bombs & BOMBS_OVER[top])
        bombing = (bomb != 0) & (loss > -BOMB_COST)
        shapes = where(bombing, bomb, PLAIN_OVER[cheapest & 15, top])
        pays = where(bombing, _LOSS_OF_A_BOMB, loss) <= self.worth_of_beating(shapes, deals)
        goes_out = RANKS_IN[shapes] == self.hand & ALL_RANKS

        is_held = costs < (unharmed + PER_CARD // 2 << 4).astype(np.int16)
        held = (is_held * (CHOICES + 1).astype(np.int8)).max(axis=0)
        high = PLAIN_OVER[held - 1, top] * (held > 0)
        runs_out = self.is_master(high) & (PLAYS[self.key - KEY[high]] <= 1)
        blocks = (self.holding(1) & self.rivals & self.next != 0) & (size == 1)
        blocks &= ~self.is_master(top)
        shapes = either(high * ((runs_out | blocks) & ~goes_out), shapes * (pays | goes_out))
        if (on_red_pig := top == RED_PIG).any():
            shapes[on_red_pig & (self.hand >> BLACK_SHIFT & 2 != 0)] = BLACK_PIG
        return shapes

    def worth_of_beating(self, shapes: Array, deals: Deals) -> Array:
        gainer = FIRST_WITH_CARDS[4 * deals.out + deals.top_seat]
        is_nearly_out = deals.hands_of(gainer) < steady.NEARLY_OUT + 1 << SIZE_SHIFT
        is_rival = self.rivals >> gainer & 1 != 0
        leads_to_the_end = (self.plays <= 2) & self.is_master(shapes)
        cases = is_rival, is_nearly_out, gainer == deals.top_seat, leads_to_the_end
        worth: Array = _WORTH_OF_BEATING.take(
            sum(case.view(np.uint8) * (8 >> at) for at, case in enumerate(cases))
        )
        return worth


def _turn(deals: Deals) -> _Turn:
    seats, unplayed = deals.to_act, deals.hands.sum(axis=0)
    hand, others = deals.hands_of(seats), 15 ^ 1 << seats
    key, bombs = keys_and_bombs(hand)
    partners = _partners(deals, seats, slice(None), unplayed) & others
    return _Turn(
        hand=hand,
        unseen=unplayed - hand & ALL_RANKS,
        key=key,
        bombs=bombs,
        plays=PLAYS[key] + np.bitwise_count(bombs),
        counts=(deals.hands >> SIZE_SHIFT).astype(np.int8),
        partners=partners,
        rivals=others ^ partners,
        next=1 << FIRST_WITH_CARDS[4 * deals.out + (seats + 1 & 3)],
    )
