"""How a match stands. Like the board, it is known to everyone."""

from collections.abc import Sequence
from typing import NamedTuple

from cardtable.games.game import DealResult, totals
from cardtable.games.seats import BySeat


class Standing(NamedTuple):
    totals: BySeat[int]
    """Of the deals before this one."""
    deals_after: int
    """How many are still to come after this one."""

    @staticmethod
    def after(results: Sequence[DealResult], deal_count: int) -> "Standing":
        """In the deal that follows these, of a match that has so many."""
        return Standing(totals(results), deal_count - len(results) - 1)
