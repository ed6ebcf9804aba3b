"""Looking back on a move."""

from random import Random

from cardtable.bots.levels import Bot, choose
from cardtable.games.game import Knowledge
from cardtable.games.moves import Move


def second_opinion(knowledge: Knowledge, made: Move) -> Move | None:
    """The strong bot's choice in the mover's place, or `made` if that comes to the same.

    It is None where the bot would let a chance out of turn go by.
    """
    # A fixed random seed, so that a deal has the same suggestions whenever it is replayed.
    choice = choose(Bot.STRONG, knowledge, Random(0))
    is_alike = choice is not None and knowledge.board.are_alike(knowledge.hand, made, choice)
    return made if is_alike else choice
