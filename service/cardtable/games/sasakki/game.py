"""A match of Sasakki: who leads each deal."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, cast

from cardtable.games.cards import FULL_PACK, OF_RANK, TWO, Card, Cards, by_rank, named
from cardtable.games.game import DealResult, holder, leaders
from cardtable.games.moves import MoveKind
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.combinations import RED_TENS
from cardtable.games.sasakki.rules import SasakkiRules
from cardtable.games.sasakki.sides import SasakkiResult
from cardtable.games.seats import BySeat

FIRST_LEADER_HOLDS = named("3H")
SPADE_THREE = named("3S")


@dataclass(frozen=True)
class Sasakki:
    rules: SasakkiRules = field(default_factory=SasakkiRules)

    name: ClassVar[str] = "Sasakki"
    pack: ClassVar[Cards] = FULL_PACK & ~OF_RANK[TWO]
    telling_cards: ClassVar[Cards] = FIRST_LEADER_HOLDS | RED_TENS
    """The class has these as they are without house rules, and an instance under its own."""
    move_kinds: ClassVar[frozenset[MoveKind]] = frozenset(
        {MoveKind.PLAY, MoveKind.PASS, MoveKind.INTERRUPT, MoveKind.REVEAL}
    )
    default_deal_count: ClassVar[int] = 4
    max_deal_count: ClassVar[int] = 64
    may_void: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.rules.spade_three_leads:
            object.__setattr__(self, "telling_cards", SPADE_THREE | RED_TENS)

    @property
    def most_starts(self) -> int:
        return self.max_deal_count

    def start(
        self,
        hands: BySeat[Cards],
        results: Sequence[DealResult],
        first_seat: int | None = None,
        voids: int = 0,
    ) -> SasakkiBoard:
        if first_seat is None:
            earlier = cast(Sequence[SasakkiResult], results)
            three = SPADE_THREE if self.rules.spade_three_leads else FIRST_LEADER_HOLDS
            first_seat = earlier[-1].finish_order[0] if earlier else holder(hands, three)
        return SasakkiBoard(self.rules, first_seat)

    def is_decided(self, results: Sequence[DealResult]) -> bool:
        return False

    def winners(self, results: Sequence[DealResult]) -> list[int]:
        return leaders(results)

    @staticmethod
    def for_display(hand: Cards) -> list[Card]:
        return by_rank(hand)
