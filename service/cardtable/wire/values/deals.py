"""Seats, and the deals that a portal chooses."""

from collections import Counter
from collections.abc import Sequence

from cardtable.errors import invalid
from cardtable.games.cards import Cards, in_words, names_of
from cardtable.games.game import Game
from cardtable.games.seats import SEATS, BySeat
from cardtable.tables.boards import DuplicateBoard, pack_boards
from cardtable.tables.dealing import check_stack
from cardtable.wire.gen.cards_pb2 import Hand
from cardtable.wire.gen.service_pb2 import Board
from cardtable.wire.values.cards import read_cards


def read_seat(seat: int, field: str) -> int:
    if seat not in SEATS:
        raise invalid(field, f"{field} must be 0, 1, 2 or 3")
    return seat


def read_hands(given: Sequence[Hand], field: str = "hands") -> BySeat[Cards]:
    if len(given) != len(SEATS):
        raise invalid(field, f"A stacked deal needs four hands, and {field} lists {len(given)}")
    hands: list[Cards] = []
    for seat, message in enumerate(given):
        place = f"{field}[{seat}].cards"
        hand = read_cards(message.cards, place)
        if twice := hand & sum(hands):
            raise invalid(place, f"Two hands hold {in_words(names_of(twice), 'and')}")
        hands.append(hand)
    return tuple(hands)


def read_boards(given: Sequence[Board], game: Game, deal_count: int) -> bytes:
    if not given:
        return b""
    if game.may_void:
        raise invalid(
            "boards", "A void deal has no board for its redeal: turn off the redeal rules"
        )
    if len(given) != deal_count:
        detail = f"Give one board for each deal: dealCount is {deal_count}, and boards lists "
        raise invalid("boards", f"{detail}{len(given)}")
    boards = [_read_board(board, game, f"boards[{at}]") for at, board in enumerate(given)]
    for seat, count in Counter(board.first_seat for board in boards).items():
        if seat is not None and count > game.most_starts:
            detail = f"Seat {seat} starts {count} boards, and the rules let it start"
            raise invalid("boards", f"{detail} {game.most_starts}")
    return pack_boards(boards)


def _read_board(board: Board, game: Game, field: str) -> DuplicateBoard:
    hands = read_hands(board.hands, f"{field}.hands")
    check_stack(game, hands, f"{field}.hands")
    chosen = board.HasField("first_seat")
    return DuplicateBoard(
        hands, read_seat(board.first_seat, f"{field}.firstSeat") if chosen else None
    )
