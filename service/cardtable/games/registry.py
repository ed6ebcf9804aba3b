"""The one list of games.

A game's key also names its other parts, which are found by it: the package `cardtable.bots.<key>`
and the module `cardtable.wire.games.<key>`. docs/adding-a-game.md has the steps.
"""

from cardtable.games.game import Game
from cardtable.games.king.game import King
from cardtable.games.sasakki.game import Sasakki

GAMES: dict[str, type[Game]] = {"king": King, "sasakki": Sasakki}
