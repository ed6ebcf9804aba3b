"""A match of King: who declares each deal, and who wins."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, cast

from cardtable.errors import invalid
from cardtable.games.cards import FULL_PACK, Card, Cards, by_suit, named
from cardtable.games.game import DealResult, holder, leaders, totals
from cardtable.games.king.board import KingBoard
from cardtable.games.king.contracts import KingResult, MadeKing
from cardtable.games.king.quotas import FULL_MATCH, SHORT_MATCH, quotas_after
from cardtable.games.king.redeals import TOP_HEARTS
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import MoveKind
from cardtable.games.seats import BySeat, onward

FIRST_DECLARER_HOLDS = named("2D")
SHORT_MATCH_DEALS = 12


@dataclass(frozen=True)
class King:
    rules: KingRules = field(default_factory=KingRules)

    name: ClassVar[str] = "King"
    pack: ClassVar[Cards] = FULL_PACK
    move_kinds: ClassVar[frozenset[MoveKind]] = frozenset(
        {MoveKind.DECLARE_CONTRACT, MoveKind.PLAY, MoveKind.CLAIM_REDEAL}
    )
    # The class has these as they are without house rules, and an instance under its own.
    telling_cards: ClassVar[Cards] = FIRST_DECLARER_HOLDS
    default_deal_count: ClassVar[int] = 20
    max_deal_count: ClassVar[int] = 20

    def __post_init__(self) -> None:
        if self.rules.make_king_tricks not in (0, 10, 11, 12, 13):
            raise invalid("kingRules.makeKingTricks", "makeKingTricks must be 10 to 13")
        if self.rules.short_match:
            object.__setattr__(self, "default_deal_count", SHORT_MATCH_DEALS)
            object.__setattr__(self, "max_deal_count", SHORT_MATCH_DEALS)
        if self.rules.redeal_bare_heart:
            object.__setattr__(self, "telling_cards", FIRST_DECLARER_HOLDS | TOP_HEARTS)

    @property
    def may_void(self) -> bool:
        rules = self.rules
        return rules.redeal_without_honours or rules.redeal_bare_heart or rules.redeal_split_queens

    @property
    def most_starts(self) -> int:
        return self.max_deal_count // 4

    def start(
        self,
        hands: BySeat[Cards],
        results: Sequence[DealResult],
        first_seat: int | None = None,
        voids: int = 0,
    ) -> KingBoard:
        earlier = cast(Sequence[KingResult], results)
        quotas = quotas_after(earlier, SHORT_MATCH if self.rules.short_match else FULL_MATCH)
        if first_seat is None:
            due = (earlier[-1].declarer + 1) % 4 if earlier else holder(hands, FIRST_DECLARER_HOLDS)
            # A seat can be out of contracts here only if the portal chose earlier declarers.
            first_seat = next(seat for seat in onward(due) if quotas.available(self.rules, seat))
        elif not quotas.available(self.rules, first_seat):
            raise invalid("firstSeat", f"Seat {first_seat} has no contract that it could declare")
        return KingBoard(self.rules, quotas, first_seat, voids=voids)

    def is_decided(self, results: Sequence[DealResult]) -> bool:
        return bool(results) and isinstance(results[-1], MadeKing)

    def winners(self, results: Sequence[DealResult]) -> list[int]:
        if results and isinstance(last := results[-1], MadeKing):
            return [last.made_king]
        above_zero = [seat for seat, total in enumerate(totals(results)) if total > 0]
        return above_zero if self.rules.positive_scores_win and above_zero else leaders(results)

    @staticmethod
    def for_display(hand: Cards) -> list[Card]:
        return by_suit(hand)
