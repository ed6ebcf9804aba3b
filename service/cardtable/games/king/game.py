"""A match of King: who declares each deal."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, cast

from cardtable.errors import invalid
from cardtable.games.cards import FULL_PACK, Card, Cards, by_suit, named
from cardtable.games.game import DealResult, holder
from cardtable.games.king.board import KingBoard
from cardtable.games.king.contracts import KingResult
from cardtable.games.king.quotas import quotas_after
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import MoveKind
from cardtable.games.seats import BySeat, onward

FIRST_DECLARER_HOLDS = named("2D")


@dataclass(frozen=True, slots=True)
class King:
    rules: KingRules = field(default_factory=KingRules)

    name: ClassVar[str] = "King"
    pack: ClassVar[Cards] = FULL_PACK
    telling_cards: ClassVar[Cards] = FIRST_DECLARER_HOLDS
    move_kinds: ClassVar[frozenset[MoveKind]] = frozenset(
        {MoveKind.DECLARE_CONTRACT, MoveKind.PLAY}
    )
    default_deal_count: ClassVar[int] = 20
    max_deal_count: ClassVar[int] = 20

    def start(
        self, hands: BySeat[Cards], results: Sequence[DealResult], first_seat: int | None = None
    ) -> KingBoard:
        earlier = cast(Sequence[KingResult], results)
        quotas = quotas_after(earlier)
        if first_seat is None:
            due = (earlier[-1].declarer + 1) % 4 if earlier else holder(hands, FIRST_DECLARER_HOLDS)
            # A seat can be out of contracts here only if the portal chose earlier declarers.
            first_seat = next(seat for seat in onward(due) if quotas.available(self.rules, seat))
        elif not quotas.available(self.rules, first_seat):
            raise invalid("firstSeat", f"Seat {first_seat} has no contract that it could declare")
        return KingBoard(self.rules, quotas, first_seat)

    @staticmethod
    def for_display(hand: Cards) -> list[Card]:
        return by_suit(hand)
