"""Playing imagined deals to their ends, all at once."""

from typing import NamedTuple, Protocol, Self

import numpy as np

from cardtable.bots.search.masks import Array
from cardtable.bots.search.rounds import Guesses, Step
from cardtable.bots.search.styles import slips
from cardtable.bots.strong.options import place_of_highest, places, starts

# Multiplying by this, and letting the product overflow, scrambles a number.
_MIX = 6364136223846793005


class Futures(Protocol):
    """A game's deals in play. The last axis of an array of moves goes by deal, or by option."""

    def taken(self, rows: Array) -> Self: ...

    def ended(self) -> Array | None:
        """Which deals to set aside as over, if any."""

    def worth(self) -> Array:
        """To the searching seat, of a deal that is over."""

    def usual(self) -> Array:
        """The next move in each deal, by steady's habits."""

    def turn_of(self, seat: int, moves: Array) -> Array:
        """Whether each of these moves is one that the seat makes in its turn."""

    def options(self, rows: Array) -> tuple[Array, Array]:
        """How many distinct moves the player to act has in each of these deals, and the moves."""

    def play(self, moves: Array) -> Array:
        """Returns a number for each move, which tells it from any other."""


class _Lines(NamedTuple):
    """What goes with each deal."""

    weights: Array
    luck: Array
    """The same for one guess under every option, so that chance favours none of them."""
    seen: Array
    """The same where the seat has seen the same moves, and so cannot tell the deals apart."""

    def taken(self, rows: Array) -> "_Lines":
        return _Lines(*(values[rows] for values in self))


class PlayOut:
    """The others keep to steady's habits, but slip as often as their play so far suggests.

    So does the seat itself, without slips, unless `widest` leaves room for more deals than it
    began with. Then it tries all its moves at each turn, and takes the one that is best over the
    deals that it cannot tell apart by then.
    """

    def __init__(self, seat: int, guesses: Guesses, step: Step, widest: int = 0) -> None:
        self._seat, self._guesses, self._step, self._widest = seat, guesses, step, widest
        self._slips = slips(guesses.styles)

    def after(self, futures: Futures, moves: Array) -> Array:
        """The worth by option and guess. The deals are all the guesses for each option in turn."""
        weights = self._guesses.weights
        options, guesses = np.divmod(np.arange(moves.shape[-1]), len(weights))
        luck = (self._guesses.hands * _MIX ** np.arange(1, 5)[:, None]).sum(axis=0)
        futures.play(moves)
        worth = self._worth(futures, _Lines(weights[guesses], luck[guesses], options))
        return worth.reshape(-1, len(weights))

    def _worth(self, futures: Futures, lines: _Lines) -> Array:
        while (ended := futures.ended()) is None:
            self._step()
            moves = futures.usual()
            if self._slips.any():
                lines = lines._replace(luck=lines.luck * _MIX + 1)
                self._slip(futures, moves, lines.luck)
            if len(lines.seen) < self._widest:
                own = np.flatnonzero(futures.turn_of(self._seat, moves))
                if own.size and len((options := futures.options(own))[1].T) > own.size:
                    return self._best_of(futures, lines, moves, own, *options)
            lines = self._played(futures, lines, moves)
        worth = futures.worth().astype(float)
        if (going := np.flatnonzero(~ended)).size:
            worth[going] = self._worth(futures.taken(going), lines.taken(going))
        return worth

    def _played(self, futures: Futures, lines: _Lines, moves: Array) -> _Lines:
        shown = futures.play(moves)
        return lines._replace(seen=lines.seen * _MIX + shown) if self._widest else lines

    def _slip(self, futures: Futures, moves: Array, luck: Array) -> None:
        slipping = np.zeros(len(luck), bool)
        for seat in np.flatnonzero(self._slips).tolist():
            slipping |= futures.turn_of(seat, moves) & (luck >> 56 & 255 < 256 * self._slips[seat])
        if (rows := np.flatnonzero(slipping)).size:
            counts, options = futures.options(rows)
            moves[..., rows] = options[..., starts(counts) + (luck[rows] >> 32 & 0xFFFF) % counts]

    def _best_of(
        self, futures: Futures, lines: _Lines, usual: Array, own: Array, counts: Array, moves: Array
    ) -> Array:
        branches = np.ones(len(lines.seen), np.intp)
        branches[own] = counts
        rows = np.arange(len(branches)).repeat(branches)
        tried = usual[..., rows]
        tried[..., places(branches, own)] = moves
        futures = futures.taken(rows)
        lines = self._played(futures, lines.taken(rows), tried)
        worth = self._worth(futures, lines)
        _, alike = np.unique(lines.seen, return_inverse=True)
        totals = np.bincount(alike, lines.weights * worth)[alike]
        return np.asarray(worth[place_of_highest(branches, totals)])
