"""A small network that gives each option of a position a number."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np

from cardtable.bots.search.masks import Array
from cardtable.bots.strong.options import places

WEIGHTS = "weights.npz"

Features: TypeAlias = Sequence[Array | np.bool | int]
"""Counts and flags from 0 to 255. A plain number is the same in every position."""


class Inputs(NamedTuple):
    parts: Array
    """By part, position and feature. The order of the parts, such as suits, makes no difference."""
    options: Array
    """By option and feature."""
    counts: Array
    """How many options each position has."""

    def of(self, rows: Array) -> "Inputs":
        options = self.options.take(places(self.counts, rows), axis=0)
        return Inputs(self.parts.take(rows, axis=1), options, self.counts[rows])


def packed(features: Features, *shape: int) -> Array:
    """With the feature as the last axis. A constant one comes first, and serves as a bias."""
    table = np.empty((1 + len(features), *shape), np.uint8)
    for number, feature in enumerate((1, *features)):
        table[number] = feature
    return np.ascontiguousarray(table.transpose(*range(1, table.ndim), 0))


class Layers(NamedTuple):
    """What each layer computed. Play needs only the last, and training all of them."""

    part_features: Array
    parts: Array
    position: Array
    option_features: Array
    options: Array
    hidden: Array
    output: Array


class Network(NamedTuple):
    """The weights, each a matrix."""

    parts: Array
    position: Array
    options: Array
    hidden: Array
    bias: Array
    output: Array

    def __call__(self, inputs: Inputs) -> Array:
        return self.layers(inputs).output

    def layers(self, inputs: Inputs) -> Layers:
        # The root keeps none, one and two further apart than ten, eleven and twelve.
        part_features = np.sqrt(inputs.parts, dtype=np.float32)
        option_features = np.sqrt(inputs.options, dtype=np.float32)
        parts = _rectified(part_features @ self.parts)
        position = parts.sum(axis=0)
        options = option_features @ self.options
        options += (position @ self.position).repeat(inputs.counts, axis=0)
        hidden = _rectified(options) @ self.hidden
        hidden += self.bias
        output = (_rectified(hidden) @ self.output).ravel()
        return Layers(part_features, parts, position, option_features, options, hidden, output)


def _rectified(values: Array) -> Array:
    return values.clip(0, np.inf, out=values)  # Three times as fast as `maximum`.


def write(file: IO[bytes], networks: Mapping[str, Network]) -> None:
    arrays: dict[str, Any] = {
        f"{name}.{layer}": weights.astype(np.float16)
        for name, network in networks.items()
        for layer, weights in network._asdict().items()
    }
    np.savez(file, **arrays)


def read(file: IO[bytes]) -> dict[str, Network]:
    with np.load(file, allow_pickle=False) as arrays:
        names = dict.fromkeys(key.partition(".")[0] for key in arrays)
        return {
            name: Network(*(arrays[f"{name}.{f}"].astype(np.float32) for f in Network._fields))
            for name in names
        }


def shipped(package: str) -> dict[str, Network]:
    with files(package).joinpath(WEIGHTS).open("rb") as file:
        return read(file)
