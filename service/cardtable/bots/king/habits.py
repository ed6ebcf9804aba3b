"""The card that the steady bot would play, in every deal of the model at once."""

from collections.abc import Callable
from itertools import product

import numpy as np

from cardtable.bots.king import judgement
from cardtable.bots.king.judgement import MOST_AT_STAKE, OTHERS, Lead
from cardtable.bots.king.model import Deals
from cardtable.bots.king.steady import EARLY_TRICKS, ENOUGH_TO_FOLLOW, FREE_TRICKS
from cardtable.bots.search.masks import Array, either, highest, lowest, where
from cardtable.games.cards import ACE, FULL_PACK, OF_RANK, OF_SUIT, TWO
from cardtable.games.king.contracts import TRICKS
from cardtable.games.moves import Contract

SUITS = np.array(OF_SUIT)[:, None]
COUNTS = 14
VOIDS = OTHERS + 1
ACES = OF_RANK[ACE]
count = np.bitwise_count


def _tabulated(weigh: Callable[..., int], *sizes: int) -> Array:
    """By lower, higher, length and the further arguments, of which the last changes slowest.

    Each weight is made positive and put above a card's 52 bits, so that `max` picks the card.
    """
    weights = np.zeros((*sizes[::-1], COUNTS, COUNTS, COUNTS), np.int64)
    holdings = [held for held in product(range(COUNTS), repeat=3) if sum(held) < COUNTS]
    for holding, further in product(holdings, product(*map(range, sizes))):
        weights[(*holding, *further)[::-1]] = weigh(*holding, *further)
    return weights.ravel() + 1000 << 52


DANGER = _tabulated(judgement.danger, 2)
SAFETY = _tabulated(judgement.safety_of_leading, MOST_AT_STAKE + 1, VOIDS)
PROMISE = _tabulated(judgement.promise_of_leading, len(Lead), VOIDS)


def usual_cards(deals: Deals) -> Array:
    return usual_of(deals, deals.legal())


def usual_of(deals: Deals, legal: Array) -> Array:
    hand = deals.hand
    unseen = deals.unplayed ^ hand
    if deals.trumps:
        if not deals.place:
            return _lead_to_take(deals, legal, hand, unseen)
        cards = _follow_to_take(deals, legal, unseen)
        if (rows := np.flatnonzero(legal & (deals.led | deals.trumps) == 0)).size:
            cards[rows] = _least_useful(legal[rows], unseen[rows])
        return cards

    is_free = deals.contract is Contract.NO_LAST_TWO and deals.tricks < FREE_TRICKS
    if not deals.place:
        if is_free:
            return _most_dangerous(0, legal, hand, unseen)
        return _safest_lead(deals, legal, hand, unseen)
    cards = highest(legal) if is_free else _follow_to_duck(deals, legal, unseen)
    if (rows := np.flatnonzero(legal & deals.led == 0)).size:
        cards[rows] = _most_dangerous(deals.penalties, legal[rows], hand[rows], unseen[rows])
    return cards


def _best(cards: Array, weights: Array) -> Array:
    """Of candidates by suit and deal, where zero stands for none."""
    best: Array = ((weights | cards) * (cards != 0)).max(axis=0) & FULL_PACK
    return best


def _weights(table: Array, cards: Array, unseen: Array, length: Array, last: Array | int) -> Array:
    lower = count(unseen & cards - 1)
    # Each half of the index fits in a byte, where arithmetic is fastest.
    rivals = (count(unseen) - lower) * COUNTS + lower
    index: Array = (length + last * COUNTS).astype(np.intp) * COUNTS**2 + rivals
    return table.take(index)


def _safest_lead(deals: Deals, legal: Array, hand: Array, unseen: Array) -> Array:
    cards, unseen = lowest(legal & SUITS), unseen & SUITS
    case = count(deals.voids & SUITS) * (MOST_AT_STAKE + 1)
    if deals.penalties:
        at_stake = count((unseen & cards - 1 | cards) & deals.penalties)
        case = case + np.minimum(at_stake, MOST_AT_STAKE)
    return _best(cards, _weights(SAFETY, cards, unseen, count(hand & SUITS), case))


def _most_dangerous(penalties: int, legal: Array, hand: Array, unseen: Array) -> Array:
    if penalties:
        legal = either(legal & penalties, legal)
    cards, unseen = highest(legal & SUITS), unseen & SUITS
    below = cards - 1 & SUITS
    catches = (unseen & below & penalties != 0).view(np.uint8) if penalties else 0
    return _best(cards, _weights(DANGER, cards, unseen, count(hand & below), catches))


def _follow_to_duck(deals: Deals, legal: Array, unseen: Array) -> Array:
    penalties = deals.penalties
    ducks = legal & ~deals.beating
    cards = either(legal & ~penalties, legal) if penalties else legal
    if deals.place < 3:
        cheapest = lowest(cards)
        cards = where(unseen & deals.led > cheapest, cheapest, cards)
    cards = either(ducks, cards)
    if deals.contract is not Contract.NO_TRICKS and deals.tricks < TRICKS - 2:
        spare = _spare_cards(deals, legal, unseen)
        cards = where(spare != 0, spare | ducks, cards)
    return highest(either(ducks & penalties, cards) if penalties else cards)


def _spare_cards(deals: Deals, legal: Array, unseen: Array) -> Array:
    penalties = deals.penalties
    cards, safe = legal & ~penalties, deals.trick & penalties == 0
    if penalties and deals.place < 3:
        rest = unseen & deals.led
        safe &= deals.voids & deals.led == 0
        safe = safe & (count(rest) >= ENOUGH_TO_FOLLOW[deals.place])
        cards &= lowest(rest & penalties) - 1
    if deals.tricks >= EARLY_TRICKS:
        live = deals.unplayed | ACES  # So that no borrow crosses into the next suit.
        bottoms = live & ~(live - OF_RANK[TWO]) & deals.hand
        safe = safe & (_suits_in(bottoms) & _suits_in(unseen) != 0)
    spare: Array = cards * safe
    return spare


def _suits_in(cards: Array) -> Array:
    """The ace of each. Any lower card, added to all the lower cards, carries into the ace."""
    lower = FULL_PACK ^ ACES
    aces: Array = ((cards & lower) + lower | cards) & ACES
    return aces


def _lead_to_take(deals: Deals, legal: Array, hand: Array, unseen: Array) -> Array:
    side = unseen & deals.trumps != 0
    lead = np.where(deals.trumps == SUITS, np.uint8(Lead.TRUMP), side)
    case = count(deals.voids & SUITS) * len(Lead) + lead
    legal, unseen, length = legal & SUITS, unseen & SUITS, count(hand & SUITS)
    ends = lowest(legal), highest(legal)
    weights = [_weights(PROMISE, cards, unseen, length, case) for cards in ends]
    return _best(np.concatenate(ends), np.concatenate(weights))


def _follow_to_take(deals: Deals, legal: Array, unseen: Array) -> Array:
    winners = legal & deals.beating
    cheapest = lowest(either(winners, legal))
    if deals.place == 3:
        return cheapest
    following = winners & deals.led
    if deals.place == 1:
        cheapest = where(following != 0, lowest(legal), cheapest)
    return where(following > unseen & deals.led, highest(following), cheapest)


def _least_useful(legal: Array, unseen: Array) -> Array:
    cards = lowest(legal & SUITS)
    return _best(cards, count(unseen & SUITS & -cards).astype(np.int64) << 52)
