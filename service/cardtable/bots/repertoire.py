"""What a game's bots provide."""

from collections.abc import Callable
from typing import Any, NamedTuple

from cardtable.games.cards import Cards
from cardtable.games.game import Game
from cardtable.games.moves import Move


class Repertoire(NamedTuple):
    game: Callable[[Any], Game]
    rules: Any
    """The class of the game's house rules: a named tuple of switches and numbers."""
    board: type
    steady: Callable[[Any, int, Cards], Move | None]
    """Given the board, the seat and its hand."""
    expert: str
    """The module that has `expert_move`. It is imported when first needed, as it takes a while."""
    arena_deals: int
    """How many deals the arena scores together: a whole match, if a deal depends on the others."""
    strong: str | None = None
    """The module that has `strong_move`, also imported late. Without one, steady stands in."""
