"""The levels of bot, and the one way to ask any of them for a move."""

from collections.abc import Callable
from enum import Enum, auto
from random import Random

from cardtable.bots.registry import BY_BOARD
from cardtable.games.game import Knowledge
from cardtable.games.moves import Move


class Bot(Enum):
    RANDOM = auto()
    STEADY = auto()


def choose(
    bot: Bot, knowledge: Knowledge, rng: Random, *, enough: Callable[[], bool] | None = None
) -> Move | None:
    """The bot's move. Out of turn it may decline, with None; in turn it always moves."""
    options: tuple[Move | None, ...] = knowledge.legal_moves()
    if knowledge.board.to_act != knowledge.seat:
        options += (None,)
    if len(options) == 1:
        return options[0]
    if bot is Bot.RANDOM:
        return rng.choice(options)
    return BY_BOARD[type(knowledge.board)].steady(*knowledge)
