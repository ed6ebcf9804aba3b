"""When a hand may be thrown in, and when a deal is void without a claim."""

from cardtable.games.cards import ACE, JACK, KING, OF_RANK, QUEEN, Cards, named
from cardtable.games.game import VoidCause
from cardtable.games.king.contracts import HEARTS
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import Contract
from cardtable.games.seats import BySeat

HONOURS = OF_RANK[JACK] | OF_RANK[QUEEN] | OF_RANK[KING] | OF_RANK[ACE]
TOP_HEARTS = named("KH AH")

MOST_VOIDS_IN_A_ROW = 10
"""The next deal stands, so that a match ends even with stacked hands or players who collude."""


def ground_for_claims(rules: KingRules, contract: Contract | None) -> VoidCause | None:
    if contract is Contract.TRUMP and rules.redeal_without_honours:
        return VoidCause.NO_HONOURS
    if contract is Contract.NO_KING and rules.redeal_bare_heart:
        return VoidCause.BARE_HEART
    return None


def objection_to_hand(ground: VoidCause, hand: Cards) -> str | None:
    if ground is VoidCause.NO_HONOURS:
        return "You hold a card above a ten, so you must play" if hand & HONOURS else None
    if hand & TOP_HEARTS and not hand & HEARTS & ~TOP_HEARTS:
        return None
    return "Only a player whose only hearts are KH, AH or both can claim a redeal"


def queens_are_split(contract: Contract, points: BySeat[int]) -> bool:
    """For a deal that has been played out."""
    return contract is Contract.NO_QUEENS and len(set(points)) == 1
