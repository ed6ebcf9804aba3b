"""How the others may be playing, and so how well a guess at their cards explains their moves."""

from typing import NamedTuple

import numpy as np

from cardtable.bots.search.masks import Array

# A seat plays just as steady does, or sensibly in a way of its own, or at random. These are the
# chances of each before any move is seen, apart from that of a whole table of steady bots.
STEADY, SENSIBLE, RANDOM = range(3)
STYLES = np.array([0.3, 0.62, 0.08])
ALL_STEADY = 0.3
# For each style, how often a play-out gives the seat a move at random in place of steady's.
SLIPS = np.array([0, 0.12, 1])
# For the sensible style, how many of its moves steady's habits do not explain.
UNEXPLAINED = 0.65


class Evidence(NamedTuple):
    """Some of the other seats' decisions."""

    seats: Array
    """For each decision."""
    chances: Array
    """By style, decision and guess: that the seat would have decided as it did."""


def no_evidence(hands: Array) -> Evidence:
    return Evidence(np.zeros(0, int), np.zeros((len(STYLES), 0, hands.shape[1]), np.float32))


def chances_of(is_usual: Array, options: Array, inexact: float) -> Array:
    """By style. `inexact` is how often the habits fail to foretell even the steady bot."""
    odd = np.array([inexact, UNEXPLAINED, 1], np.float32).reshape(-1, *(1,) * is_usual.ndim)
    chances: Array = is_usual * (1 - odd) + odd / options.astype(np.float32)
    return chances


def by_seat(evidence: Evidence) -> Array:
    """By seat, style and guess: the chance of all the seat's decisions."""
    seats, chances = evidence
    return np.array([chances[:, seats == seat].prod(axis=1) for seat in range(4)], float)


def likelihood(chances: Array, seat: int) -> Array:
    """For each guess, from `by_seat`, over every way in which the other three may be playing."""
    others = np.delete(chances, seat, axis=0)
    apart = (STYLES @ others).prod(axis=0)
    return np.asarray(ALL_STEADY * others[:, 0].prod(axis=0) + (1 - ALL_STEADY) * apart)


def beliefs(chances: Array, seat: int, priors: Array) -> Array:
    """By seat and style: how likely it is, over guesses with these chances of their own."""
    each = STYLES @ chances
    each[seat] = 1
    whole = (1 - ALL_STEADY) * each.prod(axis=0) * priors
    found = STYLES * (chances @ (whole / each)[:, :, None])[:, :, 0]
    found[:, 0] += ALL_STEADY * np.delete(chances[:, 0], seat, axis=0).prod(axis=0) @ priors
    found[seat] = np.eye(len(STYLES))[0]
    return np.asarray(found / found.sum(axis=1, keepdims=True))


def slips(beliefs: Array) -> Array:
    """For each seat. One that is probably a steady bot is left to steady's habits."""
    return np.asarray(beliefs @ SLIPS * (beliefs[:, STEADY] < 0.3))


def strangeness(beliefs: Array) -> float:
    """From zero, if the other three are surely steady bots, to one, if surely none is."""
    return float((1 - beliefs[:, STEADY]).sum() / 3)
