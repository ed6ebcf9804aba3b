"""The levels of bot, and the one way to ask any of them for a move."""

from collections.abc import Callable
from enum import Enum, auto
from importlib import import_module
from random import Random

from cardtable.bots.registry import BY_BOARD, REPERTOIRES
from cardtable.bots.standing import Standing
from cardtable.games.game import Knowledge
from cardtable.games.moves import CLAIM_REDEAL, Move


class Bot(Enum):
    RANDOM = auto()
    STEADY = auto()
    EXPERT = auto()
    STRONG = auto()


def choose(
    bot: Bot,
    knowledge: Knowledge,
    rng: Random,
    *,
    enough: Callable[[], bool] | None = None,
    standing: Standing | None = None,
) -> Move | None:
    """The bot's move. Out of turn it may decline, with None; in turn it always moves.

    The expert does a fixed amount of work, unless `enough()` turns true first. It then makes its
    best move so far, which to begin with is the strong bot's. Given the `standing`, it plays
    King's last deals for its place in the match.
    """
    options: tuple[Move | None, ...] = knowledge.legal_moves()
    if knowledge.board.to_act != knowledge.seat:
        options += (None,)
    if len(options) == 1:
        return options[0]
    if bot is Bot.RANDOM and CLAIM_REDEAL not in options:
        return rng.choice(options)
    repertoire = BY_BOARD[type(knowledge.board)]
    if bot is Bot.RANDOM:
        # A redeal takes everyone's time, so even this bot claims one only with reason.
        claims = repertoire.steady(*knowledge) == CLAIM_REDEAL
        return rng.choice([move for move in options if (move == CLAIM_REDEAL) == claims])
    if bot is Bot.STRONG and repertoire.strong:
        judge: Callable[..., Move | None] = import_module(repertoire.strong).strong_move
        return judge(*knowledge)
    if bot is not Bot.EXPERT:
        return repertoire.steady(*knowledge)
    search: Callable[..., Move | None] = import_module(repertoire.expert).expert_move
    return search(*knowledge, rng.getrandbits(64), enough or (lambda: False), standing)


def warm_up(bot: Bot = Bot.EXPERT) -> None:
    """Load the bot and build its tables, which its first move would otherwise wait for."""
    for repertoire in REPERTOIRES.values():
        if module := {Bot.EXPERT: repertoire.expert, Bot.STRONG: repertoire.strong}.get(bot):
            import_module(module)
