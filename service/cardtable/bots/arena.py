"""Bots against bots on duplicate deals, which take the luck of the cards out of the score."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import sqrt
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

from cardtable.bots.levels import Bot, choose, warm_up
from cardtable.bots.standing import Standing
from cardtable.games.game import Deal, DealResult, Game, Knowledge, next_deal
from cardtable.games.moves import Move
from cardtable.games.seats import SEATS, BySeat, onward
from cardtable.games.shuffle import SEED_SIZE, shuffled_hands

Player = Callable[[Knowledge], Move | None]

FEWEST_SETS = 3


@dataclass
class Effort:
    """The time that a bot took over its moves, and over the offers that it declined."""

    moves: int = 0
    seconds: float = 0
    longest: float = 0

    def add(self, other: "Effort") -> None:
        self.moves += other.moves
        self.seconds += other.seconds
        self.longest = max(self.longest, other.longest)


@dataclass
class SetResult:
    score: float = 0
    """The bot's mean over the four seats."""
    bot: Effort = field(default_factory=Effort)
    against: Effort = field(default_factory=Effort)
    wins: float = 0
    """The share of the four matches that the bot won, alone or with others."""


class Contest(NamedTuple):
    game: Game
    deals: int
    bot: Bot | Player
    against: Bot | Player
    random_seed: int
    clock: Callable[[], float]

    def play_set(self, number: int) -> SetResult:
        """Play the same cards four times, with the bot in each seat in turn."""
        for level in (self.bot, self.against):
            if isinstance(level, Bot):
                warm_up(level)  # Or its first move would be charged for the loading.
        cards = Random(f"cards {self.random_seed} {number}")
        shuffle_seeds = [cards.randbytes(SEED_SIZE) for _ in range(self.deals)]
        outcome = SetResult()
        for seat in SEATS:
            rng = Random(f"bots {self.random_seed} {number} {seat}")
            results: list[DealResult] = []
            for shuffle_seed in shuffle_seeds:
                standing = Standing.after(results, self.deals)
                bot = self._timed(self.bot, rng, outcome.bot, standing)
                other = self._timed(self.against, rng, outcome.against, standing)
                players = tuple(bot if s == seat else other for s in SEATS)
                results.append(self._play_deal(shuffle_seed, results, players))
                if self.game.is_decided(results):
                    break
            outcome.wins += (seat in self.game.winners(results)) / len(SEATS)
            outcome.score += sum(result.scores[seat] for result in results) / len(SEATS)
        return outcome

    def _play_deal(
        self, shuffle_seed: bytes, results: list[DealResult], players: BySeat[Player]
    ) -> DealResult:
        """A redeal has the same cards each time that it is needed, and shifts no later deal's."""
        end, entropy = None, ""
        while True:
            hands = shuffled_hands(self.game.pack, shuffle_seed, entropy)
            *_, end = positions(next_deal(self.game, hands, results, end), players)
            if end.board.result is not None:
                return end.board.result
            entropy += "again"

    def _timed(self, bot: Bot | Player, rng: Random, effort: Effort, standing: Standing) -> Player:
        ask = partial(choose, bot, rng=rng, standing=standing) if isinstance(bot, Bot) else bot

        def player(knowledge: Knowledge) -> Move | None:
            start = self.clock()
            move = ask(knowledge)
            spent = self.clock() - start
            effort.add(Effort(1, spent, spent))
            return move

        return player


def positions(deal: Deal, players: BySeat[Player]) -> Iterator[Deal]:
    """Every position of a deal, from this one to its end."""
    yield deal
    while (to_act := deal.board.to_act) is not None:
        others = onward(to_act)[1:] if deal.board.window else ()
        offered = [seat for seat in others if deal.knowledge(seat).legal_moves()]
        for seat in (*offered, to_act):
            if move := players[seat](deal.knowledge(seat)):
                break
        assert move is not None, "A player must move in turn"
        deal, _ = deal.after(seat, move)
        yield deal


def mean_and_margin(scores: Sequence[float]) -> tuple[float, float]:
    """The mean, and half the width of its 95% interval."""
    freedom = len(scores) - 1
    # Student's t as a series in 1/freedom, which is within 1% from FEWEST_SETS on.
    t = sum(term / freedom**power for power, term in enumerate((1.96, 2.372, 2.823, 2.556, 1.59)))
    return fmean(scores), t * stdev(scores) / sqrt(len(scores))
