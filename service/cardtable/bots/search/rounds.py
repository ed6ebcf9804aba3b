"""Trying every option on the same imagined deals, and keeping the best third after each round."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from cardtable.bots.search.masks import Array

Option = TypeVar("Option")
Step: TypeAlias = Callable[[], None]
"""To be called for each move that is played out or replayed. It may break off the search."""


class _OutOfTime(Exception):
    pass


class Work(NamedTuple):
    """How much a search does. It is fixed, so that the same randomness gives the same move."""

    deals: int
    rounds: int
    play_outs: int
    """In each round, shared among the options that are left."""


class Guesses(NamedTuple):
    hands: Array
    """By seat and deal."""
    surprise: Array
    """For each deal, minus the logarithm of how well it explains the others' moves."""


def best_option(
    options: Sequence[Option],
    guess: Callable[[int, Step], Guesses],
    play_out: Callable[[list[Option], Array, Step], Array],
    work: Work,
    enough: Callable[[], bool],
) -> Option:
    """The option that scores best. A tie goes to the first, and so does having no time at all.

    `play_out` is given options and hands, and returns the scores by option and deal.
    """
    if len(options) == 1 or enough():
        return options[0]

    def step() -> None:
        if enough():
            raise _OutOfTime

    totals = np.zeros(len(options))
    left = list(range(len(options)))
    with suppress(_OutOfTime):
        hands, surprise = guess(work.deals, step)
        likeliest = np.argsort(surprise, kind="stable")
        weights = np.exp(surprise.min() - surprise)
        for _ in range(work.rounds):
            if not likeliest.size:
                break
            deals, likeliest = np.split(likeliest, [work.play_outs // len(left)])
            scores = play_out([options[index] for index in left], hands.take(deals, axis=1), step)
            totals[left] += (scores * weights[deals]).sum(axis=1)
            left.sort(key=lambda index: -totals[index])
            del left[max(2, (len(left) + 2) // 3) :]
    return options[left[0]]
