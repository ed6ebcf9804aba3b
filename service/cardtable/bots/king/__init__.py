"""Bots for King."""

from cardtable.bots.king.steady import steady_move
from cardtable.bots.repertoire import Repertoire
from cardtable.games.king.board import KingBoard
from cardtable.games.king.game import King
from cardtable.games.king.rules import KingRules

REPERTOIRE = Repertoire(
    King,
    KingRules,
    KingBoard,
    steady_move,
    f"{__name__}.expert",
    arena_deals=King.default_deal_count,
    strong=f"{__name__}.strong.player",
)
