"""A network that is being trained, with its optimiser."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from cardtable.bots.search.masks import Array
from cardtable.bots.strong.network import Inputs, Network
from training.gradients import backward

# A network that is given few positions takes them in smaller batches, so as to make enough steps.
SMALLEST_BATCH, BATCH, ENOUGH_STEPS = 128, 1024, 16
MOMENTUM, MEMORY = 0.9, 0.99
STEPS_BETWEEN_ROTATIONS = 40


class Widths(NamedTuple):
    parts: int
    options: int
    hidden: int


class Soap(NamedTuple):
    """The optimiser of one matrix: Adam, along the principal axes of its recent gradients.

    This is SOAP (Vyas and others, 2024). Features that rise and fall together slow plain Adam down.
    """

    steps: Array
    mean: Array
    squares: Array
    left: Array
    right: Array
    left_axes: Array
    right_axes: Array

    @classmethod
    def of(cls, weights: Array) -> "Soap":
        left, right = (np.eye(size, dtype=np.float32) for size in weights.shape)
        zeros = np.zeros_like(weights)
        return cls(np.zeros(1, np.int64), zeros, zeros.copy(), 0 * left, 0 * right, left, right)

    def direction(self, slopes: Array) -> Array:
        steps, mean, squares, left, right, left_axes, right_axes = self
        steps += 1
        step = int(steps[0])
        left += (1 - MEMORY) * (slopes @ slopes.T - left)
        right += (1 - MEMORY) * (slopes.T @ slopes - right)
        if step % STEPS_BETWEEN_ROTATIONS == 1:
            new_left, new_right = (np.linalg.eigh(side)[1] for side in (left, right))
            squares[:] = (new_left.T @ left_axes) ** 2 @ squares @ (right_axes.T @ new_right) ** 2
            left_axes[:], right_axes[:] = new_left, new_right
        mean += (1 - MOMENTUM) * (slopes - mean)
        squares += (1 - MEMORY) * ((left_axes.T @ slopes @ right_axes) ** 2 - squares)
        spread = np.sqrt(squares / (1 - MEMORY**step)) + 1e-7
        turned = left_axes.T @ mean @ right_axes / (1 - MOMENTUM**step)
        return np.asarray(left_axes @ (turned / spread) @ right_axes.T)


class Learner:
    def __init__(self, example: Inputs, widths: Widths, rng: np.random.Generator) -> None:
        def matrix(rows: int, columns: int, scale: float = 1) -> Array:
            return rng.normal(0, scale / np.sqrt(rows), (rows, columns)).astype(np.float32)

        self.network = Network(
            parts=matrix(example.parts.shape[2], widths.parts),
            position=matrix(widths.parts, widths.options, 1 / len(example.parts)),
            options=matrix(example.options.shape[1], widths.options),
            hidden=matrix(widths.options, widths.hidden),
            bias=matrix(1, widths.hidden, 0),
            output=matrix(widths.hidden, 1, 0.1),
        )
        self._optimisers = [Soap.of(weights) for weights in self.network]

    def arrays(self) -> Iterator[Array]:
        """All that it has learned. A checkpoint saves these, and is restored into them."""
        yield from self.network
        for optimiser in self._optimisers:
            yield from optimiser

    def learn(
        self,
        inputs: Inputs,
        slopes: Callable[[Array, Array], Array],
        rate: float,
        rng: np.random.Generator,
    ) -> None:
        """Go through the positions once. `slopes` is given a batch's rows and its outputs."""
        count = len(inputs.counts)
        steps = max(1, count // BATCH, min(ENOUGH_STEPS, count // SMALLEST_BATCH))
        for rows in np.array_split(rng.permutation(count), steps):
            batch = inputs.of(rows)
            layers = self.network.layers(batch)
            gradient = backward(self.network, batch, layers, slopes(rows, layers.output))
            for weights, optimiser, slope in zip(
                self.network, self._optimisers, gradient, strict=True
            ):
                weights -= rate * optimiser.direction(slope)

    def fit(self, inputs: Inputs, targets: Array, rate: float, rng: np.random.Generator) -> None:
        """By least squares, for positions of one option each."""
        self.learn(inputs, lambda rows, outputs: (outputs - targets[rows]) / len(rows), rate, rng)
