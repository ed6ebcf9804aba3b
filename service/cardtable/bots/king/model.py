"""The rules of King on bit masks, for thousands of deals that are all at the same turn."""

import numpy as np

from cardtable.bots.king.declaring import MAKING_KING
from cardtable.bots.king.steady import voids_shown
from cardtable.bots.search.masks import Array, either, lowest, position
from cardtable.games.cards import ACE, FULL_PACK, KING, OF_RANK, OF_SUIT, Cards, suit_of
from cardtable.games.king.board import KingBoard
from cardtable.games.king.contracts import (
    BOYS,
    HEARTS,
    KING_OF_HEARTS,
    PENALTY_CARDS,
    POINTS,
    QUEENS,
    TRICKS,
)
from cardtable.games.moves import Contract
from cardtable.games.seats import onward

SUIT_OF = np.array([OF_SUIT[suit_of(card)] for card in range(52)])
ABOVE = SUIT_OF & -(2 << np.arange(52))
PLACES = np.arange(4)[:, None]


class Deals:
    """Deals that share a board, and the score of one seat in each. A card is a mask of one bit."""

    def __init__(self, board: KingBoard, hands: Array, seat: int) -> None:
        assert board.contract is not None
        count = hands.shape[1]
        self.rules = board.rules
        self.contract = board.contract
        self.penalties = PENALTY_CARDS.get(board.contract, 0)
        self.trumps = 0 if board.trump_suit is None else OF_SUIT[board.trump_suit]
        self._beating = ABOVE | self.trumps & ~SUIT_OF
        self._falling, self._discards = self._forced_cards()
        self._columns = np.arange(count)

        self.hands = hands[list(onward(board.leader))]
        """In the order in which they play to this trick."""
        self.own_place = np.full(count, (seat - board.leader) % 4)
        self.score = np.full(count, board.points[seat])
        self.unplayed = np.full(count, FULL_PACK & ~board.played)
        self.tricks = len(board.tricks)
        self._king_tricks = board.rules.make_king_tricks if self.trumps else 0
        won = board.tricks_won
        self._won = np.full(count, sum(won[s] << 4 * at for at, s in enumerate(onward(seat))))
        """Four bits for each seat's tricks, its own lowest. Kept up only if King can be made."""
        shown = sum((1 << voids_shown(board, suit)) - 1 << 13 * suit for suit in range(4))
        self.voids = np.full(count, shown)
        """In each suit's bits, one for each player who did not follow when it was last led."""
        self.place = 0
        """How many cards are in the trick."""
        self.trick = self.led = self.beating = self.winner = np.zeros(count, np.int64)
        for card in board.trick:
            self.play(np.full(count, 1 << card))

    @property
    def hand(self) -> Array:
        """Of the player to act."""
        hand: Array = self.hands[self.place]
        return hand

    @property
    def are_over(self) -> bool:
        """A deal that ends early is played on with the others, which changes no score."""
        return not self.place and not (self.unplayed & (self.penalties or FULL_PACK)).any()

    @property
    def worth(self) -> Array:
        """The score, with what it means to the seat that it or another has made King."""
        if not self._king_tricks:
            return self.score
        made = self._won >> 4 * PLACES & 15 >= self._king_tricks
        worth: Array = self.score + MAKING_KING * made[0] - MAKING_KING // 3 * made[1:].any(axis=0)
        return worth

    def legal(self) -> Array:
        hand = self.hand
        if not self.place:
            return self._leads(hand)
        following = hand & self.led
        if self._falling:
            following = either(following & self._falling & ~self.beating, following)
        elif self.trumps and self.rules.must_raise_trump:
            following = either(following & self.trumps & self.beating, following)
        for cards in self._discards:
            hand = either(hand & cards, hand)
        return either(following, hand)

    def play(self, cards: Array) -> None:
        kept = ~cards
        self.hands[self.place] &= kept
        self.unplayed &= kept
        numbers = position(cards)
        if self.place:
            wins = cards & self.beating != 0
            self.beating = np.where(wins, self._beating[numbers], self.beating)
            self.winner = np.where(wins, self.place, self.winner)
            self.trick = self.trick | cards
        else:
            self.beating, self.led = self._beating[numbers], SUIT_OF[numbers]
            self.winner, self.trick = np.zeros_like(cards), cards
        self.place = (self.place + 1) % 4
        if not self.place:
            self._take_trick()

    def _take_trick(self) -> None:
        self.tricks += 1
        first = lowest(self.led)
        self.voids |= (first << np.bitwise_count(self.trick & ~self.led)) - first
        taken = self.winner == self.own_place
        if self.penalties:
            taken = taken * np.bitwise_count(self.trick & self.penalties)
        if self.contract is not Contract.NO_LAST_TWO or self.tricks > TRICKS - 2:
            self.score += taken * np.int64(POINTS[self.contract])
        if self._king_tricks:
            self._won += 1 << 4 * (self.winner - self.own_place & 3)
        self.own_place = self.own_place - self.winner & 3
        self.hands = self.hands.take((self.winner + PLACES & 3) * len(taken) + self._columns)

    def _leads(self, hand: Array) -> Array:
        if self.contract is Contract.NO_KING and not self.rules.no_king_hearts_break:
            return either(hand & ~HEARTS, hand)
        if self.contract in (Contract.NO_HEARTS, Contract.NO_KING):
            suit = HEARTS
        elif self.trumps and self.rules.trumps_must_break:
            suit = self.trumps
        else:
            return hand
        return np.where(self.unplayed & suit == suit, either(hand & ~suit, hand), hand)

    def _forced_cards(self) -> tuple[Cards, tuple[Cards, ...]]:
        """The cards that must fall under a higher one, and those that a void player must play."""
        rules = self.rules
        hearts = (HEARTS,) if rules.must_discard_hearts else ()
        match self.contract:
            case Contract.NO_HEARTS:
                return 0, hearts
            case Contract.NO_QUEENS:
                return QUEENS, (QUEENS,)
            case Contract.NO_BOYS:
                return BOYS, (OF_RANK[ACE] | OF_RANK[KING] if rules.no_boys_ace_or_king else BOYS,)
            case Contract.NO_KING:
                return KING_OF_HEARTS * rules.king_falls_under_ace, (KING_OF_HEARTS, *hearts)
            case Contract.TRUMP:
                return 0, (self.trumps,)
        return 0, ()
