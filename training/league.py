"""Who sits at the training tables, how each style moves, and what the learner takes away."""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from cardtable.bots.search.masks import Array
from cardtable.bots.strong.network import Inputs, packed
from cardtable.bots.strong.options import Options, log_softmax, place_of_highest, starts
from cardtable.games.seats import SEATS

ONWARD = np.array(SEATS)[:, None]


class Style(IntEnum):
    LEARNER = 0
    PAST_SELF = 1
    STEADY = 2
    """The steady bot's habits."""
    CARELESS = 3
    """The same, with some moves at random."""
    RANDOM = 4


CARELESSNESS = 0.2
# The learner has one seat at every table. At these shares of tables the other three have one style.
# At the rest, each of the three has a style of its own, drawn evenly.
ALL_ALIKE = {Style.STEADY: 0.55, Style.LEARNER: 0.12, Style.PAST_SELF: 0.08}


class Turn(Protocol):
    """A decision in each of some deals. The methods take some of its rows."""

    network: str
    deals: Array
    seats: Array
    usual: Array
    """The move of the steady bot's habits."""
    scores: Array
    """What the seat has scored so far."""

    def options(self, rows: Array) -> Options: ...

    def inputs(self, rows: Array, options: Options) -> Inputs: ...

    def open_inputs(self, rows: Array) -> Inputs:
        """For the critic, which sees every hand."""


class Minds(NamedTuple):
    """Each is given a network's name and its inputs."""

    policy: Callable[[str, Inputs], Array]
    past_policy: Callable[[str, Inputs], Array]
    critic: Callable[[str, Inputs], Array]
    imitating: bool
    """Whether the learner makes steady's moves, to learn them."""


class Decisions(NamedTuple):
    """Some of the learner's, for one network."""

    inputs: Inputs
    open_inputs: Inputs
    chosen: Array
    log_chances: Array
    values: Array
    """The critic's estimate of what the seat had yet to score."""
    returns: Array
    """The same with hindsight."""


def joined(pieces: Sequence[Decisions]) -> Decisions:
    inputs, open_inputs, *numbers = zip(*pieces, strict=True)
    return Decisions(joined_inputs(inputs), joined_inputs(open_inputs), *map(np.hstack, numbers))


def joined_inputs(pieces: Sequence[Inputs]) -> Inputs:
    parts, options, counts = zip(*pieces, strict=True)
    return Inputs(np.concatenate(parts, axis=1), np.vstack(options), np.hstack(counts))


class Tables:
    """Some deals that are played together, with a style in each seat."""

    def __init__(self, count: int, minds: Minds, rng: np.random.Generator) -> None:
        self._minds, self._rng = minds, rng
        shares = [*ALL_ALIKE.values(), 1 - sum(ALL_ALIKE.values())]
        alike = rng.choice([*ALL_ALIKE, -1], count, p=shares)
        self.styles = np.where(alike < 0, rng.integers(len(Style), size=(4, count)), alike)
        self.styles[rng.integers(4, size=count), np.arange(count)] = Style.LEARNER
        self._records: list[tuple[str, tuple[Array, Array], Array, Decisions]] = []

    def moves(self, turn: Turn) -> Array:
        styles = self.styles[turn.seats, turn.deals]
        careless = (styles == Style.CARELESS) & (self._rng.random(len(styles)) < CARELESSNESS)
        styles[careless] = Style.RANDOM
        moves = turn.usual.copy()
        rows = np.flatnonzero((styles != Style.STEADY) & (styles != Style.CARELESS))
        if not rows.size:
            return moves
        options = turn.options(rows)
        at_random = starts(options.counts) + self._rng.integers(options.counts)
        moves[rows] = options.moves[at_random]
        thinking = np.flatnonzero((options.counts > 1) & (styles[rows] != Style.RANDOM))
        if not thinking.size:
            return moves

        rows, options = rows[thinking], options.of(thinking)
        inputs = turn.inputs(rows, options)
        if (past := np.flatnonzero(styles[rows] == Style.PAST_SELF)).size:
            logits = self._minds.past_policy(turn.network, inputs.of(past))
            theirs = options.of(past)
            moves[rows[past]] = theirs.moves[self._draw(theirs.counts, logits)]
        if (own := np.flatnonzero(styles[rows] == Style.LEARNER)).size:
            moves[rows[own]] = self._decide(turn, rows[own], options.of(own), inputs.of(own))
        return moves

    def hindsight(self, scores: Array, weight: float) -> tuple[list[tuple[str, Decisions]], Array]:
        """Given the scores by seat and deal: the decisions, and the scores with less luck.

        A move is judged by the critic's next estimate, and with `weight` by what came after that.
        This is the lambda of generalised advantage estimation.
        """
        expected = scores.astype(np.float32)
        for _, players, so_far, decisions in reversed(self._records):
            decisions.returns[:] = expected[players] - so_far
            expected[players] -= (1 - weight) * (decisions.returns - decisions.values)
        return [(network, decisions) for network, _, _, decisions in self._records], expected

    def against_steady(self, scores: Array) -> Array:
        """How far the learner beat the table's mean, in each deal with three steady players."""
        alone = (self.styles == Style.STEADY).sum(axis=0) == 3
        return np.asarray((scores - scores.mean(axis=0))[(self.styles == Style.LEARNER) & alone])

    def _draw(self, counts: Array, logits: Array) -> Array:
        return place_of_highest(counts, logits + self._rng.gumbel(size=len(logits)))

    def _decide(self, turn: Turn, rows: Array, options: Options, inputs: Inputs) -> Array:
        logits = self._minds.policy(turn.network, inputs)
        if self._minds.imitating:
            # An option stands for the moves from it up to the next option.
            fitting = options.moves * (options.moves <= turn.usual[rows].repeat(options.counts))
            chosen = place_of_highest(options.counts, fitting)
        else:
            chosen = self._draw(options.counts, logits)
        seats, deals = turn.seats[rows], turn.deals[rows]
        seen = turn.open_inputs(rows)
        others = self.styles[seats + ONWARD[1:] & 3, deals]
        company = packed([row == style for row in others for style in Style], len(rows))
        seen = seen._replace(options=np.hstack((seen.options, company)))
        values = self._minds.critic(turn.network, seen)
        decisions = Decisions(
            inputs,
            seen,
            chosen - starts(options.counts),
            log_softmax(options.counts, logits)[chosen],
            values,
            np.empty_like(values),
        )
        self._records.append((turn.network, (seats, deals), turn.scores[rows], decisions))
        moves: Array = options.moves[chosen]
        return moves


class Played(NamedTuple):
    """What a round of practice gave."""

    decisions: list[tuple[str, Decisions]]
    forecasts: dict[str, tuple[Inputs, Array]]
    """For each network that foretells a number, positions and their numbers."""
    against_steady: Array
    """In the arena's units."""


def narrowed(fields: tuple[object, ...], rows: Array) -> Iterator[object]:
    """A view's fields, for only some of its positions."""
    return (f.take(rows, axis=-1) if isinstance(f, np.ndarray) else f for f in fields)


def shuffled(pack: int, count: int, rng: np.random.Generator) -> Array:
    """Hands by seat and deal."""
    cards = [1 << card for card in range(52) if pack >> card & 1]
    decks = rng.permuted(np.tile(cards, (count, 1)), axis=1)
    return np.asarray(decks.reshape(count, 4, -1).sum(axis=2).T.copy())
