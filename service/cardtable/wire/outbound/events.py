"""Events as the API's bytes, which is also how they are stored."""

from functools import lru_cache
from typing import TypeAlias

from cardtable.games.cards import NAMES
from cardtable.games.game import Event, Game
from cardtable.games.seats import BySeat
from cardtable.games.shuffle import commitment
from cardtable.tables import events
from cardtable.tables.table import Ending
from cardtable.wire.encoding.pieces import BINARY, Field
from cardtable.wire.games.registry import codec_of, result_message
from cardtable.wire.gen import cards_pb2, table_pb2
from cardtable.wire.gen import event_pb2 as pb
from cardtable.wire.values.enums import ACTORS, BOTS, END_REASONS, VOID_CAUSES
from cardtable.wire.values.moves import move_message
from cardtable.wire.values.times import timestamp, timing_message

Events: TypeAlias = tuple[bytes, ...]
"""Each is a serialized TableEvent."""

VERSION, TIME = Field(pb.TableEvent, "version"), Field(pb.TableEvent, "time")


def encode_events(game: Game, happened: list[Event], after_version: int, now: int) -> Events:
    time = BINARY.time(TIME, now)
    encoded = []
    for version, event in enumerate(happened, after_version + 1):
        if type(event) is events.Moved:
            kind = _moved(event)
        else:
            kind = _other(game, event).SerializeToString()
        encoded.append(BINARY.count(VERSION, version) + time + kind)
    return tuple(encoded)


def _other(game: Game, event: Event) -> pb.TableEvent:
    """Any event but a move, which is the only kind that recurs enough to be cached."""
    match event:
        case events.TableCreated():
            return pb.TableEvent(table_created=pb.TableCreated(game=codec_of(game).number))
        case events.PlayerJoined(seat, player_id, bot, replaces, rejoined):
            joined = pb.PlayerJoined(
                seat=seat,
                player_id=player_id,
                bot=BOTS.number(bot),
                replaces=replaces or None,
                rejoined=rejoined or None,
            )
            return pb.TableEvent(player_joined=joined)
        case events.PlayerLeft(seat, removed):
            return pb.TableEvent(player_left=pb.PlayerLeft(seat=seat, removed=removed or None))
        case events.PlayerRenamed(seat):
            return pb.TableEvent(player_renamed=pb.PlayerRenamed(seat=seat))
        case events.AutopilotChanged(seat, enabled):
            return pb.TableEvent(autopilot_changed=pb.AutopilotChanged(seat=seat, enabled=enabled))
        case events.TablePaused(paused_by):
            return pb.TableEvent(table_paused=pb.TablePaused(seat=paused_by))
        case events.TableResumed():
            return pb.TableEvent(table_resumed=pb.TableResumed())
        case events.TimingChanged(timing):
            return pb.TableEvent(timing_changed=pb.TimingChanged(timing=timing_message(timing)))
        case events.ConnectionChanged(seat, connected):
            changed = pb.ConnectionChanged(seat=seat, connected=connected)
            return pb.TableEvent(connection_changed=changed)
        case events.ClockRestarted(seat, deadline):
            restarted = pb.ClockRestarted(seat=seat, deadline=timestamp(deadline))
            return pb.TableEvent(clock_restarted=restarted)
        case events.Reseeded(next_commitment):
            return pb.TableEvent(reseeded=pb.Reseeded(next_commitment=next_commitment))
        case events.Dealt():
            return pb.TableEvent(dealt=_dealt(event))
        case events.DealFinished(number, result, proof):
            line = result_message(game, number, result)
            finished = pb.DealFinished(result=line, proof=_proof(game, proof))
            return pb.TableEvent(deal_finished=finished)
        case events.DealVoided(number, void, proof):
            cause, shown = VOID_CAUSES.number(void.cause), _proof(game, proof)
            voided = pb.DealVoided(deal_number=number, cause=cause, seat=void.seat, proof=shown)
            return pb.TableEvent(deal_voided=voided)
        case events.TableEnded(ending, scores, winners, cut_short):
            ended = pb.TableEnded(
                result=table_result(ending, scores, winners), proof=_proof(game, cut_short)
            )
            return pb.TableEvent(table_ended=ended)
    message = pb.TableEvent()
    codec_of(game).write_event(event, message)
    return message


@lru_cache(maxsize=2048)
def _moved(event: events.Moved) -> bytes:
    moved = pb.Moved(
        seat=event.seat,
        move=move_message(event.move),
        actor=ACTORS.number(event.actor),
        via_portal=event.via_portal,
    )
    return pb.TableEvent(moved=moved).SerializeToString()


def without_proof(event: bytes) -> bytes:
    message = pb.TableEvent.FromString(event)
    if message.HasField("deal_finished"):
        message.deal_finished.CopyFrom(pb.DealFinished(result=message.deal_finished.result))
    elif message.HasField("deal_voided"):
        message.deal_voided.ClearField("proof")
    elif message.HasField("table_ended"):
        message.table_ended.CopyFrom(pb.TableEnded(result=message.table_ended.result))
    else:
        return event
    return message.SerializeToString()


def table_result(ending: Ending, scores: BySeat[int], winners: list[int]) -> table_pb2.TableResult:
    return table_pb2.TableResult(
        end_time=timestamp(ending.time),
        end_reason=END_REASONS.number(ending.reason),
        note=ending.note or None,
        scores=scores,
        winners=winners,
    )


def _dealt(event: events.Dealt) -> pb.Dealt:
    return pb.Dealt(
        deal_number=event.deal_number,
        first_seat=event.first_seat,
        commitment=event.commitment,
        entropy=event.entropy,
        stacked=event.stacked,
        first_seat_chosen=event.first_seat_chosen,
    )


def _proof(game: Game, proof: events.Proof | None) -> pb.DealProof | None:
    if proof is None:
        return None
    shuffle_seed, entropy = proof.shuffle
    return pb.DealProof(
        seed=shuffle_seed.hex(),
        commitment=commitment(shuffle_seed),
        entropy=entropy,
        stacked=not shuffle_seed,
        hands=[
            cards_pb2.Hand(cards=[NAMES[card] for card in game.for_display(hand)])
            for hand in proof.hands
        ],
    )
