"""Bots for Sasakki."""

from cardtable.bots.repertoire import Repertoire
from cardtable.bots.sasakki.steady import steady_move
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.game import Sasakki
from cardtable.games.sasakki.rules import SasakkiRules

REPERTOIRE = Repertoire(
    Sasakki,
    SasakkiRules,
    SasakkiBoard,
    steady_move,
    f"{__name__}.expert",
    arena_deals=1,
    strong=f"{__name__}.strong.player",
)
