"""A deal of King, as far as it lies face up."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from cardtable.errors import Reason, Refusal, invalid
from cardtable.games.cards import (
    ACE,
    KING,
    OF_RANK,
    Card,
    Cards,
    Suit,
    by_suit,
    highest,
    in_words,
    names_of,
    set_of,
    suit_of,
)
from cardtable.games.game import (
    Event,
    Void,
    VoidCause,
    require_held,
    require_turn,
    require_unfinished,
)
from cardtable.games.king import redeals
from cardtable.games.king.contracts import (
    PENALTY_CARDS,
    KingResult,
    MadeKing,
    is_over,
    trick_points,
)
from cardtable.games.king.duties import Duty, duties
from cardtable.games.king.quotas import Quotas
from cardtable.games.king.rules import KingRules
from cardtable.games.king.tricks import Trick, winning_card
from cardtable.games.moves import CLAIM_REDEAL, Contract, Move, MoveKind, require_well_formed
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
    """What is left, counting this deal's contract once it is declared, unless the deal is void."""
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
    voids: int = 0
    """How many void deals came just before this one."""
    void: Void | None = None

    @property
    def leader(self) -> int:
        return self.tricks[-1].winner if self.tricks else self.declarer

    @property
    def to_act(self) -> int | None:
        if self.result or self.void:
            return None
        # This is `leader`, spelled out since every view of every move asks.
        leader = self.tricks[-1].winner if self.tricks else self.declarer
        return (leader + len(self.trick)) % 4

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

    def may_claim(self, hand: Cards) -> bool:
        """Whether the player to act may claim a redeal with this hand."""
        return not self.tricks and not self._claim_objection(hand)

    def legal_moves(self, seat: int, hand: Cards) -> tuple[Move, ...]:
        if seat != self.to_act:
            return ()
        if self.contract is None:
            available = self.quotas.available(self.rules, seat)
            return tuple(move for contract in available for move in DECLARATIONS[contract])
        plays = tuple(map(PLAYS.__getitem__, by_suit(self.playable(hand))))
        return (*plays, CLAIM_REDEAL) if self.may_claim(hand) else plays

    def check(self, seat: int, hand: Cards, move: Move) -> None:
        require_well_formed(move)
        require_unfinished(self)
        if move.cards:
            self._check_play(seat, hand, move.cards)
        elif move.contract is not None:
            self._check_contract(seat, move.contract)
        else:
            self._check_claim(seat, hand)

    def are_alike(self, hand: Cards, one: Move, other: Move) -> bool:
        """Two cards of a suit are, if they count the same and nobody else has one between them."""
        if self.contract is None or not (one.cards and other.cards):
            return one == other
        low, high = sorted((highest(one.cards), highest(other.cards)))
        if suit_of(low) != suit_of(high):
            return False
        winning = 1 << winning_card(self.trick, self.trump_suit) if self.trick else 0
        span = ((2 << high) - (1 << low)) & (winning | ~self.played)
        marked = [PENALTY_CARDS.get(self.contract, 0)]
        if self.contract is Contract.NO_BOYS and self.rules.no_boys_ace_or_king:
            marked.append(OF_RANK[ACE] | OF_RANK[KING])
        return not span & ~hand and all(span & cards in (0, span) for cards in marked)

    def after(self, seat: int, move: Move, dealt: BySeat[Cards]) -> tuple["KingBoard", list[Event]]:
        if self.contract is None:
            assert move.contract is not None
            quotas = self.quotas.after(seat, move.contract)
            declared = (seat, move.contract, move.trump_suit)
            return KingBoard(self.rules, quotas, *declared, voids=self.voids), []
        if not move.cards:
            ground = redeals.ground_for_claims(self.rules, self.contract)
            assert ground is not None
            return self._voided(ground, seat), []
        trick = (*self.trick, highest(move.cards))
        played = self.played | move.cards
        if len(trick) < 4:
            return replace(self, trick=trick, played=played), []

        winner = (self.leader + trick.index(winning_card(trick, self.trump_suit))) % 4
        tricks = (*self.tricks, Trick(self.leader, trick, winner))
        taken = trick_points(self.contract, set_of(trick), len(tricks))
        points = adding(self.points, winner, taken)
        board = replace(self, tricks=tricks, trick=(), played=played, points=points)
        if is_over(self.contract, played):
            board = board._played_out(self.contract)
        return board, [TrickWon(winner, trick, taken)]

    def _played_out(self, contract: Contract) -> "KingBoard":
        rules, points = self.rules, self.points
        may_void = rules.redeal_split_queens and self.voids < redeals.MOST_VOIDS_IN_A_ROW
        if may_void and redeals.queens_are_split(contract, points):
            return self._voided(VoidCause.SPLIT_QUEENS, None)
        has_enough = 0 < rules.make_king_tricks <= max(self.tricks_won)
        kind = MadeKing if has_enough and contract is Contract.TRUMP else KingResult
        return replace(self, result=kind(points, self.declarer, contract, self.trump_suit))

    def _voided(self, cause: VoidCause, seat: int | None) -> "KingBoard":
        assert self.contract is not None
        quotas = self.quotas.before(self.declarer, self.contract)
        void = Void(cause, seat, self.declarer, self.voids + 1)
        return replace(self, quotas=quotas, points=(0, 0, 0, 0), void=void)

    def _claim_objection(self, hand: Cards) -> str | None:
        ground = redeals.ground_for_claims(self.rules, self.contract)
        if ground is None:
            return "This table's house rules allow no claim here"
        if self.tricks:
            return "It is too late: a redeal is claimed in place of your first card"
        if not self.trick:
            return "The declarer cannot claim a redeal"
        if self.voids >= redeals.MOST_VOIDS_IN_A_ROW:
            return f"This deal has been void {self.voids} times, so it must be played"
        return redeals.objection_to_hand(ground, hand)

    def _check_claim(self, seat: int, hand: Cards) -> None:
        if not self.tricks and redeals.ground_for_claims(self.rules, self.contract):
            require_turn(self, seat)
        if objection := self._claim_objection(hand):
            raise Refusal(Reason.CANNOT_CLAIM_REDEAL, objection)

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
