"""What every game provides, and a deal in progress."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import ClassVar, NamedTuple, Protocol

from msgspec import Struct

from cardtable.errors import Reason, Refusal
from cardtable.games.cards import Card, Cards, in_words, names_of
from cardtable.games.moves import Move, MoveKind
from cardtable.games.seats import SEATS, BySeat, with_seat


class WindowKind(Enum):
    INTERRUPT = auto()
    REVEAL = auto()


class VoidCause(Enum):
    NO_HONOURS = auto()
    BARE_HEART = auto()
    SPLIT_QUEENS = auto()


class Void(Struct, frozen=True, gc=False):
    """How a deal ended that scores nothing, and is dealt again."""

    cause: VoidCause
    seat: int | None
    """Who claimed the redeal, if anyone did."""
    first_seat: int
    """Who starts the redeal."""
    count: int
    """How many deals in a row have been void, with this one."""


class Event(Struct, frozen=True, gc=False):
    """Something that happened at a table, and that everyone there may know."""


class DealResult(Protocol):
    @property
    def scores(self) -> BySeat[int]: ...


class Board(Protocol):
    """Everything about a deal that lies face up. It holds no secret, so anyone may be given it."""

    @property
    def to_act(self) -> int | None:
        """Whose turn it is; nobody's once the deal is over."""

    @property
    def window(self) -> WindowKind | None:
        """The move out of turn that this turn should first wait for."""

    @property
    def result(self) -> DealResult | None: ...

    @property
    def void(self) -> Void | None:
        """A deal that is over has either this or a result."""

    def legal_moves(self, seat: int, hand: Cards) -> tuple[Move, ...]: ...

    def check(self, seat: int, hand: Cards, move: Move) -> None:
        """Refuse any move, of a kind that the game has, that is not among the legal ones."""

    def are_alike(self, hand: Cards, one: Move, other: Move) -> bool:
        """Whether two legal moves from this hand come to the same, whatever the others hold."""

    def after(self, seat: int, move: Move, dealt: BySeat[Cards]) -> tuple["Board", list[Event]]:
        """The board after a legal move, and what the move caused."""


class Game(Protocol):
    """A game, with its house rules."""

    name: ClassVar[str]
    pack: ClassVar[Cards]
    move_kinds: ClassVar[frozenset[MoveKind]]

    @property
    def telling_cards(self) -> Cards:
        """Those that shape a deal just by being held: who starts, the sides, who may claim."""

    @property
    def default_deal_count(self) -> int: ...

    @property
    def max_deal_count(self) -> int: ...

    @property
    def may_void(self) -> bool:
        """Whether a deal can be void, so that a match may need more deals than it scores."""

    @property
    def most_starts(self) -> int:
        """How many deals of a match the same seat can start."""

    def start(
        self,
        hands: BySeat[Cards],
        results: Sequence[DealResult],
        first_seat: int | None = None,
        voids: int = 0,
    ) -> Board:
        """The board of the deal after `results`, and after so many void deals since the last.

        By default the rules pick the first seat.
        """

    def is_decided(self, results: Sequence[DealResult]) -> bool:
        """Whether the match is complete, however many deals it was to have."""

    def winners(self, results: Sequence[DealResult]) -> list[int]:
        """Of a match that is complete."""

    @staticmethod
    def for_display(hand: Cards) -> list[Card]: ...


class Knowledge(NamedTuple):
    """All that one seat knows."""

    board: Board
    seat: int
    hand: Cards

    def legal_moves(self) -> tuple[Move, ...]:
        return self.board.legal_moves(self.seat, self.hand)


class Deal(Struct, frozen=True, gc=False):
    board: Board
    hands: BySeat[Cards]
    dealt: BySeat[Cards]

    def knowledge(self, seat: int) -> Knowledge:
        return Knowledge(self.board, seat, self.hands[seat])

    def after(self, seat: int, move: Move) -> tuple["Deal", list[Event]]:
        hand = self.hands[seat]
        self.board.check(seat, hand, move)
        board, events = self.board.after(seat, move, self.dealt)
        return Deal(board, with_seat(self.hands, seat, hand & ~move.cards), self.dealt), events


def next_deal(
    game: Game,
    hands: BySeat[Cards],
    results: Sequence[DealResult],
    latest: Deal | None,
    first_seat: int | None = None,
) -> Deal:
    """The deal after the latest, or in its place if that was void."""
    void = latest.board.void if latest else None
    if void and first_seat is None:
        first_seat = void.first_seat
    return Deal(game.start(hands, results, first_seat, void.count if void else 0), hands, hands)


def totals(results: Sequence[DealResult]) -> BySeat[int]:
    return tuple(map(sum, zip((0, 0, 0, 0), *(result.scores for result in results), strict=True)))


def leaders(results: Sequence[DealResult]) -> list[int]:
    """The seats with the highest total."""
    scores = totals(results)
    return [seat for seat in SEATS if scores[seat] == max(scores)]


def holder(hands: BySeat[Cards], cards: Cards) -> int:
    return next(seat for seat, hand in enumerate(hands) if hand & cards)


def require_unfinished(board: Board) -> None:
    if board.to_act is None:
        raise Refusal(Reason.WRONG_PHASE, "This deal is over: wait for the next one")


def require_turn(board: Board, seat: int) -> None:
    if board.to_act != seat:
        raise Refusal(
            Reason.NOT_YOUR_TURN, f"It is seat {board.to_act}'s turn, and you are in seat {seat}"
        )


def require_held(hand: Cards, cards: Cards) -> None:
    if missing := cards & ~hand:
        raise Refusal(
            Reason.CARD_NOT_IN_HAND, f"You do not hold {in_words(names_of(missing), 'or')}"
        )
