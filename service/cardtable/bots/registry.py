"""The games that bots can play. A new game needs a folder beside this file and a line in it."""

from cardtable.bots import king, sasakki

REPERTOIRES = {"king": king.REPERTOIRE, "sasakki": sasakki.REPERTOIRE}

BY_BOARD = {repertoire.board: repertoire for repertoire in REPERTOIRES.values()}
