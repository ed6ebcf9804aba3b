"""What King's networks are told. The weights fit these features only: retrain after a change.

No feature names a suit, so what is learned of one suit holds for all.
"""

import numpy as np

from cardtable.bots.king.strong.view import View
from cardtable.bots.search.masks import Array, highest, lowest
from cardtable.bots.strong.network import Features, Inputs, packed
from cardtable.bots.strong.options import Options
from cardtable.games.cards import OF_RANK, OF_SUIT, TWO, Cards, Suit
from cardtable.games.king.board import DECLARATIONS
from cardtable.games.king.contracts import PENALTY_CARDS, TRICKS
from cardtable.games.moves import Contract

ALL_DECLARATIONS = tuple(move for moves in DECLARATIONS.values() for move in moves)
DECLARING = "declaring"
"""The network that foretells the declarer's score."""
UNIT = 100
"""How many points a network counts as one."""

SHIFTS = 13 * np.array(Suit)[:, None]
WHOLE_SUIT = OF_SUIT[0]
count = np.bitwise_count


def network_for(contract: Contract) -> str:
    """Contracts that are played alike share a network."""
    return {Contract.TRUMP: "trumps", Contract.NO_LAST_TWO: "last_two"}.get(contract, "penalties")


def holdings(cards: Array | Cards) -> Array:
    """Thirteen bits for each suit, with the suit as a new axis before the last."""
    return np.asarray(np.atleast_1d(cards)[..., None, :] >> SHIFTS & WHOLE_SUIT, np.uint16)


def _ranges() -> Array:
    """For every holding, the ranks below its four lowest cards, above its three highest, above its
    lowest and below its highest."""
    every = low = high = np.arange(WHOLE_SUIT + 1)
    ranges = []
    for _ in range(4):
        ranges.append((lowest(low) - 1) * (low != 0))
        low = low ^ lowest(low)
    for _ in range(3):
        ranges.append(np.where(high, -2 * highest(high), WHOLE_SUIT))
        high = high ^ highest(high)
    ranges += -2 * lowest(every), (highest(every) - 1) * (every != 0)
    return np.asarray(np.array(ranges) & WHOLE_SUIT, np.uint16)


RANGES = _ranges()
BELOW_LOWEST, ABOVE_HIGHEST, ABOVE_LOWEST, BELOW_HIGHEST = RANGES[[0, 4, 7, 8]]


def of_holding(own: Array, others: Array, penalties: Array) -> tuple[Array, ...]:
    """How one player's cards of a suit stand among the other players'."""
    own_penalties, other_penalties = own & penalties, others & penalties
    return (
        *(count(own), own == 0, count(others), others == 0),
        *count(others & RANGES.take(own, axis=1)),
        count(own & ABOVE_HIGHEST.take(others)),
        count(own & BELOW_LOWEST.take(others)),
        *(count(own_penalties), count(other_penalties)),
        count(own & BELOW_HIGHEST.take(own_penalties)),
        count(own & ABOVE_LOWEST.take(other_penalties)),
        count(others & BELOW_HIGHEST.take(own_penalties)),
    )


def of_contract(contract: Contract) -> Features:
    return [contract is each for each in Contract if network_for(each) == "penalties"]


def key_suit(contract: Contract, trumps: Cards) -> Cards:
    """The suit that is unlike the others, if one is."""
    has_hearts = contract in (Contract.NO_HEARTS, Contract.NO_KING)
    return OF_SUIT[Suit.HEARTS] if has_hearts else trumps


def of_turn(view: View) -> Features:
    rules, penalties = view.rules, PENALTY_CARDS.get(view.contract, 0)
    key, left = key_suit(view.contract, view.trumps), TRICKS - view.tricks
    to_make_king: Features = (0, 0, 0)
    if view.trumps and rules.make_king_tricks:
        # One more than the tricks that a seat can still afford to lose, or none if it cannot.
        slack = np.maximum(view.won + left + 1 - rules.make_king_tricks, 0)
        winner = view.winner - view.place & 3, np.arange(len(view.hand))
        to_make_king = slack[0], slack[1:].max(axis=0), slack[winner]
    return (
        *of_contract(view.contract),
        rules.must_discard_hearts and key != view.trumps,
        rules.no_king_hearts_break and view.contract is Contract.NO_KING,
        rules.king_falls_under_ace and view.contract is Contract.NO_KING,
        rules.no_boys_ace_or_king and view.contract is Contract.NO_BOYS,
        rules.must_raise_trump and view.trumps != 0,
        rules.trumps_must_break and view.trumps != 0,
        *(view.place == place for place in range(4)),
        *(left, left <= 2, left <= 3, left <= 4),
        *(view.declarer == seat for seat in range(4)),
        *count(np.array((view.trick, view.hand, view.unseen)) & (penalties or key)),
        *(view.winner == 0, view.winner == view.place - 1),
        *to_make_king,
    )


