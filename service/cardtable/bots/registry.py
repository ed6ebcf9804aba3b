"""The bots of each game in `cardtable.games.registry`."""

from importlib import import_module

from cardtable.bots.repertoire import Repertoire
from cardtable.games.registry import GAMES

REPERTOIRES: dict[str, Repertoire] = {
    key: import_module(f"cardtable.bots.{key}").REPERTOIRE for key in GAMES
}

BY_BOARD = {repertoire.board: repertoire for repertoire in REPERTOIRES.values()}
