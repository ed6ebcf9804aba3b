"""A table as it is kept in Redis: a format number, a checksum, and `stored.proto`'s Table."""

import struct
import zlib
from functools import lru_cache
from operator import attrgetter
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
    lasting: bytes = b""
    """All the fields that an ordinary move leaves alone. Empty until they have been encoded."""


def prepare(table: Table, mark: bytes, previous: Stored | None = None) -> Stored:
    if previous is None:
        settings, sheet = _dump_settings(table.settings), None
    else:
        before, _, settings, sheet, lasting = previous
        if lasting and _LASTING(before) == _LASTING(table):
            return Stored(table, mark, settings, sheet, lasting)
        if before.results is not table.results:
            sheet = None
    if sheet is None:
        sheet = _dump_sheet(table.settings.game, table.results)
    return Stored(table, mark, settings, sheet, _dump_lasting(table, settings, sheet))


def dump(stored: Stored) -> bytes:
    table, mark, settings, sheet, lasting = stored
    message = stored_pb2.Table()
    message.version, message.turn_number = table.version, table.turn_number
    message.expire_time, message.mark = table.expire_time, mark
    if deal := table.deal:
        message.hands.extend(deal.hands + deal.dealt)
        message.board = codec_of(table.settings.game).dump_board(deal.board)
    if turn := table.turn:
        message.turn_start, window_end, deadline, message.bots_declined = turn
        message.window_end, message.deadline = window_end or 0, deadline or 0
    body = (lasting or _dump_lasting(table, settings, sheet)) + message.SerializeToString()
    return HEADER.pack(FORMAT, zlib.crc32(body)) + body


_LASTING = attrgetter(
    "results", "seats", "ready_time", "seat_changes", "next_seed", "shuffle", "ending"
)


def _dump_lasting(table: Table, settings: bytes, sheet: bytes) -> bytes:
    _, seats, ready_time, seat_changes, next_seed, shuffle, ending = _LASTING(table)
    return stored_pb2.Table(
        settings=settings,
        sheet=sheet,
        seats=list(map(_dump_seat, seats)),
        ready_time=ready_time,
        seat_changes=seat_changes,
        next_seed=next_seed,
        seed=shuffle.seed,
        entropy=shuffle.entropy,
        end_time=ending and ending.time,
        end_reason=ending and END_REASONS.number(ending.reason),
    ).SerializeToString()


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
    if hands := tuple(message.hands[:]):
        board = codec_of(game).load_board(message.board, game, results[-1] if results else None)
        deal = Deal(board, hands[:4], hands[4:])
    if message.HasField("turn_start"):
        window_end, deadline = message.window_end or None, message.deadline or None
        turn = Turn(message.turn_start, window_end, deadline, message.bots_declined)
    if message.end_reason:
        ending = Ending(message.end_time, END_REASONS.member(message.end_reason))
    seats = tuple(map(_load_seat, message.seats[:]))
    table = Table(
        settings=settings,
        next_seed=message.next_seed,
        seats=previous.table.seats if previous and previous.table.seats == seats else seats,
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
    lasting = previous.lasting if previous and _LASTING(previous.table) == _LASTING(table) else b""
    return Stored(table, message.mark, settings_data, sheet, lasting)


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


@lru_cache(maxsize=1024)
def _dump_seat(seat: Seat) -> bytes:
    return stored_pb2.Seat(**seat._asdict() | {"bot": BOTS.number(seat.bot)}).SerializeToString()


@lru_cache(maxsize=1024)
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
