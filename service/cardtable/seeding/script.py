"""The deals and moves that reach a position, worked out by the rules before any is sent."""

import re
from typing import NamedTuple

from cardtable.errors import Refusal
from cardtable.games.cards import Cards, by_rank, rank_of
from cardtable.games.game import Deal, DealResult, Game, next_deal
from cardtable.games.moves import CLAIM_REDEAL, PASS, Move
from cardtable.games.seats import SEATS, BySeat
from cardtable.seeding.hands import Wish, filled, read_hands
from cardtable.seeding.nodes import Node, Place
from cardtable.seeding.notation import in_notation, read_move

_PLAY_ON = re.compile(r"play[- ]on(?: +([0-9]{1,4}))?", re.IGNORECASE)
# Added to a deal's number for each time that it was void, so that a redeal has other cards.
_REDEAL_OFFSET = 1000


class DealStep(NamedTuple):
    place: Place
    hands: BySeat[Cards]
    first_seat: int | None


class MoveStep(NamedTuple):
    place: Place
    seat: int
    move: Move


class Script:
    def __init__(self, game: Game, deal_count: int) -> None:
        self.steps: list[DealStep | MoveStep] = []
        self._game = game
        self._deal_count = deal_count
        self._results: list[DealResult] = []
        self._deal: Deal
        self._voided: Deal | None = None

    @property
    def to_act(self) -> int | None:
        return self._deal.board.to_act

    def earlier_deals(self, node: Node) -> None:
        """A number of deals, or a list with the first move of each."""
        count = len(node.value) if isinstance(node.value, list) else node.number(0, 1000)
        if count >= self._deal_count:
            raise node.error(
                f"with dealCount {self._deal_count}, at most {self._deal_count - 1} deals can "
                f"come earlier, not {count}"
            )
        for opening in node.items() if isinstance(node.value, list) else [None] * count:
            place = (opening or node).place
            self._results.append(self._earlier_deal(place, opening))
            if self._game.is_decided(self._results):
                raise place.error(f"deal {len(self._results)} ends the match: none can follow")

    def deal(self, place: Place, named: Node | None, first_seat: int | None) -> None:
        number = len(self._results) + 1
        if named:
            hands: BySeat[Cards] | None = read_hands(named, self._game, number)
        else:
            void = self._voided.board.void if self._voided else None
            number += _REDEAL_OFFSET * void.count if void else 0
            hands = filled(self._game.pack, number, [Wish()] * len(SEATS))
        assert hands is not None
        try:
            self._deal = next_deal(self._game, hands, self._results, self._voided, first_seat)
        except Refusal as refusal:
            raise place.error(refusal.detail) from None
        self.steps.append(DealStep(place, hands, first_seat))

    def move(self, node: Node) -> None:
        if match := _PLAY_ON.fullmatch(node.text()):
            self._play_on(node.place, int(match[1]) if match[1] else None)
        else:
            self._make(self.read_step(node))

    def read_step(self, node: Node) -> MoveStep:
        """A move by the seat that it names, or else by the seat whose turn it is."""
        seat, move = read_move(node)
        seat = self.to_act if seat is None else seat
        if seat is None:
            raise node.error("the deal is over, so it is nobody's turn")
        return MoveStep(node.place, seat, move)

    def _earlier_deal(self, place: Place, opening: Node | None) -> DealResult:
        while True:
            self.deal(place, None, read_move(opening)[0] if opening else None)
            if opening:
                self.move(opening)
            self._play_on(place, None)
            self._voided = self._deal if self._deal.board.void else None
            if result := self._deal.board.result:
                return result

    def _make(self, step: MoveStep) -> None:
        place, seat, move = step
        if move.kind not in self._game.move_kinds:
            raise place.error(f"you cannot {move.kind.value} in {self._game.name}")
        try:
            self._deal, _ = self._deal.after(seat, move)
        except Refusal as refusal:
            raise place.error(
                f"seat {seat} cannot {in_notation(move)}: {refusal.detail} ({refusal.reason.name})"
            ) from None
        self.steps.append(step)

    def _play_on(self, place: Place, count: int | None) -> None:
        made = 0
        while made != count and (seat := self.to_act) is not None:
            moves = (m for m in self._deal.knowledge(seat).legal_moves() if m.kind.in_turn)
            self._make(MoveStep(place, seat, min(moves, key=_modesty)))
            made += 1
        if count is not None and made < count:
            raise place.error(f"the deal is over after {made} of these {count} moves")


def _modesty(move: Move) -> tuple[object, ...]:
    """Orders moves without regard to how the rules list them, since positions rely on it."""
    cards = by_rank(move.cards)
    ranks = [rank_of(card) for card in cards]
    return move in (PASS, CLAIM_REDEAL), len(cards), ranks, cards, move.contract, move.trump_suit
