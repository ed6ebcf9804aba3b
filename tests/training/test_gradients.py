"""The slopes are worked out by hand, so each is compared with the effect of a small nudge."""

import numpy as np
import pytest

from cardtable.bots.strong.network import Inputs, Network
from cardtable.bots.strong.options import log_softmax, starts
from training.gradients import CLIP, backward, policy_slopes
from training.learner import Learner, Widths

COUNTS = np.array([2, 1, 5, 3])


def by_nudging(loss, values):
    slopes = np.zeros_like(values)
    for index in np.ndindex(values.shape):
        before = loss()
        values[index] += 1e-7
        slopes[index] = (loss() - before) / 1e-7
        values[index] -= 1e-7
    return slopes


def some_inputs(rng, counts=COUNTS):
    parts = rng.integers(9, size=(4, len(counts), 5), dtype=np.uint8)
    return Inputs(parts, rng.integers(9, size=(counts.sum(), 6), dtype=np.uint8), counts)


def test_back_propagation():
    rng = np.random.default_rng(1)
    inputs, slopes = some_inputs(rng), rng.normal(size=COUNTS.sum())
    shapes = Learner(inputs, Widths(7, 8, 9), rng).network
    network = Network(*(rng.normal(size=weights.shape) for weights in shapes))
    gradient = backward(network, inputs, network.layers(inputs), slopes)
    for weights, slope in zip(network, gradient, strict=True):
        nudged = by_nudging(lambda: network(inputs) @ slopes, weights)
        assert slope.any()
        assert slope == pytest.approx(nudged, abs=1e-3)


@pytest.mark.parametrize("imitating", [False, True])
def test_the_policys_loss(imitating):
    logits = np.random.default_rng(2).normal(size=COUNTS.sum())
    chosen, advantages = np.array([1, 0, 3, 0]), np.array([1.5, 1, -2, -1])
    # The first has risen past the clip with cause, and the third without.
    then = log_softmax(COUNTS, logits)[starts(COUNTS) + chosen] - [0.5, 0, 0.5, 0.1]

    def loss():
        every = log_softmax(COUNTS, logits)
        now = every[starts(COUNTS) + chosen]
        ratios = np.exp(now - then)
        clipped = np.minimum(ratios * advantages, ratios.clip(1 - CLIP, 1 + CLIP) * advantages)
        gain = (advantages * now if imitating else clipped).sum()
        return (0.3 * (np.exp(every) * every).sum() - gain) / len(COUNTS)

    slopes = policy_slopes(COUNTS, logits, chosen, advantages, None if imitating else then, 0.3)
    assert slopes == pytest.approx(by_nudging(loss, logits), abs=1e-5)


def test_the_optimiser_fits_a_function_of_the_parts_and_the_options():
    rng = np.random.default_rng(3)
    inputs = some_inputs(rng, np.ones(300, np.intp))
    targets = (np.sqrt(inputs.parts[:, :, 0]).sum(axis=0) - np.sqrt(inputs.options[:, 1])) / 4
    learner = Learner(inputs, Widths(16, 16, 16), rng)
    for _ in range(200):
        learner.fit(inputs, targets, 0.003, rng)
    assert (learner.network(inputs) - targets).std() < targets.std() / 4
