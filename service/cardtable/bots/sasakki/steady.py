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
from cardtable.games.seats import SEATS, onward

# All in the units of a plan's cost, where a low single is about 12.
STRONG_HAND = 18
NEVER = -128
WORTH_OF_BEATING_A_PARTNER = -3
WORTH_OF_PLAYING = 4
WORTH_OF_THE_LEAD = 10
WORTH_OF_STOPPING = 20

NEARLY_OUT = 4


def steady_move(board: SasakkiBoard, seat: int, hand: Cards) -> Move | None:
    return _Player(board, seat, hand).move()


def worth_of_beating(
    is_rival: bool, is_nearly_out: bool, made_the_play: bool, leads_to_the_end: bool
) -> int:
    """The greatest loss to accept. The first three are about the seat that would get the lead."""
    if is_rival and is_nearly_out:
        return WORTH_OF_STOPPING
    if leads_to_the_end:
        return WORTH_OF_THE_LEAD
    if is_rival:
        return WORTH_OF_PLAYING
    return NEVER if is_nearly_out and made_the_play else WORTH_OF_BEATING_A_PARTNER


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
        self.rivals = {s for s in SEATS if s != seat and s not in self.partners}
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

    def is_plain(self, cards: Cards) -> bool:
        return _shape(cards).combination not in POWER and cards != self.saved

    def first_with_cards(self, start: int) -> int:
        return next(seat for seat in onward(start % 4) if self.board.card_counts[seat])

    def holding(self, count: int) -> set[int]:
        return {seat for seat in SEATS if self.board.card_counts[seat] == count}

    def lead(self) -> Cards:
        # The plan has its plain combinations first, from the lowest card up.
        plain = [cards for cards in self.plan if self.is_plain(cards)]
        bombs = sorted(set(self.plan) - set(plain), key=_shape)
        first, *rest = *plain, *bombs
        if not rest or not plain:
            return first
        lets_out = self.holding(first.bit_count()) & self.rivals
        if len(rest) == 1 and self.is_master(rest[0]) and (lets_out or not bombs):
            return rest[0]
        singles = [cards for cards in plain if cards.bit_count() == 1]
        on_last_card = self.holding(1)
        if on_last_card & self.rivals:
            on_last_card &= {self.first_with_cards(self.seat + 1)}
        if singles and on_last_card & self.partners:
            return singles[0]
        if self.holding(1) & self.rivals:
            # With only singles, the lowest must be the last: the highest can win back the lead.
            return next((cards for cards in plain if cards not in singles), rest[0])
        return first

    def follow(self, top: Pile, plays: list[Move]) -> Move:
        if not plays:
            return PASS
        if top.shape.combination is Combination.RED_PIG:
            return plays[0]
        if plain := [move for move in plays if self.spares_bombs(move)]:
            high = max(plain, key=lambda move: _shape(move.cards).rank)
            if self.runs_out(high) or self.must_block(top):
                return high
        # Of plays that cost the same, the first is the weakest.
        best = min(plays, key=self.loss)
        return best if self.pays_to_beat(top, best) else PASS

    def spares_bombs(self, move: Move) -> bool:
        bombs = sum(cards for cards in self.plan if _shape(cards).combination in POWER)
        return not move.cards & bombs and _shape(move.cards).combination not in POWER

    def runs_out(self, move: Move) -> bool:
        """Whether this play should win the lead, and leave only one plain combination to lead."""
        rest = plan(self.hand & ~move.cards, self.saved)[1]
        return self.is_master(move.cards) and sum(map(self.is_plain, rest)) <= 1

    def must_block(self, top: Pile) -> bool:
        """Whether the next player is an opponent who might go out on this single."""
        is_next = self.first_with_cards(self.seat + 1) in self.holding(1) & self.rivals
        return is_next and top.shape.size == 1 and not self.is_master(top.cards)

    def pays_to_beat(self, top: Pile, move: Move) -> bool:
        # If the top play's own seat is out, the lead goes to the next with cards.
        gainer = self.first_with_cards(top.seat)
        return self.loss(move) <= worth_of_beating(
            is_rival=gainer in self.rivals,
            is_nearly_out=self.board.card_counts[gainer] <= NEARLY_OUT,
            made_the_play=gainer == top.seat,
            leads_to_the_end=len(self.plan) <= 2 and self.is_master(move.cards),
        )
