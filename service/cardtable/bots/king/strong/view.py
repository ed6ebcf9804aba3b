"""What the player to act knows, from a real board or from every deal of the model at once."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from cardtable.bots.king.certainties import plays_so_far, possible_cards
from cardtable.bots.king.model import Deals
from cardtable.bots.search.masks import Array
from cardtable.games.cards import FULL_PACK, OF_SUIT, Cards, set_of, suit_of
from cardtable.games.king.board import KingBoard
from cardtable.games.king.rules import KingRules
from cardtable.games.king.tricks import winning_card
from cardtable.games.moves import Contract
from cardtable.games.seats import SEATS, onward

ONWARD = np.array(SEATS)[:, None]


class View(NamedTuple):
    """Positions that are all at the same turn. Seats count from the player to act."""

    rules: KingRules
    contract: Contract
    trumps: Cards
    tricks: int
    place: int
    """How many cards are in the trick."""
    hand: Array
    legal: Array
    unseen: Array
    trick: Array
    led: Array
    """The whole suit."""
    beating: Array
    """Every card that would beat the trick so far."""
    winner: Array
    """The place of the trick's best card."""
    declarer: Array
    possible: Array
    """By each other seat and position: the cards that it may hold."""
    gone: Array
    """By each other seat and position: the cards that it has played."""
    won: Array
    """By seat and position: its tricks."""


def view_of(board: KingBoard, seat: int, hand: Cards) -> View:
    assert board.contract is not None
    trumps = 0 if board.trump_suit is None else OF_SUIT[board.trump_suit]
    led = beating = winner = 0
    if trick := board.trick:
        best = winning_card(trick, board.trump_suit)
        suit = OF_SUIT[suit_of(best)]
        led, winner = OF_SUIT[suit_of(trick[0])], trick.index(best)
        beating = suit & -(2 << best) | trumps & ~suit
    unseen = FULL_PACK & ~board.played & ~hand
    declarer = (board.declarer - seat) % 4
    masks = hand, board.playable(hand), unseen, set_of(trick), led, beating, winner, declarer
    by_seat = possible_cards(board, seat, hand), _gone(board), board.tricks_won
    possible, gone, won = np.array(by_seat)[:, onward(seat), None]
    stage = board.rules, board.contract, trumps, len(board.tricks), len(trick)
    return View._make((*stage, *np.array(masks)[:, None], possible[1:], gone[1:], won))


def _gone(board: KingBoard) -> list[Cards]:
    gone = [0] * len(SEATS)
    for player, card, _ in plays_so_far(board):
        gone[player] |= 1 << card
    return gone


class WatchedDeals(Deals):
    """The model, which also keeps what an attentive player remembers of each seat."""

    def __init__(self, board: KingBoard, hands: Array, seat: int) -> None:
        super().__init__(replace(board, trick=()), hands, seat)
        for card in board.trick:
            super().play(np.full(hands.shape[1], 1 << card))
        self._viewer, self._declarer = seat, board.declarer
        possible = [possible_cards(board, (each + 1) % 4, 0)[each] for each in SEATS]
        by_seat = np.array([possible, _gone(board), board.tricks_won])
        self._memory = by_seat[:, :, None].repeat(hands.shape[1], axis=2)

    @property
    def to_act(self) -> Array:
        """The seat, in each deal."""
        seats: Array = self._viewer - self.own_place + self.place & 3
        return seats

    def view(self) -> View:
        seats, count = self.to_act, len(self.hand)
        places = (seats + ONWARD & 3) * count + np.arange(count)
        possible, gone, won = self._memory.reshape(3, -1).take(places, axis=1)
        unseen = self.unplayed ^ self.hand
        trick = (self.trick, self.led, self.beating, self.winner)
        return View._make(
            (
                *(self.rules, self.contract, self.trumps, self.tricks, self.place),
                *(self.hand.copy(), self.legal(), unseen),
                *(trick if self.place else np.zeros((len(trick), count), np.int64)),
                *(self._declarer - seats & 3, possible[1:] & unseen, gone[1:], won),
            )
        )

    def play(self, cards: Array) -> None:
        possible, gone, won = self._memory
        players = self.to_act, np.arange(len(cards))
        possible[players] &= self._compatible_with(cards)
        gone[players] |= cards
        super().play(cards)
        if not self.place:
            won[self.to_act, np.arange(len(cards))] += 1

    def _compatible_with(self, cards: Array) -> Array:
        """The cards that a player may hold and still be allowed to play these."""
        hand = self.hand.copy()
        self.hands[self.place] = self.unplayed
        while (before := (legal := self.legal()) * (legal & cards == 0)).any():
            self.hands[self.place] ^= before
        compatible = self.hand.copy()
        self.hands[self.place] = hand
        return compatible
