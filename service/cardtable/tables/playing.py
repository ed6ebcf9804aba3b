"""Making a move: a player's, a bot's or the clock's."""

from msgspec import Struct
from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.games.game import Event, Knowledge, require_turn
from cardtable.games.moves import Move
from cardtable.tables.callers import Caller
from cardtable.tables.ending import end
from cardtable.tables.events import Actor, AutopilotChanged, DealFinished, DealVoided, Moved, Proof
from cardtable.tables.schedule import offer_time
from cardtable.tables.table import Change, EndReason, Seat, Table
from cardtable.tables.turns import new_turn, require_current, require_playing

TIMEOUTS_BEFORE_AUTOPILOT = 2


class MoveRequest(Struct, frozen=True, gc=False):
    move: Move
    turn_number: int | None = None
    deal_number: int | None = None


class NotYet(Exception):
    """The move is legal, but must wait: for the end of a window, or else for the bots' answer."""

    def __init__(self, seat: int, turn_number: int, window_end: int | None) -> None:
        self.seat = seat
        self.turn_number = turn_number
        self.window_end = window_end


def player_move(table: Table, caller: Caller, request: MoveRequest, now: int) -> Change:
    move = request.move
    seat = caller.require_seat(table)
    game = table.settings.game
    if move.kind not in game.move_kinds:
        raise Refusal(Reason.WRONG_GAME, f"You cannot {move.kind.value} in {game.name}")
    table.require_running()
    require_current(table, request.turn_number, request.deal_number)
    _, turn = require_playing(table)
    change = make_move(table, seat, move, Actor.PLAYER, now, via_portal=caller.is_portal)

    if turn.window_end is not None and now < turn.window_end and move.kind.in_turn:
        raise NotYet(seat, table.turn_number, turn.window_end)
    if (offer := offer_time(table)) is not None and offer <= now:
        raise NotYet(seat, table.turn_number, None)
    return change


def make_move(
    table: Table, seat: int, move: Move, actor: Actor, now: int, *, via_portal: bool = False
) -> Change:
    assert table.deal is not None
    deal, caused = table.deal.after(seat, move)
    events: list[Event] = [Moved(seat, move, actor, via_portal)]

    before = table.seats[seat]
    after = _having_moved(before, actor)
    if after is not before:
        table = table.seating(seat, after)
        if after.autopilot != before.autopilot:
            events.append(AutopilotChanged(seat, after.autopilot))
    events += caused

    result, void = deal.board.result, deal.board.void
    turn = None if result or void else new_turn(table.settings.timing, deal.board, now)
    table = replace(table, deal=deal, turn=turn, turn_number=table.turn_number + 1)
    if void:
        events.append(DealVoided(table.deal_number, void, Proof(table.shuffle, deal.dealt)))
        return Change(replace(table, ready_time=now), events)
    if result is None:
        return Change(table, events)

    table = replace(table, results=(*table.results, result), ready_time=now)
    events.append(DealFinished(len(table.results), result, Proof(table.shuffle, deal.dealt)))
    settings = table.settings
    if len(table.results) < settings.deal_count and not settings.game.is_decided(table.results):
        return Change(table, events)
    ended = end(table, EndReason.COMPLETED, now)
    return Change(ended.table, events + ended.events)


def knowledge_for_suggestion(table: Table, caller: Caller) -> Knowledge:
    seat = caller.require_seat(table)
    caller.require_portal_if_managed(table, "ask for a suggestion")
    table.require_running()
    deal, _ = require_playing(table)
    knowledge = deal.knowledge(seat)
    if not knowledge.legal_moves():
        require_turn(deal.board, seat)
    return knowledge


def _having_moved(seat: Seat, actor: Actor) -> Seat:
    if actor is Actor.PLAYER:
        was_away = seat.autopilot or seat.timeouts
        return replace(seat, autopilot=False, timeouts=0) if was_away else seat
    seat = replace(seat, bot_move_count=seat.bot_move_count + 1)
    if actor is Actor.BOT:
        return seat
    timeouts = seat.timeouts + 1
    return replace(seat, timeouts=timeouts, autopilot=timeouts >= TIMEOUTS_BEFORE_AUTOPILOT)
