"""King as a sensible club player plays it: by counting cards, and by rules of thumb."""

from cardtable.bots.king.declaring import best_declaration, estimate
from cardtable.games.cards import FULL_PACK, OF_SUIT, Card, Cards, by_suit, highest, set_of, suit_of
from cardtable.games.king.board import PLAYS, KingBoard
from cardtable.games.king.contracts import PENALTY_CARDS, TRICKS
from cardtable.games.king.tricks import winning_card
from cardtable.games.moves import Contract, Move

# In No Last Two, this many tricks are free to win with the cards that would be fatal later.
FREE_TRICKS = TRICKS - 3


def steady_move(board: KingBoard, seat: int, hand: Cards) -> Move:
    if board.contract is None:
        scores = {move: estimate(hand, move) for move in board.legal_moves(seat, hand)}
        return best_declaration(board, scores)
    player = _Taker if board.contract is Contract.TRUMP else _Ducker
    return PLAYS[player(board, hand).card()]


def _lowest(cards: Cards) -> Card:
    return highest(cards & -cards)


def _below(card: Card) -> Cards:
    return OF_SUIT[suit_of(card)] & (1 << card) - 1


def _above(card: Card) -> Cards:
    return OF_SUIT[suit_of(card)] & -(2 << card)


class _Player:
    def __init__(self, board: KingBoard, hand: Cards) -> None:
        self.board = board
        self.hand = hand
        self.legal = board.playable(hand)
        self.unseen = FULL_PACK & ~board.played & ~hand
        self.is_last = len(board.trick) == 3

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

    def card(self) -> Card:
        trick = self.board.trick
        if not trick and not self.is_free:
            return min(by_suit(self.legal), key=self.risk_of_leading)
        if trick and self.legal & OF_SUIT[suit_of(trick[0])]:
            return self.follow(winning_card(trick, None))
        return max(by_suit(self.legal & self.penalties or self.legal), key=self.danger)

    def follow(self, top: Card) -> Card:
        ducks = self.legal & _below(top)
        if ducks & self.penalties:
            return highest(ducks & self.penalties)
        harmless = self.legal & ~self.penalties
        is_clean = self.penalties and not set_of(self.board.trick) & self.penalties
        if harmless and (self.is_free or (self.is_last and is_clean)):
            return highest(harmless)
        if ducks:
            return highest(ducks)
        cards = harmless or self.legal
        sure_to_win = self.is_last or not self.unseen & _above(_lowest(cards))
        return highest(cards) if sure_to_win else _lowest(cards)

    def danger(self, card: Card) -> float:
        """How likely the card is to win a trick later, with its lower cards as guards."""
        lower, higher = self.rivals(card)
        if not lower:
            return -1
        guards = (self.hand & _below(card)).bit_count()
        catches = bool(self.unseen & self.penalties & _below(card))
        return lower / (lower + higher) - 0.12 * guards + 0.4 * catches

    def risk_of_leading(self, card: Card) -> float:
        lower, higher = self.rivals(card)
        # An opponent must overtake with a higher card and no lower one.
        overtakes = (2 / 3) ** lower * (1 - (2 / 3) ** higher)
        wins = (1 - overtakes) ** 3 if lower or not higher else 0
        at_stake = (self.unseen & _below(card) | 1 << card) & self.penalties
        return float(wins * (1 + at_stake.bit_count()) + 0.04 * self.length(card))


class _Taker(_Player):
    """Plays a trump deal."""

    def __init__(self, board: KingBoard, hand: Cards) -> None:
        super().__init__(board, hand)
        assert board.trump_suit is not None
        self.trumps = OF_SUIT[board.trump_suit]

    def card(self) -> Card:
        trick = self.board.trick
        if not trick:
            return max(by_suit(self.legal), key=self.promise_of_leading)
        top = winning_card(trick, self.board.trump_suit)
        beating = _above(top) if self.trumps >> top & 1 else _above(top) | self.trumps
        winners = self.legal & beating
        if not winners:
            return min(by_suit(self.legal), key=self.worth_of_keeping)
        if self.is_last or suit_of(highest(winners)) != suit_of(trick[0]):
            return _lowest(winners)
        masters = [card for card in by_suit(winners) if not self.unseen & _above(card)]
        if masters:
            return masters[0]
        return _lowest(winners if len(trick) == 2 else self.legal)

    def worth_of_keeping(self, card: Card) -> int:
        return -self.rivals(card)[1]

    def promise_of_leading(self, card: Card) -> float:
        lower, higher = self.rivals(card)
        theirs = (self.unseen & self.trumps).bit_count()
        if self.trumps >> card & 1:
            if theirs and 2 * self.length(card) > theirs:
                return 1 + higher / 100 if higher else 4  # Long trumps draw the others'.
            return -2 + higher / 100 if higher else -1
        if not higher and (lower >= 5 or not theirs):
            return 3 + lower / 100
        # A low card from a short suit, so as to trump that suit soon.
        return higher / 20 - self.length(card) / 10
