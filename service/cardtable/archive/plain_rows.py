"""What the plain tables say of a match. Enums have the API's names."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, TypeAlias

from google.protobuf.message import Message
from sqlalchemy import Table as SqlTable

from cardtable.archive import schema
from cardtable.tables.table import Table
from cardtable.wire.encoding.json_out import converter
from cardtable.wire.games.registry import codec_of
from cardtable.wire.gen import event_pb2, table_pb2
from cardtable.wire.packed_log import events_of_kinds
from cardtable.wire.values.enums import BOTS, VISIBILITIES

Row: TypeAlias = dict[str, Any]

EPOCH = datetime.fromtimestamp(0, UTC)
# Columns of `deals`, and the fields of a game's part of the score sheet that fill them.
GAME_COLUMNS = {
    "declarer": "declarer",
    "contract": "contract",
    "trump_suit": "trumpSuit",
    "finish_order": "finishOrder",
    "red_seats": "redSeats",
    "multiplier": "multiplier",
    "made_king": "madeKing",
}


def moment(time: int) -> datetime:
    return EPOCH + timedelta(milliseconds=time)


def plain_rows(table: Table, log: bytes) -> dict[SqlTable, list[Row]]:
    """Results are read from the log, so they are what callers were told."""
    # A void deal has no line on the score sheet, so only its moves tell its contract.
    voids = ("moved", "deal_voided") if table.settings.game.may_void else ()
    events = list(events_of_kinds(log, "dealt", "deal_finished", "table_ended", *voids))
    end_time, last = events[-1]
    result = last.table_ended.result
    # PostgreSQL's text cannot hold U+0000, which only a label can have.
    labels = {_text(key): _text(value) for key, value in table.settings.labels}
    rows = {
        schema.matches: [_match(table, result, end_time)],
        schema.seats: list(_seats(table, result)),
        schema.deals: list(_deals(events, codec_of(table.settings.game).field)),
        schema.labels: [{"key": key, "value": value} for key, value in labels.items()],
    }
    key = {"table_id": table.settings.id}
    return {into: [row | key for row in each] for into, each in rows.items()}


def _match(table: Table, result: table_pb2.TableResult, end_time: int) -> Row:
    settings, codec = table.settings, codec_of(table.settings.game)
    return {
        "tenant": settings.tenant,
        "game": table_pb2.Game.Name(codec.number),
        "rules": {name: on for name, on in _fields(codec.rules(settings.game)).items() if on},
        "visibility": table_pb2.Visibility.Name(VISIBILITIES.number(settings.visibility)),
        "managed": settings.managed,
        "pool": settings.pool,
        "deal_count": settings.deal_count,
        "deals_played": len(table.results),
        "end_reason": table_pb2.EndReason.Name(result.end_reason),
        "note": result.note or None,
        "create_time": moment(settings.create_time),
        "end_time": moment(end_time),
    }


def _seats(table: Table, result: table_pb2.TableResult) -> Iterator[Row]:
    for number, seat in enumerate(table.seats):
        if not seat.is_open:
            yield {
                "seat": number,
                "player_id": seat.player_id or None,
                "display_name": seat.display_name,
                "bot": table_pb2.Bot.Name(BOTS.number(seat.bot)) if seat.bot else None,
                "score": result.scores[number],
                "won": number in result.winners,
                "has_left": seat.left,
                "bot_move_count": seat.bot_move_count,
            }


def _deals(events: list[tuple[int, event_pb2.TableEvent]], game_field: str) -> Iterator[Row]:
    dealt: Row = {"ordinal": 0}
    declared: Row = {}
    for time, event in events:
        if event.HasField("dealt"):
            dealt = {
                "ordinal": dealt["ordinal"] + 1,
                "deal_number": event.dealt.deal_number,
                "start_time": moment(time),
                "stacked": event.dealt.stacked,
            }
        elif event.moved.move.HasField("contract"):
            declared = _fields(event.moved.move) | {"declarer": event.moved.seat}
        elif event.HasField("deal_finished"):
            line = event.deal_finished.result
            yield dealt | _outcome(time, line.scores, _fields(getattr(line, game_field)), {})
        elif event.HasField("deal_voided"):
            yield dealt | _outcome(time, (0, 0, 0, 0), declared, _fields(event.deal_voided))


def _outcome(time: int, scores: Iterable[int], game_part: Row, voided: Row) -> Row:
    return {
        "end_time": moment(time),
        **{f"score_{seat}": score for seat, score in enumerate(scores)},
        **{column: game_part.get(name) for column, name in GAME_COLUMNS.items()},
        "void_cause": voided.get("cause"),
        "claimed_by": voided.get("seat"),
    }


def _fields(message: Message) -> Row:
    fields: Row = converter(message.DESCRIPTOR)(message)
    return fields


def _text(text: str) -> str:
    return text.replace("\0", "\ufffd")
