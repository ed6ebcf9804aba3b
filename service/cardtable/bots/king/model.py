"""The rules of King on bit masks, for thousands of deals that are all at the same turn."""

from copy import copy
from typing import Self

import numpy as np

from cardtable.bots.king.declaring import MAKING_KING
from cardtable.bots.king.steady import voids_shown
from cardtable.bots.search.masks import Array, either, lowest, position, where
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
        self.unplayed = np.full(count, FULL_PACK & ~board.played)
        self.tricks = len(board.tricks)
        self._king_tricks = board.rules.make_king_tricks if self.trumps else 0
        won = [board.points[each] // POINTS[board.contract] for each in onward(seat)]
        self._won = np.full(count, sum(taken << 4 * at for at, taken in enumerate(won)))
        """Four bits for each seat's tricks or cards that score, its own lowest."""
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
    def score(self) -> Array:
        return np.asarray((self._won & 15) * POINTS[self.contract])

    @property
    def points(self) -> Array:
        """By seat, from its own onward, and deal."""
        return np.asarray((self._won >> 4 * PLACES & 15) * POINTS[self.contract])

    @property
    def made_king(self) -> Array:
        """Likewise."""
        return np.asarray(self._won >> 4 * PLACES & 15 >= (self._king_tricks or TRICKS + 1))

    @property
    def worth(self) -> Array:
        """The score, with what it means to the seat that it or another has made King."""
        if not self._king_tricks:
            return self.score
        made = self.made_king
        worth: Array = self.score + MAKING_KING * made[0] - MAKING_KING // 3 * made[1:].any(axis=0)
        return worth

    def taken(self, rows: Array) -> Self:
        """A copy that has only these deals, of which some may come twice."""
        deals = copy(self)
        for name, values in vars(self).items():
            if isinstance(values, np.ndarray) and values is not self._beating:
                setattr(deals, name, values.take(rows, axis=-1))
        deals._columns = np.arange(len(rows))
        return deals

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
        self.unplayed = self.unplayed & kept
        numbers = position(cards)
        if self.place:
            wins = cards & self.beating != 0
            self.beating = where(wins, self._beating[numbers], self.beating)
            self.winner = np.maximum(self.winner, wins * self.place)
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
        self.voids = self.voids | (first << np.bitwise_count(self.trick & ~self.led)) - first
        if self.contract is not Contract.NO_LAST_TWO or self.tricks > TRICKS - 2:
            taken = np.bitwise_count(self.trick & self.penalties) if self.penalties else 1
            self._won += taken << 4 * (self.winner - self.own_place & 3)
        self.own_place = self.own_place - self.winner & 3
        self.hands = self.hands.take((self.winner + PLACES & 3) * len(first) + self._columns)

    def _leads(self, hand: Array) -> Array:
        if self.contract is Contract.NO_KING and not self.rules.no_king_hearts_break:
            return either(hand & ~HEARTS, hand)
        if self.contract in (Contract.NO_HEARTS, Contract.NO_KING):
            suit = HEARTS
        elif self.trumps and self.rules.trumps_must_break:
            suit = self.trumps
        else:
            return hand
        return where(self.unplayed & suit == suit, either(hand & ~suit, hand), hand)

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
