"""A table as it is kept in Redis: a format number, a checksum, and `stored.proto`'s Table."""

import struct
import zlib
from functools import lru_cache
from typing import NamedTuple

from cardtable.errors import Reason, Refusal
from cardtable.games.game import Deal, DealResult, Game
from cardtable.tables.settings import Settings, Timing
from cardtable.tables.table import Ending, Seat, Shuffle, Table, Turn
from cardtable.wire.enums import BOTS, END_REASONS, VISIBILITIES
from cardtable.wire.games import BY_NUMBER, codec_of, result_message
from cardtable.wire.gen import stored_pb2, table_pb2

FORMAT = 1
HEADER = struct.Struct(">HI")


class DamagedTable(Exception):
    """The stored bytes are not what was written."""


class Stored(NamedTuple):
    """A table, with the encodings of those parts that the next version can probably reuse."""

    table: Table
    mark: bytes
    """The revision that wrote the table's latest event."""
    settings: bytes
    sheet: bytes


def prepare(table: Table, mark: bytes, previous: Stored | None = None) -> Stored:
    settings = previous.settings if previous else _dump_settings(table.settings)
    if previous and previous.table.results is table.results:
        return Stored(table, mark, settings, previous.sheet)
    return Stored(table, mark, settings, _dump_sheet(table.settings.game, table.results))


def dump(stored: Stored) -> bytes:
    table = stored.table
    message = stored_pb2.Table(
        settings=stored.settings,
        sheet=stored.sheet,
        seats=list(map(_dump_seat, table.seats)),
        version=table.version,
        turn_number=table.turn_number,
        ready_time=table.ready_time,
        expire_time=table.expire_time,
        seat_changes=table.seat_changes,
        next_seed=table.next_seed,
        mark=stored.mark,
    )
    if deal := table.deal:
        message.seed, message.entropy = table.shuffle
        message.hands.extend(deal.hands + deal.dealt)
        message.board = codec_of(table.settings.game).dump_board(deal.board)
    if turn := table.turn:
        message.turn_start, message.bots_declined = turn.start, turn.bots_declined
        message.window_end, message.deadline = turn.window_end or 0, turn.deadline or 0
    if table.ending:
        message.end_time = table.ending.time
        message.end_reason = END_REASONS.number(table.ending.reason)
    body = message.SerializeToString()
    return HEADER.pack(FORMAT, zlib.crc32(body)) + body


def load(data: bytes, previous: Stored | None = None) -> Stored:
    message = stored_pb2.Table.FromString(_checked(data))
    settings_data, sheet = message.settings, message.sheet
    if previous and previous.settings != settings_data:
        previous = None
    settings = previous.table.settings if previous else _load_settings(settings_data)
    game = settings.game
    same_sheet = previous and previous.sheet == sheet
    results = previous.table.results if previous and same_sheet else _load_sheet(game, sheet)

    deal = turn = ending = None
    if hands := tuple(message.hands):
        board = codec_of(game).load_board(message.board, game, results[-1] if results else None)
        deal = Deal(board, hands[:4], hands[4:])
    if message.HasField("turn_start"):
        window_end, deadline = message.window_end or None, message.deadline or None
        turn = Turn(message.turn_start, window_end, deadline, message.bots_declined)
    if message.end_reason:
        ending = Ending(message.end_time, END_REASONS.member(message.end_reason))
    table = Table(
        settings=settings,
        next_seed=message.next_seed,
        seats=tuple(map(_load_seat, message.seats)),
        version=message.version,
        turn_number=message.turn_number,
        results=results,
        deal=deal,
        shuffle=Shuffle(message.seed, message.entropy),
        turn=turn,
        ready_time=message.ready_time,
        expire_time=message.expire_time,
        seat_changes=message.seat_changes,
        ending=ending,
    )
    return Stored(table, message.mark, settings_data, sheet)


def _checked(data: bytes) -> bytes:
    """Every format keeps this header, so that a newer table can be told from a damaged one."""
    body = data[HEADER.size :]
    if not body or HEADER.unpack_from(data)[1] != zlib.crc32(body):
        raise DamagedTable("The stored table does not match its checksum")
    found = HEADER.unpack_from(data)[0]
    if found > FORMAT:
        raise Refusal(
            Reason.STORE_UNAVAILABLE,
            f"This table is stored in format {found}, and this replica reads only up to {FORMAT}: "
            "try again, to reach an upgraded one",
        )
    return body


def _dump_settings(settings: Settings) -> bytes:
    codec = codec_of(settings.game)
    return stored_pb2.Settings(
        id=settings.id,
        tenant=settings.tenant,
        game=codec.number,
        rules=codec.rules(settings.game).SerializeToString(),
        deal_count=settings.deal_count,
        visibility=VISIBILITIES.number(settings.visibility),
        managed=settings.managed,
        hide_proofs=settings.hide_proofs,
        labels=dict(settings.labels),
        pool=settings.pool,
        create_time=settings.create_time,
        **settings.timing._asdict(),
    ).SerializeToString()


def _load_settings(data: bytes) -> Settings:
    stored = stored_pb2.Settings.FromString(data)
    codec = BY_NUMBER[stored.game]
    return Settings(
        game=codec.game(codec.rules_type.FromString(stored.rules)),
        deal_count=stored.deal_count,
        timing=Timing(
            stored.turn_timeout,
            stored.interrupt_window,
            stored.reveal_window,
            stored.bot_delay,
            stored.auto_deal if stored.HasField("auto_deal") else None,
            stored.bot_fill if stored.HasField("bot_fill") else None,
        ),
        visibility=VISIBILITIES.member(stored.visibility),
        managed=stored.managed,
        hide_proofs=stored.hide_proofs,
        labels=tuple(sorted(stored.labels.items())),
        pool=stored.pool if stored.HasField("pool") else None,
        id=stored.id,
        tenant=stored.tenant,
        create_time=stored.create_time,
    )


def _dump_sheet(game: Game, results: tuple[DealResult, ...]) -> bytes:
    lines = (result_message(game, number, result) for number, result in enumerate(results, 1))
    sheet = stored_pb2.Sheet(results=[line.SerializeToString() for line in lines])
    return sheet.SerializeToString()


def _load_sheet(game: Game, data: bytes) -> tuple[DealResult, ...]:
    lines = map(table_pb2.DealResult.FromString, stored_pb2.Sheet.FromString(data).results)
    return tuple(map(codec_of(game).read_result, lines))


@lru_cache(maxsize=16384)
def _dump_seat(seat: Seat) -> bytes:
    return stored_pb2.Seat(**seat._asdict() | {"bot": BOTS.number(seat.bot)}).SerializeToString()


@lru_cache(maxsize=16384)
def _load_seat(data: bytes) -> Seat:
    seat = stored_pb2.Seat.FromString(data)
    return Seat(
        seat.player_id,
        seat.display_name,
        BOTS.optional(seat.bot),
        seat.autopilot,
        seat.left,
        seat.bot_move_count,
        seat.timeouts,
    )
