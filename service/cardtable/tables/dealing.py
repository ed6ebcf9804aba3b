"""Starting a deal."""

from typing import NamedTuple

from msgspec.structs import replace

from cardtable.errors import Reason, Refusal, invalid
from cardtable.games.cards import Cards, in_words, names_of
from cardtable.games.game import Game, next_deal
from cardtable.games.seats import SEATS, BySeat
from cardtable.games.shuffle import commitment, shuffled_hands
from cardtable.tables.boards import take_board
from cardtable.tables.callers import Caller
from cardtable.tables.events import Dealt, Reseeded
from cardtable.tables.table import Change, Shuffle, Status, Table
from cardtable.tables.turns import new_turn, require_current


class DealRequest(NamedTuple):
    entropy: str = ""
    turn_number: int | None = None
    hands: BySeat[Cards] | None = None
    """Four hands that share no card."""
    first_seat: int | None = None


def deal(
    table: Table, caller: Caller, request: DealRequest, now: int, shuffle_seed: bytes
) -> Change:
    """`shuffle_seed` is for the deal after this one."""
    if not caller.is_portal:
        caller.require_seat(table)
        caller.require_portal_if_managed(table, "deal")
        if request.hands is not None or request.first_seat is not None:
            caller.require_portal("stack a deal or choose who starts it")
        if table.awaits_players:
            caller.require_portal("deal while the table waits for its players to connect")
        if table.next_deal_time is not None:
            caller.require_portal("deal while the table counts down to dealing by itself")
    if request.hands is not None:
        check_stack(table.settings.game, request.hands)
    if table.settings.boards and (request.hands or request.first_seat is not None):
        field = "hands" if request.hands else "firstSeat"
        raise invalid(field, f"This table deals from its boards: leave out {field}")
    table.require_running()
    require_current(table, request.turn_number)
    if table.status is Status.WAITING:
        raise Refusal(Reason.WRONG_PHASE, "A seat is still open: all four must be taken to deal")
    if table.status is Status.PLAYING:
        raise Refusal(Reason.WRONG_PHASE, f"Deal {table.deal_number} is still being played")
    return start_deal(table, request, now, shuffle_seed)


def start_deal(table: Table, request: DealRequest, now: int, shuffle_seed: bytes) -> Change:
    if table.settings.boards:
        return _deal_a_board(table, request.entropy, now)
    return _start(table, request, now, shuffle_seed)


def _deal_a_board(table: Table, entropy: str, now: int) -> Change:
    settings = table.settings
    board, rest = take_board(settings.boards, settings.game.pack)
    table = replace(table, settings=replace(settings, boards=rest))
    try:
        return _start(table, DealRequest(entropy, None, board.hands, board.first_seat), now, b"")
    except Refusal:
        # Earlier choices have left that seat nothing to declare, and nobody is there to ask.
        return _start(table, DealRequest(entropy, None, board.hands), now, b"")


def _start(table: Table, request: DealRequest, now: int, shuffle_seed: bytes) -> Change:
    settings = table.settings
    stacked = request.hands is not None
    shuffle = Shuffle(b"" if stacked else table.next_seed, request.entropy)
    hands = request.hands or shuffled_hands(settings.game.pack, *shuffle)
    fresh = next_deal(settings.game, hands, table.results, table.deal, request.first_seat)
    board = fresh.board
    assert board.to_act is not None
    number = len(table.results) + 1
    dealt = replace(
        table,
        deal=fresh,
        shuffle=shuffle,
        next_seed=shuffle_seed if deal_may_follow(table, number) else b"",
        turn=new_turn(settings.timing, board, now),
        turn_number=table.turn_number + 1,
    )
    chosen = request.first_seat is not None
    event = Dealt(number, board.to_act, commitment(shuffle.seed), shuffle.entropy, stacked, chosen)
    return Change(dealt, [event])


def deal_may_follow(table: Table, deal_number: int) -> bool:
    """Even the last deal is followed by another, if it turns out void."""
    return deal_number < table.settings.deal_count or table.settings.game.may_void


def reseed(table: Table, shuffle_seed: bytes) -> Change:
    """Replace the next deal's shuffle seed."""
    return Change(replace(table, next_seed=shuffle_seed), [Reseeded(commitment(shuffle_seed))])


def check_stack(game: Game, hands: BySeat[Cards], place: str = "hands") -> None:
    size = game.pack.bit_count() // len(SEATS)
    for seat, hand in enumerate(hands):
        field = f"{place}[{seat}].cards"
        if strangers := hand & ~game.pack:
            names = in_words(names_of(strangers), "or")
            raise invalid(field, f"The {game.name} pack has no {names}")
        if hand.bit_count() != size:
            raise invalid(
                field,
                f"A {game.name} hand has {size} cards, and seat {seat}'s has {hand.bit_count()}",
            )
