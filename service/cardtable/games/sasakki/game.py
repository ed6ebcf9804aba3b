"""A match of Sasakki: who leads each deal."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, cast

from cardtable.games.cards import FULL_PACK, OF_RANK, TWO, Card, Cards, by_rank, named
from cardtable.games.game import DealResult, holder
from cardtable.games.moves import MoveKind
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.combinations import RED_TENS
from cardtable.games.sasakki.rules import SasakkiRules
from cardtable.games.sasakki.sides import SasakkiResult
from cardtable.games.seats import BySeat

FIRST_LEADER_HOLDS = named("3H")


@dataclass(frozen=True, slots=True)
class Sasakki:
    rules: SasakkiRules = field(default_factory=SasakkiRules)

    name: ClassVar[str] = "Sasakki"
    pack: ClassVar[Cards] = FULL_PACK & ~OF_RANK[TWO]
    telling_cards: ClassVar[Cards] = FIRST_LEADER_HOLDS | RED_TENS
    move_kinds: ClassVar[frozenset[MoveKind]] = frozenset(
        {MoveKind.PLAY, MoveKind.PASS, MoveKind.INTERRUPT, MoveKind.REVEAL}
    )
    default_deal_count: ClassVar[int] = 4
    max_deal_count: ClassVar[int] = 64

    def start(
        self, hands: BySeat[Cards], results: Sequence[DealResult], first_seat: int | None = None
    ) -> SasakkiBoard:
        if first_seat is None:
            earlier = cast(Sequence[SasakkiResult], results)
            first_seat = (
                earlier[-1].finish_order[0] if earlier else holder(hands, FIRST_LEADER_HOLDS)
            )
        return SasakkiBoard(self.rules, first_seat)

    @staticmethod
    def for_display(hand: Cards) -> list[Card]:
        return by_rank(hand)