def options_in(view: View) -> Options:
    live = view.hand | view.unseen | view.trick
    return distinct_cards(view.legal, live, PENALTY_CARDS.get(view.contract, 0))


def distinct_cards(legal: Array, live: Array, penalties: Cards) -> Options:
    """The legal cards, but of a run of cards that are as good as each other only the lowest."""
    not_twos = ~OF_RANK[TWO]
    gaps = ~live & not_twos
    cards = legal
    for alike in (legal & penalties, legal & ~penalties):
        # The carry runs through the cards that are gone, to the next one that is not.
        cards = cards & ~((gaps + (alike << 1 & not_twos)) & alike & not_twos)
    counts = count(cards).astype(np.intp)
    slots = np.empty((counts.max(initial=0), len(cards)), np.int64)
    for slot in slots:
        slot[:] = lowest(cards)
        cards = cards ^ slot
    return Options(counts, slots.T[slots.T != 0])


def inputs_for(view: View, options: Options) -> Inputs:
    """The parts of a position are its suits."""
    positions, rows, cards = len(view.hand), options.rows, options.moves
    penalties = holdings(PENALTY_CARDS.get(view.contract, 0))
    own, unseen, led = holdings(np.array((view.hand, view.unseen, view.led)))
    possible = holdings(view.possible)
    suit_features = (
        *(holdings(key_suit(view.contract, view.trumps)) != 0, led != 0),
        *count(possible),
        *((possible == 0) & (unseen != 0)),
        *count(holdings(view.gone)),
    )
    parts = packed(
        (*suit_features, *of_holding(own, unseen, penalties), *of_contract(view.contract)),
        *own.shape,
    )

    suit = count(cards - 1) // 13
    in_suit = suit.astype(np.intp) * positions + rows
    card = (cards >> 13 * suit).astype(np.uint16)
    rest, rivals, costly = own.take(in_suit) ^ card, unseen.take(in_suit), penalties.take(suit)
    possible = possible.reshape(3, -1).take(in_suit, axis=1)
    below = card - 1
    lower, higher = count(rivals & below), count(rivals & ~below)
    leads = (cards & view.beating[rows] != 0) | (view.place == 0)
    card_features = (
        *(lower, lower == 0, higher, higher == 0, count(rest & below), count(rest & ~below)),
        *(card & costly != 0, count(rivals & costly & below), count(rivals & costly & ~below)),
        *(leads, leads * higher, leads * lower, leads * (higher == 0)),
        *count(possible & below),
        *count(possible & ~below),
        *of_holding(rest, rivals, costly),
    )
    option_features = (
        packed(card_features, len(cards)),
        parts.reshape(4 * positions, -1).take(in_suit, axis=0)[:, 1 : 1 + len(suit_features)],
        packed((*of_turn(view), *_of_those_to_come(view)), positions)[rows, 1:],
    )
    return Inputs(parts, np.concatenate(option_features, axis=1), options.counts)


def _of_those_to_come(view: View) -> Features:
    """What the seats that have yet to play to this trick might do to it."""
    possible = view.possible[: 3 - view.place]
    pooled = np.bitwise_or.reduce(possible, axis=0)
    return (
        count(pooled & view.beating & view.led),
        count(pooled & ~view.beating & view.led),
        ((possible & view.led == 0) & (view.led != 0)).sum(axis=0),
        *count(view.possible & (PENALTY_CARDS.get(view.contract, 0) or view.trumps)),
    )


_CONTRACTS = np.array([[move.contract is each for move in ALL_DECLARATIONS] for each in Contract])
_PENALTIES, _KEYS = np.array(
    [
        (PENALTY_CARDS.get(contract, 0), key_suit(contract, 0 if suit is None else OF_SUIT[suit]))
        for contract in Contract
        for suit in (move.trump_suit for move in DECLARATIONS[contract])
    ]
).T


def declaring_inputs(hands: Array, declarations: Array) -> Inputs:
    """Each position is a hand with one of `ALL_DECLARATIONS`, by its number."""
    own, penalties, key = holdings(np.array((hands, _PENALTIES[declarations], _KEYS[declarations])))
    contracts = _CONTRACTS[:, declarations]
    features = *of_holding(own, own ^ WHOLE_SUIT, penalties), key != 0, *contracts
    parts = packed(features, *own.shape)
    return Inputs(parts, packed(tuple(contracts), len(hands)), np.ones(len(hands), np.intp))
