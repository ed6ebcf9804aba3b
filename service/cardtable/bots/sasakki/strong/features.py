"""What Sasakki's network is told. The weights fit these features only: retrain after a change."""

import numpy as np

from cardtable.bots.sasakki.model import INTERRUPT, IS_INTERRUPT, IS_SINGLE
from cardtable.bots.sasakki.strong.moves import (
    CARDS,
    NOTHING,
    PLAYABLE,
    REVEALING,
    SHAPE,
    held_in,
)
from cardtable.bots.sasakki.strong.shedding import counts_in, of_hand
from cardtable.bots.sasakki.strong.view import ONWARD, View
from cardtable.bots.sasakki.tallies import (
    BOMBS,
    NUMBER,
    RED_SHIFT,
    REDS,
    SHAPES,
    SIZE,
    by_number,
)
from cardtable.bots.search.masks import Array
from cardtable.bots.strong.network import Features, Inputs, packed
from cardtable.bots.strong.options import Options
from cardtable.games.sasakki.combinations import Combination

PLAYING = "playing"
"""The name of the one network."""

_OF_SHAPE = np.array(
    [
        *(by_number([shape.combination is kind for shape in SHAPES]) for kind in Combination),
        by_number([shape.rank for shape in SHAPES]),
        by_number([13 - shape.rank for shape in SHAPES]),
        SIZE,
        SIZE == 0,
    ],
    np.uint8,
)
_REDS_IN = CARDS >> RED_SHIFT & 15
_INTERRUPTING = (INTERRUPT[:, None] == SHAPE) & (SHAPE != 0)
_IS_BOMB = np.isin(SHAPE, [NUMBER[bomb] for bomb in BOMBS])


def _as_words(moves: Array) -> Array:
    """Rows of flags, one for each move, as bit masks. They are by word and row."""
    flags = np.zeros((len(moves), -len(SHAPE) // 64 * -64), bool)
    flags[:, : len(SHAPE)] = moves
    return np.packbits(flags, axis=1).view(np.uint64).T


_BEATEN = PLAYABLE & ((SIZE != 0) & ~IS_INTERRUPT)[:, None]
_ANSWERS = np.array([*map(_as_words, (_BEATEN & ~_IS_BOMB, _BEATEN & _IS_BOMB, _INTERRUPTING))])


def answers(tallies: Array, rows: Array, shapes: Array) -> Features:
    """How many plain plays, bombs and interrupts `tallies[rows]` have against these shapes."""
    held = _as_words(held_in(tallies)).take(rows, axis=1)
    return tuple(np.bitwise_count(held & _ANSWERS.take(shapes, axis=2)).sum(axis=1))


def options_in(view: View) -> Options:
    if view.revealing:
        return Options(np.full(len(view.hand), 2), np.tile((NOTHING, REVEALING), len(view.hand)))
    in_turn, to_beat = view.to_act == 0, view.top * ~IS_INTERRUPT[view.top]
    interrupts = _INTERRUPTING[view.top]
    if view.rules.forbid_own_interrupt:
        interrupts[IS_SINGLE[view.top] & (view.top_seat == 0)] = False
    if view.rules.forbid_red_pig_interrupt:
        interrupts &= _REDS_IN < 2
    legal = (PLAYABLE[to_beat] & in_turn[:, None] | interrupts) & held_in(view.hand)
    legal[:, NOTHING] = ~in_turn | (to_beat != 0)
    rows, moves = np.divmod(np.flatnonzero(legal), len(SHAPE))
    return Options(np.bincount(rows, minlength=len(legal)), moves)


def of_turn(view: View) -> Features:
    """What matters most of the table, whichever move is made."""
    red = view.known_red != 0
    red[0] |= view.hand & REDS != 0
    sure = red | (view.unseen & REDS == 0) | (view.multiplier > 1)
    partner, rival = sure & (red == red[0]), sure & (red != red[0])
    partner[0] = True
    on_top = (view.top_seat == ONWARD) & (view.top != 0)
    playing = view.sizes != 0
    fewest = np.where(np.array((partner, rival, ~partner))[:, 1:] & playing[1:], view.sizes[1:], 13)
    fewest = fewest.min(axis=1)
    first_out = view.first_out != 0
    return (
        *(red[0], view.known_red[0], view.multiplier > 1, view.revealing, view.to_act == 0),
        *(*partner[1:], *rival[1:], *on_top, view.top == 0, view.passes),
        view.passes == (playing & ~on_top)[1:].sum(axis=0),
        *((on_top & side).any(axis=0) for side in (partner, rival)),
        *((first_out & side).any(axis=0) for side in (partner, rival, True)),
        (on_top * view.sizes).sum(axis=0),
        *(*fewest, *(fewest == 1), *(fewest == 2), *(view.sizes[1:] == 1), *~playing[1:]),
    )


def inputs_for(view: View, options: Options) -> Inputs:
    """A position has one part, and an option is told by the hand that it leaves."""
    positions, rows, moves = len(view.hand), options.rows, options.moves
    # One call does for the hands both before and after, which matters for a single position.
    hands = np.concatenate((view.hand, view.hand[rows] - CARDS[moves]))
    costs, features = of_hand(hands, np.concatenate((view.unseen, view.unseen[rows])))
    shedding = packed(features, len(hands))
    turn = packed(of_turn(view), positions)[:, 1:]
    unseen = counts_in(view.unseen)
    table_features = (
        *(view.rules.forbid_own_interrupt, view.rules.forbid_red_pig_interrupt),
        *(*unseen, (unseen >= 3).sum(axis=0), (unseen == 4).sum(axis=0), unseen[-2] == 2),
        *_OF_SHAPE.take(view.top, axis=1),
        *(*view.sizes[1:], *(view.sizes[1:] == 2), *view.first_out[1:], *view.known_red[1:]),
        *(*view.passed_single[1:], *view.passed_pair[1:], *view.played_single[1:]),
    )
    shapes, loss = SHAPE[moves], costs[positions:] - costs[rows]
    move_features = (
        *(*_OF_SHAPE.take(shapes, axis=1), moves == REVEALING, _REDS_IN[moves]),
        *(np.clip(loss, 0, 255), np.clip(-loss, 0, 255)),
        *answers(view.unseen, rows, shapes),
    )
    parts = shedding[:positions], turn, packed(table_features, positions)[:, 1:]
    each = shedding[positions:], turn[rows], packed(move_features, len(moves))[:, 1:]
    return Inputs(np.concatenate(parts, axis=1)[None], np.concatenate(each, axis=1), options.counts)
