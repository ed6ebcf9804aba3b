"""Trying the options on the same guesses, in rounds, and dropping those that fall behind."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from cardtable.bots.search.masks import Array
from cardtable.bots.search.styles import strangeness

Option = TypeVar("Option")
Step: TypeAlias = Callable[[], None]
"""To be called for each move that is played out or replayed. It may break off the search."""

# An option is dropped when it is this many standard errors behind the best.
OUT_OF_REACH = 1.5


class _OutOfTime(Exception):
    pass


class Work(NamedTuple):
    """How much a search does. It is fixed, so that the same randomness gives the same move."""

    deals: tuple[int, ...]
    """How many to imagine, batch by batch."""
    rounds: tuple[int, ...]
    """On how many of them to try the options that are left, round by round."""
    trust: float = 0
    """What a unit of an option's leaning is worth, in standard deviations of its play-outs."""
    trust_among_strangers: float = 0
    """How much more, when nobody plays as steady does, and the play-outs are a poorer guide."""


class Guesses(NamedTuple):
    hands: Array
    """By seat and deal."""
    weights: Array
    """For each deal, its share of the belief."""
    styles: Array
    """By seat and style: how likely it is that the seat plays so."""

    def taken(self, rows: Array) -> "Guesses":
        return Guesses(self.hands.take(rows, axis=1), self.weights[rows], self.styles)

    def thinned(self, count: int, rng: np.random.Generator) -> "Guesses":
        """At most so many, in a random order, which stand for all of them.

        The heaviest are kept as they are. Of the rest, each is drawn in proportion to its weight.
        """
        heavy = np.sort(self.weights)[::-1]
        if len(heavy) <= count:
            return self.taken(rng.permutation(len(heavy)))
        # With the first n kept, this is the weight that each of the others would stand for.
        shares = heavy[::-1].cumsum()[::-1][:count] / np.arange(count, 0, -1)
        share = shares[np.argmax(heavy[:count] <= shares)]
        ends = np.minimum(self.weights, share).cumsum()
        rows = ends.searchsorted((np.arange(count) + rng.random()) * ends[-1] / count)
        rows = rng.permutation(rows)
        return self.taken(rows)._replace(weights=np.maximum(self.weights[rows], share))


def best_option(
    leanings: Mapping[Option, float],
    guess: Callable[[tuple[int, ...], Step], Guesses],
    play_out: Callable[[list[Option], Guesses, Step], Array],
    work: Work,
    rng: np.random.Generator,
    enough: Callable[[], bool],
) -> Option:
    """The option that scores best. A tie goes to the first, and so does having no time at all.

    `play_out` is given options and guesses, and returns the scores by option and guess.
    """
    left = list(leanings)
    if len(left) == 1 or enough():
        return left[0]

    def step() -> None:
        if enough():
            raise _OutOfTime

    with suppress(_OutOfTime):
        guesses = guess(work.deals, step).thinned(sum(work.rounds), rng)
        count = len(guesses.weights)
        trust = work.trust + work.trust_among_strangers * strangeness(guesses.styles) ** 2
        scores = np.empty((len(left), 0))
        # With few guesses, a round costs more than it can save.
        for end in np.cumsum(work.rounds) if count > 2 * work.rounds[0] else [count]:
            if len(left) > 1 and (rows := np.arange(scores.shape[1], min(end, count))).size:
                scores = np.hstack((scores, play_out(left, guesses.taken(rows), step)))
                pulls = trust * np.array([leanings[option] for option in left])
                kept = _contenders(scores, guesses.weights[: scores.shape[1]], pulls)
                left, scores = [left[index] for index in kept], scores[kept]
    return left[0]


def _contenders(scores: Array, weights: Array, pulls: Array) -> Array:
    """The options that may yet be best, from the best down."""
    weights = weights / weights.sum()
    means = scores @ weights
    luck = scores - means[:, None]
    # By pair of options: how far the difference between them varies from guess to guess.
    squares = (luck[:, None] - luck) ** 2
    spreads, errors = np.sqrt(squares @ weights), np.sqrt(squares @ weights**2)
    merits = (means + pulls * spreads.sum() / (len(means) * (len(means) - 1))).round(6)
    order = np.argsort(-merits, kind="stable")
    behind = merits[order[0]] - merits[order]
    return np.asarray(
        order[(behind < OUT_OF_REACH * errors[order[0], order]) | (order == order[0])]
    )
