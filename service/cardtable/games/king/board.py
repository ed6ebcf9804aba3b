"""A deal of King, as far as it lies face up."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from cardtable.errors import Reason, Refusal, invalid
from cardtable.games.cards import Card, Cards, Suit, by_suit, highest, in_words, names_of, set_of
from cardtable.games.game import Event, require_held, require_turn, require_unfinished
from cardtable.games.king.contracts import KingResult, is_over, trick_points
from cardtable.games.king.duties import Duty, duties
from cardtable.games.king.quotas import Quotas
from cardtable.games.king.rules import KingRules
from cardtable.games.king.tricks import Trick, winning_card
from cardtable.games.moves import Contract, Move, MoveKind, require_well_formed
from cardtable.games.seats import BySeat, adding

PLAYS = tuple(Move(MoveKind.PLAY, 1 << card) for card in range(52))
DECLARATIONS = {
    contract: tuple(
        Move(MoveKind.DECLARE_CONTRACT, contract=contract, trump_suit=suit)
        for suit in (Suit if contract is Contract.TRUMP else (None,))
    )
    for contract in Contract
}


class TrickWon(Event, frozen=True):
    seat: int
    cards: tuple[Card, ...]
    points: int


class KingBoard(Struct, frozen=True, gc=False):
    rules: KingRules
    quotas: Quotas
    """What is left, counting this deal's contract once it is declared."""
    declarer: int
    contract: Contract | None = None
    trump_suit: Suit | None = None
    tricks: tuple[Trick, ...] = ()
    """The complete tricks."""
    trick: tuple[Card, ...] = ()
    """The trick being played."""
    played: Cards = 0
    points: BySeat[int] = (0, 0, 0, 0)
    result: KingResult | None = None

    @property
    def leader(self) -> int:
        return self.tricks[-1].winner if self.tricks else self.declarer

    @property
    def to_act(self) -> int | None:
        return None if self.result else (self.leader + len(self.trick)) % 4

    @property
    def window(self) -> None:
        return None

    @property
    def tricks_won(self) -> BySeat[int]:
        won = [0, 0, 0, 0]
        for trick in self.tricks:
            won[trick.winner] += 1
        return tuple(won)

    def playable(self, hand: Cards) -> Cards:
        """The cards that the player to act may play from this hand."""
        for duty in self._duties(hand):
            hand = hand & duty.cards or hand
        return hand

    def legal_moves(self, seat: int, hand: Cards) -> tuple[Move, ...]:
        if seat != self.to_act:
            return ()
        if self.contract is None:
            available = self.quotas.available(self.rules, seat)
            return tuple(move for contract in available for move in DECLARATIONS[contract])
        return tuple(map(PLAYS.__getitem__, by_suit(self.playable(hand))))

    def check(self, seat: int, hand: Cards, move: Move) -> None:
        require_well_formed(move)
        require_unfinished(self)
        if move.contract is None:
            self._check_play(seat, hand, move.cards)
        else:
            self._check_contract(seat, move.contract)

    def after(self, seat: int, move: Move, dealt: BySeat[Cards]) -> tuple["KingBoard", list[Event]]:
        if self.contract is None:
            assert move.contract is not None
            quotas = self.quotas.after(seat, move.contract)
            return KingBoard(self.rules, quotas, seat, move.contract, move.trump_suit), []
        trick = (*self.trick, highest(move.cards))
        played = self.played | move.cards
        if len(trick) < 4:
            return replace(self, trick=trick, played=played), []

        winner = (self.leader + trick.index(winning_card(trick, self.trump_suit))) % 4
        tricks = (*self.tricks, Trick(self.leader, trick, winner))
        taken = trick_points(self.contract, set_of(trick), len(tricks))
        points = adding(self.points, winner, taken)
        result = None
        if is_over(self.contract, played):
            result = KingResult(points, self.declarer, self.contract, self.trump_suit)
        board = replace(self, tricks=tricks, trick=(), played=played, points=points, result=result)
        return board, [TrickWon(winner, trick, taken)]

    def _duties(self, hand: Cards) -> Iterator[Duty]:
        assert self.contract is not None
        return duties(self.rules, self.contract, self.trump_suit, self.played, self.trick, hand)

    def _check_contract(self, seat: int, contract: Contract) -> None:
        if self.contract is not None:
            raise Refusal(
                Reason.WRONG_PHASE, f"This deal's contract is already {self.contract.title}"
            )
        require_turn(self, seat)
        if objection := self.quotas.objection(self.rules, seat, contract):
            choices = in_words((c.title for c in self.quotas.available(self.rules, seat)), "or")
            raise Refusal(Reason.CONTRACT_NOT_AVAILABLE, f"{objection}: declare {choices}")

    def _check_play(self, seat: int, hand: Cards, cards: Cards) -> None:
        if self.contract is None:
            raise Refusal(Reason.WRONG_PHASE, f"Seat {self.declarer} must declare a contract first")
        require_turn(self, seat)
        require_held(hand, cards)
        if cards.bit_count() != 1:
            raise invalid("cards", "In King you play one card at a time")
        allowed = hand
        for duty in self._duties(hand):
            allowed = allowed & duty.cards or allowed
            if not cards & allowed:
                choices = in_words(names_of(self.playable(hand)), "or")
                raise Refusal(duty.reason, f"{duty.sentence}: {choices}")
