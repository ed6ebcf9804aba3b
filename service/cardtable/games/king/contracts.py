"""What each contract scores."""

from typing import NamedTuple

from cardtable.games.cards import JACK, KING, OF_RANK, OF_SUIT, QUEEN, Cards, Suit, named
from cardtable.games.moves import Contract
from cardtable.games.seats import BySeat

TRICKS = 13
HEARTS = OF_SUIT[Suit.HEARTS]
QUEENS = OF_RANK[QUEEN]
BOYS = OF_RANK[KING] | OF_RANK[JACK]
KING_OF_HEARTS = named("KH")

PENALTIES = tuple(contract for contract in Contract if contract is not Contract.TRUMP)

PENALTY_CARDS = {
    Contract.NO_HEARTS: HEARTS,
    Contract.NO_QUEENS: QUEENS,
    Contract.NO_BOYS: BOYS,
    Contract.NO_KING: KING_OF_HEARTS,
}

# For each penalty card where there are any, and otherwise for each trick that counts.
POINTS = {
    Contract.NO_TRICKS: -50,
    Contract.NO_HEARTS: -30,
    Contract.NO_QUEENS: -100,
    Contract.NO_BOYS: -60,
    Contract.NO_LAST_TWO: -180,
    Contract.NO_KING: -320,
    Contract.TRUMP: 50,
}


class KingResult(NamedTuple):
    scores: BySeat[int]
    declarer: int
    contract: Contract
    trump_suit: Suit | None

    @property
    def made_king(self) -> int | None:
        """The seat that made King in this deal, if any did."""
        return None


class MadeKing(KingResult):
    """The result of a deal that made King. A fifth field would break code that unpacks four."""

    __slots__ = ()

    @property
    def made_king(self) -> int:
        return self.scores.index(max(self.scores))


def trick_points(contract: Contract, cards: Cards, trick_number: int) -> int:
    if contract in PENALTY_CARDS:
        return POINTS[contract] * (cards & PENALTY_CARDS[contract]).bit_count()
    if contract is Contract.NO_LAST_TWO and trick_number <= TRICKS - 2:
        return 0
    return POINTS[contract]


def is_over(contract: Contract, played: Cards) -> bool:
    """Whether a deal ends with the trick just taken."""
    if contract in PENALTY_CARDS:
        return not PENALTY_CARDS[contract] & ~played
    return played.bit_count() == 4 * TRICKS
