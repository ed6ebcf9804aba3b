"""Sasakki as a sensible club player plays it: to a plan, and with an eye on the others' cards."""

from cardtable.bots.sasakki.planning import plan
from cardtable.bots.sasakki.sides import known_partners
from cardtable.games.cards import OF_RANK, Cards
from cardtable.games.moves import PASS, REVEAL, Move, MoveKind
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.combinations import (
    BLACK_TENS,
    POWER,
    RED_TENS,
    Combination,
    Shape,
    shape_of,
)
from cardtable.games.sasakki.game import Sasakki
from cardtable.games.sasakki.piles import Pile
from cardtable.games.seats import SEATS

# All in the units of a plan's cost, where a low single is about 12.
STRONG_HAND = 8
WORTH_OF_PLAYING = 4
WORTH_OF_THE_LEAD = 10
WORTH_OF_STOPPING = 20

NEARLY_OUT = 4


def steady_move(board: SasakkiBoard, seat: int, hand: Cards) -> Move | None:
    return _Player(board, seat, hand).move()


def _shape(cards: Cards) -> Shape:
    shape = shape_of(cards)
    assert shape is not None
    return shape


class _Player:
    def __init__(self, board: SasakkiBoard, seat: int, hand: Cards) -> None:
        self.board = board
        self.seat = seat
        self.hand = hand
        self.unseen = Sasakki.pack & ~board.played & ~hand
        self.partners = known_partners(board, seat, hand)
        red_pig_is_about = self.unseen & RED_TENS == RED_TENS and len(board.red_seats) < 2
        self.saved = BLACK_TENS if red_pig_is_about else 0
        self.cost, self.plan = plan(hand, self.saved)

    def move(self) -> Move | None:
        legal = self.board.legal_moves(self.seat, self.hand)
        if REVEAL in legal and self.cost <= STRONG_HAND:
            return REVEAL
        for move in legal:
            if move.cards == self.hand:
                return move
        interrupts = [move for move in legal if move.kind is MoveKind.INTERRUPT]
        if interrupts and self.interrupt_pays(best := min(interrupts, key=self.loss)):
            return best
        if self.board.to_act != self.seat:
            return None
        if (top := self.board.to_beat) is None:
            return Move(MoveKind.PLAY, self.lead())
        return self.follow(top, [move for move in legal if move.kind is MoveKind.PLAY])

    def loss(self, move: Move) -> int:
        """How much harder the hand is to shed without these cards. Below zero, it is easier."""
        loss = plan(self.hand & ~move.cards, self.saved)[0] - self.cost
        spends_pig = move.cards & self.saved and self.saved in self.plan
        return loss + (WORTH_OF_THE_LEAD if spends_pig else 0)

    def interrupt_pays(self, move: Move) -> bool:
        assert self.board.pile is not None
        limit = 0 if self.board.pile.seat in self.partners else WORTH_OF_THE_LEAD
        return self.loss(move) < limit

    def is_master(self, cards: Cards) -> bool:
        """Whether it takes a bomb to beat these cards."""
        combination, rank, size = _shape(cards)
        if combination is Combination.SEQUENCE:
            held = [self.unseen & of_rank for of_rank in OF_RANK]
            return not any(all(held[top - size + 1 : top + 1]) for top in range(rank + 1, 13))
        higher = ((self.unseen & of_rank).bit_count() for of_rank in OF_RANK[rank + 1 :])
        return combination in POWER or all(count < size for count in higher)

    def runs_out(self, move: Move) -> bool:
        """Whether this play should keep the lead until the hand is gone."""
        rest = plan(self.hand & ~move.cards, self.saved)[1]
        return self.is_master(move.cards) and sum(not self.is_master(c) for c in rest) <= 1

    def lead(self) -> Cards:
        masters = [cards for cards in self.plan if self.is_master(cards)]
        if len(self.plan) == 2 and masters:
            return masters[0]
        counts = self.board.card_counts
        rivals = {counts[s] for s in SEATS if s != self.seat and s not in self.partners}
        friends = {counts[s] for s in self.partners}

        def reluctance(cards: Cards) -> int:
            combination, rank, size = _shape(cards)
            if combination in POWER or cards == self.saved:
                return 50 + POWER.get(combination, 0)
            if size <= 2 and size in rivals:
                return 40 - rank  # It could let an opponent out.
            return rank - size - (10 if size <= 2 and size in friends else 0)

        return min(self.plan, key=reluctance)

    def follow(self, top: Pile, plays: list[Move]) -> Move:
        if not plays:
            return PASS
        # Of plays that cost the same, the first is the weakest.
        best = min(plays, key=self.loss)
        if self.runs_out(best):
            return best
        if top.seat in self.partners:
            return PASS
        if top.shape.combination is Combination.RED_PIG:
            return best
        limit = WORTH_OF_PLAYING
        if 0 < self.board.card_counts[top.seat] <= NEARLY_OUT:
            limit = WORTH_OF_STOPPING
        elif self.is_master(best.cards) and len(self.plan) <= NEARLY_OUT:
            limit = WORTH_OF_THE_LEAD
        return best if self.loss(best) <= limit else PASS
