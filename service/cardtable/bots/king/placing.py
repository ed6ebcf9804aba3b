"""What the end of a deal is worth to a seat that plays for its place in the match."""

import numpy as np

from cardtable.bots.king.declaring import MAKING_KING, fair_share
from cardtable.bots.king.model import Deals
from cardtable.bots.search.masks import Array
from cardtable.bots.standing import Standing
from cardtable.games.king.board import KingBoard
from cardtable.games.king.contracts import PENALTIES
from cardtable.games.moves import Contract
from cardtable.games.seats import onward

# Before these, the deals to come blur the standing so much that points are all that counts.
LAST_DEALS = 3
# In points. The points themselves still count, and decide where the places are settled.
WINNING, EACH_PLACE = MAKING_KING, 300
# The standard deviations, in one deal, of a seat's score and of its lead over another seat.
OWN_LUCK, LEAD_LUCK = 110, 180


def worth(board: KingBoard, seat: int, standing: Standing | None, deals: Deals) -> Array:
    """Of deals that are over."""
    if standing is None or standing.deals_after >= LAST_DEALS:
        return deals.worth
    after = standing.deals_after
    totals = np.array(standing.totals)[list(onward(seat)), None] + deals.points
    leads = totals[0] - totals[1:]
    # Seats that tie share the win, and no total is within a point of another.
    ahead = _chance_above_zero(leads + 1, LEAD_LUCK, after)
    wins = ahead.prod(axis=0)
    if board.rules.positive_scores_win:
        above = _chance_above_zero(totals - 1 + after * _share_to_come(board), OWN_LUCK, after)
        wins = above[0] + (1 - above).prod(axis=0) * wins
    made = deals.made_king
    places = np.where(
        made.any(axis=0),
        made[0] * (WINNING + 3 * EACH_PLACE),
        WINNING * wins + EACH_PLACE * ahead.sum(axis=0),
    )
    return np.asarray(deals.score + places)


def _chance_above_zero(points: Array, luck: float, deals: int) -> Array:
    if not deals:
        return np.asarray(points > 0, float)
    # Within two hundredths of the normal distribution's, which NumPy lacks.
    return np.asarray(0.5 + 0.5 * np.tanh(0.85 * points / (luck * deals**0.5)))


def _share_to_come(board: KingBoard) -> float:
    """What a seat can expect of a later deal, by the contracts that the quotas have left."""
    quotas = board.quotas
    penalties, trumps = sum(quotas.penalties_left), sum(quotas.trumps_left)
    shares = sum(fair_share(each) * quotas.contracts_left[each] for each in PENALTIES)
    penalty = shares / max(1, sum(quotas.contracts_left))
    return (penalties * penalty + trumps * fair_share(Contract.TRUMP)) / max(1, penalties + trumps)
