"""What the rules and the cards played so far make certain about the hidden hands."""

from collections.abc import Iterator

from cardtable.games.cards import FULL_PACK, OF_SUIT, Card, Cards, suit_of
from cardtable.games.king.board import KingBoard
from cardtable.games.king.duties import duties
from cardtable.games.seats import SEATS, BySeat


def possible_cards(board: KingBoard, seat: int, hand: Cards) -> BySeat[Cards]:
    """What each seat may hold: no card that would have made one of its plays illegal."""
    possible = [FULL_PACK & ~board.played & ~hand] * len(SEATS)
    played = 0
    for player, card, trick in plays_so_far(board):
        assert board.contract is not None
        if trick and suit_of(card) != suit_of(trick[0]):
            possible[player] &= ~OF_SUIT[suit_of(trick[0])]
        allowed = FULL_PACK
        for duty in duties(board.rules, board.contract, board.trump_suit, played, trick, 1 << card):
            if duty.cards >> card & 1:
                allowed &= duty.cards
            else:
                possible[player] &= ~(duty.cards & allowed)
        played |= 1 << card
    possible[seat] = hand
    return tuple(possible)


def plays_so_far(board: KingBoard) -> Iterator[tuple[int, Card, tuple[Card, ...]]]:
    """Each card played so far, with its player and the trick that it was played to."""
    complete = [(trick.leader, trick.cards) for trick in board.tricks]
    for leader, cards in (*complete, (board.leader, board.trick)):
        for place, card in enumerate(cards):
            yield (leader + place) % 4, card, cards[:place]
