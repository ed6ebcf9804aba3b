"""How a network's weights should change: the losses, and back-propagation."""

import numpy as np

from cardtable.bots.search.masks import Array
from cardtable.bots.strong.network import Inputs, Layers, Network
from cardtable.bots.strong.options import log_softmax, starts

# PPO stops pushing a move once its chance has changed by this share since it was made.
CLIP = 0.2


def backward(network: Network, inputs: Inputs, layers: Layers, slopes: Array) -> Network:
    """The slope of a loss by each weight, given its slope by each output."""
    by_output = slopes.astype(layers.output.dtype)[:, None]
    by_hidden = np.dot(by_output, network.output.T)
    by_hidden *= layers.hidden > 0
    by_options = by_hidden @ network.hidden.T
    by_options *= layers.options > 0
    by_joined = _sums(inputs.counts, by_options)
    by_parts = (by_joined @ network.position.T) * (layers.parts > 0)
    features = layers.part_features
    return Network(
        parts=features.reshape(-1, features.shape[2]).T @ by_parts.reshape(-1, by_parts.shape[2]),
        position=layers.position.T @ by_joined,
        options=layers.option_features.T @ by_options,
        hidden=layers.options.T @ by_hidden,
        bias=np.ones_like(by_output).T @ by_hidden,
        output=layers.hidden.T @ by_output,
    )


def _sums(counts: Array, values: Array) -> Array:
    """Of each position's rows. `np.add.reduceat` is several times slower at this."""
    first = starts(counts)
    sums = values.take(first, axis=0)
    for slot in range(1, counts.max()):
        rows = np.flatnonzero(counts > slot)
        sums[rows] += values.take(first[rows] + slot, axis=0)
    return sums


def policy_slopes(
    counts: Array,
    logits: Array,
    chosen: Array,
    advantages: Array,
    log_chances_then: Array | None,
    curiosity: float,
) -> Array:
    """The slopes of PPO's clipped loss, less `curiosity` times the entropy.

    `chosen` counts within each position. With no earlier chances, the loss is the cross-entropy.
    """
    first = starts(counts)
    log_chances = log_softmax(counts, logits)
    chances = np.exp(log_chances)
    pull = advantages
    if log_chances_then is not None:
        ratios = np.exp(log_chances[first + chosen] - log_chances_then)
        pull = advantages * ratios * ((ratios - 1) * np.sign(advantages) < CLIP)
    entropies = -np.add.reduceat(chances * log_chances, first)
    slopes = chances * ((pull + curiosity * entropies).repeat(counts) + curiosity * log_chances)
    slopes[first + chosen] -= pull
    return np.asarray(slopes / len(counts))
