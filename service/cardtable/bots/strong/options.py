"""The options of many positions in one flat array, each position's after the one before."""

from typing import NamedTuple

import numpy as np

from cardtable.bots.search.masks import Array


class Options(NamedTuple):
    counts: Array
    """For each position, at least one."""
    moves: Array

    @property
    def rows(self) -> Array:
        """For each option, its position."""
        return np.arange(len(self.counts)).repeat(self.counts)

    def of(self, rows: Array) -> "Options":
        return Options(self.counts[rows], self.moves[places(self.counts, rows)])


class Judgement(NamedTuple):
    counts: Array
    moves: Array
    logits: Array

    def best(self) -> Array:
        """One move for each position."""
        moves: Array = self.moves[place_of_highest(self.counts, self.logits)]
        return moves

    def log_chances(self) -> Array:
        """For each option. The chances of a position's options add up to one."""
        return log_softmax(self.counts, self.logits)


def starts(counts: Array) -> Array:
    """Where each position's options begin."""
    return np.asarray(counts.cumsum() - counts)


def places(counts: Array, rows: Array) -> Array:
    """Where the options of these positions are."""
    kept = counts[rows]
    return np.asarray((starts(counts)[rows] - starts(kept)).repeat(kept) + np.arange(kept.sum()))


def place_of_highest(counts: Array, values: Array) -> Array:
    """For each position. A tie goes to the first."""
    first = starts(counts)
    highest = np.flatnonzero(values == np.maximum.reduceat(values, first).repeat(counts))
    return highest[highest.searchsorted(first)]


def log_softmax(counts: Array, logits: Array) -> Array:
    first = starts(counts)
    logits = logits - np.maximum.reduceat(logits, first).repeat(counts)
    return np.asarray(logits - np.log(np.add.reduceat(np.exp(logits), first)).repeat(counts))
