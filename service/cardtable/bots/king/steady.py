"""King as a sensible club player plays it: by counting cards, and by rules of thumb."""

from collections.abc import Callable

from cardtable.bots.king import judgement
from cardtable.bots.king.claiming import should_claim
from cardtable.bots.king.declaring import gain_by_shape
from cardtable.bots.king.judgement import MOST_AT_STAKE, Lead
from cardtable.games.cards import FULL_PACK, OF_SUIT, Card, Cards, highest, set_of, suit_of
from cardtable.games.king.board import PLAYS, KingBoard
from cardtable.games.king.contracts import PENALTY_CARDS, TRICKS
from cardtable.games.king.tricks import winning_card
from cardtable.games.moves import CLAIM_REDEAL, Contract, Move

# In No Last Two, this many tricks are free to win with the cards that would be fatal later.
FREE_TRICKS = TRICKS - 3
# After this many tricks, one that costs nothing is worth winning only with a sure way off the lead.
EARLY_TRICKS = 7
# By the cards in the trick: with so many of its suit unseen, those still to play should all follow.
ENOUGH_TO_FOLLOW = {1: 6, 2: 4}


def steady_move(board: KingBoard, seat: int, hand: Cards) -> Move:
    if board.contract is None:
        return max(board.legal_moves(seat, hand), key=lambda move: gain_by_shape(board, hand, move))
    if should_claim(board, hand):
        return CLAIM_REDEAL
    player = _Taker if board.contract is Contract.TRUMP else _Ducker
    return PLAYS[player(board, hand).card()]


def voids_shown(board: KingBoard, suit: int) -> int:
    """How many players did not follow when the suit was last led."""
    for trick in reversed(board.tricks):
        if suit_of(trick.cards[0]) == suit:
            return (set_of(trick.cards) & ~OF_SUIT[suit]).bit_count()
    return 0


def _lowest(cards: Cards) -> Card:
    return highest(cards & -cards)


def _below(card: Card) -> Cards:
    return OF_SUIT[suit_of(card)] & (1 << card) - 1


def _above(card: Card) -> Cards:
    return OF_SUIT[suit_of(card)] & -(2 << card)


def _best(cards: Cards, weigh: Callable[[Card], int], *ends: Callable[[Cards], Card]) -> Card:
    """The card that weighs most, of those at the given ends of each suit."""
    candidates = (end(cards & suit) for suit in OF_SUIT if cards & suit for end in ends)
    return max((weigh(card), card) for card in candidates)[1]


class _Player:
    def __init__(self, board: KingBoard, hand: Cards) -> None:
        self.board = board
        self.hand = hand
        self.legal = board.playable(hand)
        self.unseen = FULL_PACK & ~board.played & ~hand
        self.is_last = len(board.trick) == 3

    def voids(self, card: Card) -> int:
        return voids_shown(self.board, suit_of(card))

    def length(self, card: Card) -> int:
        return (self.hand & OF_SUIT[suit_of(card)]).bit_count()

    def rivals(self, card: Card) -> tuple[int, int]:
        """How many cards of its suit the others hold below it, and how many above."""
        return (self.unseen & _below(card)).bit_count(), (self.unseen & _above(card)).bit_count()


class _Ducker(_Player):
    """Plays a penalty deal."""

    def __init__(self, board: KingBoard, hand: Cards) -> None:
        super().__init__(board, hand)
        assert board.contract is not None
        self.penalties = PENALTY_CARDS.get(board.contract, 0)
        self.is_free = board.contract is Contract.NO_LAST_TWO and len(board.tricks) < FREE_TRICKS
        self.may_cost_nothing = board.contract is not Contract.NO_TRICKS

    def card(self) -> Card:
        trick = self.board.trick
        if not trick and not self.is_free:
            return _best(self.legal, self.safety_of_leading, _lowest)
        if trick and self.legal & OF_SUIT[suit_of(trick[0])]:
            return self.follow(winning_card(trick, None))
        return _best(self.legal & self.penalties or self.legal, self.danger, highest)

    def follow(self, top: Card) -> Card:
        ducks = self.legal & _below(top)
        if ducks & self.penalties:
            return highest(ducks & self.penalties)
        harmless = self.legal & ~self.penalties
        if self.is_free:
            return highest(harmless)
        if spare := self.spare_cards(top):
            return highest(spare | ducks)
        if ducks:
            return highest(ducks)
        cards = harmless or self.legal
        sure_to_win = self.is_last or not self.unseen & _above(_lowest(cards))
        return highest(cards) if sure_to_win else _lowest(cards)

    def spare_cards(self, top: Card) -> Cards:
        """Those that it can get rid of by winning a trick that should cost nothing."""
        board, suit = self.board, OF_SUIT[suit_of(top)]
        if not self.may_cost_nothing or len(board.tricks) >= TRICKS - 2:
            return 0
        if set_of(board.trick) & self.penalties:
            return 0
        cards = self.legal & ~self.penalties
        if self.penalties and not self.is_last:
            rest = self.unseen & suit
            if rest.bit_count() < ENOUGH_TO_FOLLOW[len(board.trick)] or self.voids(top):
                return 0
            if falling := rest & self.penalties:
                cards &= _below(_lowest(falling))
        return cards if len(board.tricks) < EARLY_TRICKS or self.has_exit() else 0

    def has_exit(self) -> bool:
        """Whether it holds a lead that is sure to lose."""
        held = ((self.hand & suit, self.unseen & suit) for suit in OF_SUIT)
        return any(0 < own & -own < others & -others for own, others in held)

    def danger(self, card: Card) -> int:
        guards = (self.hand & _below(card)).bit_count()
        catches = bool(self.unseen & self.penalties & _below(card))
        return judgement.danger(*self.rivals(card), guards, catches)

    def safety_of_leading(self, card: Card) -> int:
        falling = (self.unseen & _below(card) | 1 << card) & self.penalties
        at_stake = min(falling.bit_count(), MOST_AT_STAKE)
        return judgement.safety_of_leading(
            *self.rivals(card), self.length(card), at_stake, self.voids(card)
        )


class _Taker(_Player):
    """Plays a trump deal."""

    def __init__(self, board: KingBoard, hand: Cards) -> None:
        super().__init__(board, hand)
        assert board.trump_suit is not None
        self.trumps = OF_SUIT[board.trump_suit]

    def card(self) -> Card:
        trick = self.board.trick
        if not trick:
            return _best(self.legal, self.promise_of_leading, _lowest, highest)
        top = winning_card(trick, self.board.trump_suit)
        beating = _above(top) if self.trumps >> top & 1 else _above(top) | self.trumps
        winners = self.legal & beating
        if not winners:
            return _best(self.legal, lambda card: self.rivals(card)[1], _lowest)
        if self.is_last or suit_of(highest(winners)) != suit_of(trick[0]):
            return _lowest(winners)
        if not self.unseen & _above(highest(winners)):
            return highest(winners)
        return _lowest(winners if len(trick) == 2 else self.legal)

    def promise_of_leading(self, card: Card) -> int:
        if self.trumps >> card & 1:
            lead = Lead.TRUMP
        else:
            lead = Lead.SIDE_SUIT_AGAINST_TRUMPS if self.unseen & self.trumps else Lead.SIDE_SUIT
        return judgement.promise_of_leading(
            *self.rivals(card), self.length(card), lead, self.voids(card)
        )
