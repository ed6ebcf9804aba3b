"""Doing again what a recorded event says that someone did, to see what the table makes of it."""

import re

from msgspec.structs import replace

from cardtable.games.cards import Cards
from cardtable.games.seats import SEATS, BySeat
from cardtable.records.faults import Fault
from cardtable.tables import ending
from cardtable.tables.callers import Caller
from cardtable.tables.dealing import DealRequest, deal_may_follow, start_deal
from cardtable.tables.directing import pausing, replacing, updating
from cardtable.tables.events import (
    Actor,
    ClockRestarted,
    Dealt,
    PlayerRenamed,
    Reseeded,
    TableCreated,
)
from cardtable.tables.people import presence, removal, seating
from cardtable.tables.playing import make_move
from cardtable.tables.settings import Timing
from cardtable.tables.table import Change, EndReason, Seat, Shuffle, Status, Table
from cardtable.tables.turns import require_playing
from cardtable.wire.gen import event_pb2 as pb
from cardtable.wire.requests import read_timing_fields, read_verdict
from cardtable.wire.values.enums import ACTORS, BOTS, END_REASONS
from cardtable.wire.values.moves import read_move
from cardtable.wire.values.text import read_player_id

PORTAL = Caller("", is_portal=True)


def redo(table: Table, event: pb.TableEvent, now: int) -> Change:
    """For any event but `dealt`."""
    match event.WhichOneof("kind"):
        case "moved":
            return _move(table, event.moved, now)
        case "table_created" if event.version == 1:
            return Change(table, [TableCreated()])
        case "player_joined":
            return _join(table, event.player_joined, now)
        case "player_left" if event.player_left.removed:
            return removal.remove(
                table, _person(table, event.player_left.seat).require_player(), now
            )
        case "player_renamed":
            return Change(table, [PlayerRenamed(_seat(event.player_renamed.seat))])
        case "player_left":
            return seating.leave(table, _person(table, event.player_left.seat), now)
        case "autopilot_changed":
            changed = event.autopilot_changed
            return seating.set_autopilot(table, _person(table, changed.seat), changed.enabled)
        case "table_paused" if event.table_paused.HasField("seat"):
            player = replace(_person(table, event.table_paused.seat), is_portal=False)
            return pausing.pause(table, player)
        case "table_paused":
            return pausing.pause(table, PORTAL)
        case "table_resumed":
            return pausing.resume(table, PORTAL, now)
        case "timing_changed":
            timing = Timing(**read_timing_fields(event.timing_changed.timing))
            return updating.retime(table, timing, now)
        case "connection_changed" if table.settings.track_presence:
            return _connect(table, event.connection_changed, now)
        case "clock_restarted" if table.to_act is not None:
            deadline = event.clock_restarted.deadline.ToMilliseconds()
            return Change(table, [ClockRestarted(table.to_act, deadline)])
        case "reseeded" if deal_may_follow(table, table.deal_number):
            return Change(table, [Reseeded(event.reseeded.next_commitment)])
        case "table_ended":
            reason = END_REASONS.optional(event.table_ended.result.end_reason)
            if reason is EndReason.CLOSED:
                return ending.close(table, PORTAL, now, read_verdict(event.table_ended.result))
            if reason is EndReason.IDLE or (reason is EndReason.NO_SHOW and _lacks_someone(table)):
                return ending.end(table, reason, now)
    return Change(table, [])


def redeal(table: Table, dealt: pb.Dealt, hands: BySeat[Cards], shuffle_seed: bytes) -> Change:
    """`shuffle_seed` is empty if the deal was stacked, or has no proof."""
    table.require_running()
    if table.status is not Status.READY:
        raise Fault(f"a table that is {table.status.name.lower()} cannot deal")
    if not re.fullmatch("" if dealt.stacked else "[0-9a-f]{64}", dealt.commitment):
        raise Fault("a deal has a SHA-256 commitment, unless it is stacked")
    first_seat = _seat(dealt.first_seat) if dealt.first_seat_chosen else None
    change = start_deal(table, DealRequest(dealt.entropy, None, hands, first_seat), 0, b"")
    (event,) = change.events
    assert isinstance(event, Dealt)
    return Change(
        replace(change.table, shuffle=Shuffle(shuffle_seed, dealt.entropy)),
        [replace(event, commitment=dealt.commitment, stacked=dealt.stacked)],
    )


def _seat(number: int) -> int:
    if number not in SEATS:
        raise Fault(f"there is no seat {number}")
    return number


def _person(table: Table, number: int) -> Caller:
    seat = table.seats[_seat(number)]
    if not seat.player_id or seat.left:
        raise Fault(f"no person is in seat {number}")
    return replace(PORTAL, player_id=seat.player_id)


def _connect(table: Table, changed: pb.ConnectionChanged, now: int) -> Change:
    _person(table, changed.seat)
    if table.seats[changed.seat].connected == changed.connected:
        raise Fault(f"it changes nothing about seat {changed.seat}")
    return presence.set_connected(table, {changed.seat: changed.connected}, now)


def _lacks_someone(table: Table) -> bool:
    return table.settings.track_presence and table.deal is None and not table.is_everyone_here


def _join(table: Table, joined: pb.PlayerJoined, now: int) -> Change:
    bot = BOTS.optional(joined.bot)
    player_id = None if bot else read_player_id(joined.player_id, "playerId")
    if joined.replaces or joined.rejoined:
        replacement = replacing.Replacement(_seat(joined.seat), Seat(player_id or "", bot=bot))
        return replacing.replace_player(table, PORTAL, replacement, now)
    request = seating.Join(_seat(joined.seat), bot=bot)
    return seating.join(table, replace(PORTAL, player_id=player_id), request, now)


def _move(table: Table, moved: pb.Moved, now: int) -> Change:
    number, move = _seat(moved.seat), read_move(moved.move)
    actor = ACTORS.read(moved.actor, "actor")
    game = table.settings.game
    if move.kind not in game.move_kinds:
        raise Fault(f"nobody can {move.kind.value} in {game.name}")
    table.require_running()
    require_playing(table)
    by_bot = table.seats[number].played_by_bot
    if actor is Actor.PLAYER:
        _person(table, number)
    elif by_bot != (actor is Actor.BOT):
        player = "a bot" if by_bot else "a person"
        raise Fault(f"the {actor.name.lower()} moved for seat {number}, which {player} was playing")
    return make_move(table, number, move, actor, now, via_portal=moved.via_portal)
