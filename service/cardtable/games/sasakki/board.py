"""A deal of Sasakki, as far as it lies face up."""

from msgspec import Struct
from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.games.cards import OF_RANK, Cards, names_of
from cardtable.games.game import Event, WindowKind, require_held, require_turn, require_unfinished
from cardtable.games.moves import PASS, REVEAL, Move, MoveKind, require_well_formed
from cardtable.games.sasakki.combinations import (
    RED_TENS,
    Combination,
    Shape,
    beats,
    plays_in,
    shape_of,
    subsets,
    what_beats,
)
from cardtable.games.sasakki.piles import (
    INTERRUPT_ON,
    Pile,
    can_be_interrupted,
    interrupt_objection,
)
from cardtable.games.sasakki.rules import SasakkiRules
from cardtable.games.sasakki.sides import SasakkiResult, red_side, result_of
from cardtable.games.seats import SEATS, BySeat, adding, onward

REVEALED_MULTIPLIER = 2


class SidesRevealed(Event, frozen=True):
    red_seats: tuple[int, ...]
    multiplier: int


class WentOut(Event, frozen=True):
    seat: int
    place: int


class PileWon(Event, frozen=True):
    seat: int


class SasakkiBoard(Struct, frozen=True, gc=False):
    rules: SasakkiRules
    to_act: int | None
    window: WindowKind | None = WindowKind.REVEAL
    card_counts: BySeat[int] = (12, 12, 12, 12)
    played: Cards = 0
    pile: Pile | None = None
    last_pile: Pile | None = None
    passed: tuple[int, ...] = ()
    finish_order: tuple[int, ...] = ()
    red_seats: tuple[int, ...] = ()
    """Only those that everyone knows of."""
    multiplier: int = 1
    history: tuple[tuple[int, Move], ...] = ()
    """Every move of the deal, with the seat that made it."""
    result: SasakkiResult | None = None

    @property
    def void(self) -> None:
        return None

    @property
    def to_beat(self) -> Pile | None:
        """What the player to act must beat. After an interrupt pair they lead instead."""
        if self.pile is None or self.pile.shape.combination is Combination.INTERRUPT_PAIR:
            return None
        return self.pile

    @property
    def must_lead(self) -> bool:
        return self.result is None and self.to_beat is None

    def legal_moves(self, seat: int, hand: Cards) -> tuple[Move, ...]:
        if self.result is not None:
            return ()
        moves: list[Move] = []
        if seat == self.to_act:
            top = self.to_beat
            for shape, plays in plays_in(hand):
                if top is None or beats(shape, top.shape):
                    moves += plays
            if top is not None:
                moves.append(PASS)
        if (pile := self.pile) and (interrupt := INTERRUPT_ON.get(pile.shape.combination)):
            held = hand & OF_RANK[pile.shape.rank]
            if held.bit_count() >= interrupt.size:
                moves += (
                    Move(MoveKind.INTERRUPT, cards)
                    for cards in subsets(held, interrupt.size)
                    if not interrupt_objection(self.rules, pile, seat, cards)
                )
        if not self._reveal_objection(hand):
            moves.append(REVEAL)
        return tuple(moves)

    def check(self, seat: int, hand: Cards, move: Move) -> None:
        require_well_formed(move)
        require_unfinished(self)
        if move.kind.in_turn:
            require_turn(self, seat)
        require_held(hand, move.cards)
        if move.kind is MoveKind.PLAY:
            self._check_play(seat, move.cards)
        elif move.kind is MoveKind.PASS:
            if self.must_lead:
                raise Refusal(Reason.MUST_LEAD, "You lead, so you cannot pass: play anything")
        elif move.kind is MoveKind.INTERRUPT:
            if objection := interrupt_objection(self.rules, self.pile, seat, move.cards):
                raise Refusal(Reason.CANNOT_INTERRUPT, objection)
        elif objection := self._reveal_objection(hand):
            raise Refusal(Reason.CANNOT_REVEAL, objection)

    def are_alike(self, hand: Cards, one: Move, other: Move) -> bool:
        """Suits count for nothing, except that a red ten is not a black one."""
        return one.kind is other.kind and all(
            (one.cards & cards).bit_count() == (other.cards & cards).bit_count()
            for cards in (*OF_RANK, RED_TENS)
        )

    def after(
        self, seat: int, move: Move, dealt: BySeat[Cards]
    ) -> tuple["SasakkiBoard", list[Event]]:
        board = replace(self, history=(*self.history, (seat, move)), window=None)
        if move.kind is MoveKind.REVEAL:
            board = replace(board, red_seats=red_side(dealt), multiplier=REVEALED_MULTIPLIER)
            return board, [SidesRevealed(board.red_seats, board.multiplier)]
        if move.kind is MoveKind.PASS:
            return board._after_pass(seat)
        return board._after_cards(Pile(seat, move.cards, self._shape_of(move)), dealt)

    def _check_play(self, seat: int, cards: Cards) -> None:
        shown = " ".join(names_of(cards))
        shape = shape_of(cards)
        if shape is None:
            raise Refusal(
                Reason.NOT_A_COMBINATION,
                f"{shown} is no combination: play one card, cards of one rank, three or more "
                "ranks in a row, or two fours and an ace",
            )
        top = self.to_beat
        if top is None or beats(shape, top.shape):
            return
        advice = f"play {what_beats(top.shape)}, or pass"
        if not interrupt_objection(self.rules, top, seat, cards):
            advice = "a matching pair beats a single only as an interrupt"
        beaten = f"the {top.shape.combination.title} {' '.join(names_of(top.cards))}"
        raise Refusal(Reason.DOES_NOT_BEAT, f"{shown} does not beat {beaten}: {advice}")

    def _reveal_objection(self, hand: Cards) -> str | None:
        if self.played:
            return "It is too late to reveal: the first lead has been made"
        if self.multiplier != 1:
            return "The sides have already been revealed"
        return None if hand & RED_TENS else "Only a player who holds a red ten can reveal"

    def _shape_of(self, move: Move) -> Shape:
        if move.kind is MoveKind.INTERRUPT:
            assert self.pile is not None
            combination, size = INTERRUPT_ON[self.pile.shape.combination]
            return Shape(combination, self.pile.shape.rank, size)
        shape = shape_of(move.cards)
        assert shape is not None
        return shape

    def _first_with_cards(self, start: int) -> int:
        return next(seat for seat in onward(start % 4) if self.card_counts[seat])

    def _after_pass(self, seat: int) -> tuple["SasakkiBoard", list[Event]]:
        assert self.pile is not None
        passed = (*self.passed, seat)
        if any(self.card_counts[s] and s not in passed and s != self.pile.seat for s in SEATS):
            return replace(self, passed=passed, to_act=self._first_with_cards(seat + 1)), []
        return self._won_by(self.pile), [PileWon(self.pile.seat)]

    def _won_by(self, pile: Pile) -> "SasakkiBoard":
        leader = self._first_with_cards(pile.seat)
        return replace(self, pile=None, last_pile=pile, passed=(), to_act=leader)

    def _after_cards(self, top: Pile, dealt: BySeat[Cards]) -> tuple["SasakkiBoard", list[Event]]:
        seat, cards, (combination, _, size) = top
        events: list[Event] = []
        board = replace(
            self,
            pile=top,
            passed=(),
            played=self.played | cards,
            card_counts=adding(self.card_counts, seat, -size),
        )
        if self.pile and self.must_lead and combination is not Combination.FOURTH_CARD:
            board = replace(board, last_pile=self.pile)
            events.append(PileWon(self.pile.seat))
        if cards & RED_TENS:
            board = replace(board, red_seats=tuple(sorted({*self.red_seats, seat})))

        if not board.card_counts[seat]:
            board = replace(board, finish_order=(*self.finish_order, seat))
            events.append(WentOut(seat, len(board.finish_order)))
            if result := result_of(board.finish_order, red_side(dealt), self.multiplier):
                over = replace(board, to_act=None, red_seats=result.red_seats, result=result)
                return over, events

        exposed = can_be_interrupted(top, board.played)
        if self._cannot_be_beaten(combination, exposed):
            return board._won_by(top), [*events, PileWon(seat)]
        keeps_turn = combination is Combination.INTERRUPT_PAIR
        to_act = board._first_with_cards(seat if keeps_turn else seat + 1)
        window = WindowKind.INTERRUPT if exposed else None
        return replace(board, to_act=to_act, window=window), events

    def _cannot_be_beaten(self, combination: Combination, exposed: bool) -> bool:
        if combination is Combination.BLACK_PIG:
            return self.pile is not None and self.pile.shape.combination is Combination.RED_PIG
        if combination is Combination.INTERRUPT_PAIR:
            return not exposed
        return combination is Combination.FOURTH_CARD
