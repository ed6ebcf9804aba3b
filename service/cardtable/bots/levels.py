"""The levels of bot, and the one way to ask any of them for a move."""

from enum import Enum, auto
from random import Random

from cardtable.games.game import Knowledge
from cardtable.games.moves import Move


class Bot(Enum):
    RANDOM = auto()
    STEADY = auto()


def choose(bot: Bot, knowledge: Knowledge, rng: Random) -> Move | None:
    """The bot's move. Out of turn it may decline, with None; in turn it always moves."""
    moves: list[Move | None] = list(knowledge.legal_moves())
    if knowledge.board.to_act != knowledge.seat:
        moves.append(None)
    return rng.choice(moves)
