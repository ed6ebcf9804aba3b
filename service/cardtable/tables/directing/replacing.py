"""Giving a taken seat to someone else, or back to the person who had it."""

from typing import NamedTuple

from msgspec.structs import replace

from cardtable.errors import Reason, Refusal, quoted
from cardtable.games.seats import SEATS
from cardtable.tables.callers import Caller
from cardtable.tables.events import PlayerJoined
from cardtable.tables.people.seating import Join, noting_a_departure, stay, visitor_hash
from cardtable.tables.table import Change, Replaced, Seat, Table
from cardtable.tables.turns import new_turn, resumed_for_company


class Replacement(NamedTuple):
    seat: int
    newcomer: Seat


def replace_player(table: Table, caller: Caller, request: Replacement, now: int) -> Change:
    caller.require_portal("replace a player")
    table.require_unended()
    return _hand_over(table, caller, request.seat, request.newcomer, now)


def rejoin(table: Table, caller: Caller, request: Join, now: int) -> Change:
    caller.require_portal_if_managed(table, "give a seat back")
    player_id = caller.require_player()
    table.require_unended()
    if table.seat_of(player_id) is not None:
        raise Refusal(Reason.ALREADY_SEATED, "You already have a seat at this table")
    number = _own_seat(table, caller, player_id)
    if request.seat not in (None, number):
        raise Refusal(Reason.SEAT_TAKEN, f"You can rejoin only in your own seat, which is {number}")
    seat = table.seats[number]
    earlier_name = seat.display_name if seat.player_id == player_id else ""
    name = caller.display_name or request.display_name or earlier_name
    return _hand_over(table, caller, number, Seat(player_id, name), now)


def _own_seat(table: Table, caller: Caller, player_id: str) -> int:
    for number in SEATS:
        if table.seats[number].player_id == player_id:
            if table.seats[number].removed:
                caller.require_portal("give a seat back to a player who was removed")
            return number
    if (earlier := _replaced(table, player_id)) is None:
        raise Refusal(
            Reason.NOT_SEATED, "No seat is kept for you here: join an open one, without rejoin"
        )
    caller.require_portal("give a seat back to a player who was replaced")
    substitute = table.seats[earlier.seat]
    if substitute.player_id and not substitute.left:
        raise Refusal(Reason.SEAT_TAKEN, f"Another person is playing in seat {earlier.seat}")
    return earlier.seat


def _hand_over(table: Table, caller: Caller, number: int, newcomer: Seat, now: int) -> Change:
    before, seat, player_id = table, table.seats[number], newcomer.player_id
    if seat.is_open:
        raise Refusal(Reason.WRONG_PHASE, f"Seat {number} is open: fill it with JoinTable")
    returns = seat.left and seat.player_id == player_id
    if player_id:
        if not returns:
            _require_no_other_hand(table, player_id, number)
        table = stay(table, replace(caller, player_id=player_id)).table
    # Whoever comes back keeps the old clock, or leaving and rejoining would stretch it.
    if not returns:
        table = _remembering(table, number, player_id)
        if table.deal and table.to_act == number:
            table = replace(table, turn=new_turn(table.settings.timing, table.deal.board, now))
    table = table.seating(number, replace(newcomer, bot_move_count=seat.bot_move_count))
    if table.deal is None and table.settings.timing.wait_for_players:
        table = replace(table, ready_time=now)  # The wait, or else the countdown, begins.
    joined = PlayerJoined(number, player_id, newcomer.bot, rejoined=returns, replaces=not returns)
    return resumed_for_company(before, Change(table, [joined]), now)


def _require_no_other_hand(table: Table, player_id: str, number: int) -> None:
    who = quoted(player_id)
    if table.has_player(player_id) or table.expects(player_id):
        raise Refusal(Reason.ALREADY_SEATED, f"{who} already has a seat at this table")
    earlier = _replaced(table, player_id)
    if earlier and earlier.seat != number and earlier.deal_number == _deal_in_play(table) != 0:
        raise Refusal(
            Reason.ALREADY_SEATED,
            f"{who} has seen seat {earlier.seat}'s cards: wait until this deal ends",
        )


def _remembering(table: Table, number: int, newcomer_id: str) -> Table:
    """Note who loses this seat, and forget that its newcomer ever lost one."""
    replaced = tuple(each for each in table.replaced if each.player != visitor_hash(newcomer_id))
    if former_id := table.seats[number].player_id:
        table = noting_a_departure(table, former_id)
        former = Replaced(visitor_hash(former_id), number, _deal_in_play(table))
        replaced = (*(each for each in replaced if each.player != former.player), former)
    return replace(table, replaced=replaced)


def _replaced(table: Table, player_id: str) -> Replaced | None:
    who = visitor_hash(player_id)
    return next((each for each in table.replaced if each.player == who), None)


def _deal_in_play(table: Table) -> int:
    return table.deal_number if table.turn else 0
