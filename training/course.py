"""The training of one game's networks, round by round, with checkpoints."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cardtable.bots.search.masks import Array
from cardtable.bots.strong.network import Inputs, Network
from training import king, sasakki
from training.gradients import policy_slopes
from training.league import Decisions, Minds, Played, joined
from training.learner import Learner, Widths


class Syllabus(NamedTuple):
    practise: Callable[[int, Minds, np.random.Generator], Played]
    policy: Widths
    critic: Widths
    rounds: int
    deals: int
    """In each round."""


SYLLABUSES = {
    "king": Syllabus(king.practise, Widths(64, 96, 48), Widths(64, 96, 48), 1200, 6000),
    "sasakki": Syllabus(sasakki.practise, Widths(128, 96, 48), Widths(64, 96, 48), 1200, 4000),
}

IMITATING_ROUNDS = 2
# These fall in a straight line, from the first figure to the second.
POLICY_RATE = (1.5e-3, 2e-5)
CRITIC_RATE = (2e-3, 3e-4)
CURIOSITY = (0.06, 0.01)
IMITATING_RATE, IMITATING_CURIOSITY = 3e-3, 0.5
PAST_SELVES, ROUNDS_BETWEEN_SELVES = 8, 20
CRITIC = "critic of "


class Course:
    def __init__(self, syllabus: Syllabus, random_seed: int) -> None:
        self._syllabus, self._random_seed = syllabus, random_seed
        self.round = 0
        self._learners: dict[str, Learner] = {}
        self._past: dict[str, list[Network]] = {}
        # A network takes its size from its first inputs, so a little practice makes them all.
        rng = self._rng(0)
        syllabus.practise(200, Minds(self._policy, self._policy, self._critic, True), rng)

    @property
    def networks(self) -> dict[str, Network]:
        """Those that play, which leaves out the critics."""
        return {name: self._learners[name].network for name in self._past}

    def train_round(self) -> Played:
        self.round += 1
        rng = self._rng(self.round)
        imitating = self.round <= IMITATING_ROUNDS
        past = rng.integers(PAST_SELVES)
        minds = Minds(
            self._policy,
            lambda name, inputs: self._past[name][past](inputs),
            self._critic,
            imitating,
        )
        played = self._syllabus.practise(self._syllabus.deals, minds, rng)
        by_network = defaultdict(list)
        for name, decisions in played.decisions:
            by_network[name].append(decisions)
        for name, pieces in by_network.items():
            self._learn(name, joined(pieces), imitating, rng)
        for name, (inputs, targets) in played.forecasts.items():
            if len(targets):
                self._learners[name].fit(inputs, targets, self._now(CRITIC_RATE), rng)
        self._remember_self()
        return played

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"round": self.round, **dict(self._arrays())}
        unfinished = path.with_suffix(".unfinished.npz")
        np.savez(unfinished, **arrays)
        unfinished.replace(path)

    def restore(self, path: Path) -> None:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            self.round = int(saved["round"])
            for key, array in self._arrays():
                array[:] = saved[key]

    def _arrays(self) -> Iterator[tuple[str, Array]]:
        for name, learner in self._learners.items():
            past = (weights for network in self._past.get(name, ()) for weights in network)
            for number, array in enumerate((*learner.arrays(), *past)):
                yield f"{name} {number}", array

    def _rng(self, *purpose: int) -> np.random.Generator:
        """Each round has its own, so a run that resumes goes on just as it would have."""
        return np.random.default_rng([self._random_seed, *purpose])

    def _now(self, schedule: tuple[float, float]) -> float:
        return float(np.interp(self.round, (0, self._syllabus.rounds), schedule))

    def _learner(self, name: str, example: Inputs, widths: Widths) -> Learner:
        if name not in self._learners:
            self._learners[name] = Learner(example, widths, self._rng(0, 1 + len(self._learners)))
        return self._learners[name]

    def _policy(self, name: str, inputs: Inputs) -> Array:
        network = self._learner(name, inputs, self._syllabus.policy).network
        if name not in self._past:
            self._past[name] = [Network(*map(np.copy, network)) for _ in range(PAST_SELVES)]
        return network(inputs)

    def _critic(self, name: str, inputs: Inputs) -> Array:
        return self._learner(CRITIC + name, inputs, self._syllabus.critic).network(inputs)

    def _learn(self, name: str, made: Decisions, imitating: bool, rng: np.random.Generator) -> None:
        surprises = made.returns - made.values
        advantages = (surprises - surprises.mean()) / (surprises.std() + 1e-6)
        rate, curiosity = self._now(POLICY_RATE), self._now(CURIOSITY)
        if imitating:
            advantages = np.ones_like(advantages)
            rate, curiosity = IMITATING_RATE, IMITATING_CURIOSITY

        def slopes(rows: Array, logits: Array) -> Array:
            then = None if imitating else made.log_chances[rows]
            counts, chosen = made.inputs.counts[rows], made.chosen[rows]
            return policy_slopes(counts, logits, chosen, advantages[rows], then, curiosity)

        self._learners[name].learn(made.inputs, slopes, rate, rng)
        critic = self._learners[CRITIC + name]
        critic.fit(made.open_inputs, made.returns, self._now(CRITIC_RATE), rng)

    def _remember_self(self) -> None:
        due = self.round // ROUNDS_BETWEEN_SELVES % PAST_SELVES
        if self.round == IMITATING_ROUNDS:
            slots = slice(None)
        elif self.round % ROUNDS_BETWEEN_SELVES == 0:
            slots = slice(due, due + 1)
        else:
            return
        for name, network in self.networks.items():
            for past in self._past[name][slots]:
                for old, weights in zip(past, network, strict=True):
                    old[:] = weights
