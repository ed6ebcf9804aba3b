"""A table as it is kept in Redis: a format number, a checksum, and `stored.proto`'s Table."""

import struct
import zlib
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import asdict, replace

from cardtable.errors import Reason, Refusal
from cardtable.games.game import Deal, DealResult, Game
from cardtable.tables.settings import Settings, Timing
from cardtable.tables.table import Ending, Pace, Pause, Replaced, Seat, Shuffle, Table, Turn
from cardtable.wire.formats.schemas import NEWEST_FORMAT, schema
from cardtable.wire.games.registry import BY_NUMBER, codec_of, result_message
from cardtable.wire.gen import stored_pb2, table_pb2
from cardtable.wire.values.enums import BOTS, END_REASONS, VISIBILITIES

HEADER = struct.Struct(">HI")
LONGEST_CLOCK_OF_FORMAT_1 = 24 * 3_600_000
_UNKNOWN_PART = "has a game, a field or a value that this replica does not know"


class UnreadableTable(Exception):
    """This replica cannot open the table. That must never get in the way of another table."""


class DamagedTable(UnreadableTable):
    """The stored bytes are not what was written."""


class NewerTable(UnreadableTable, Refusal):
    """A later release stored the table. It is sound, and a replica of that release can serve it."""

    def __init__(self, problem: str) -> None:
        super().__init__(
            Reason.STORE_UNAVAILABLE, f"This table {problem}: try again, to reach an upgraded one"
        )


class Lasting(Struct, frozen=True, gc=False):
    """The encoding of what a person's move normally leaves alone, and of two parts of that."""

    whole: bytes
    settings: bytes
    sheet: bytes


class Stored(Struct, frozen=True, gc=False):
    table: Table
    mark: bytes
    """The revision that wrote the table's latest event."""
    lasting: Lasting
    format: int


# `dump` encodes these afresh each time. Every other field is lasting, so a change to it is noticed.
_MOVING = ("version", "turn_number", "expire_time", "deal", "turn")
_LASTING = attrgetter(*(name for name in Table.__struct_fields__ if name not in _MOVING))


def prepare(
    table: Table, mark: bytes, previous: Stored | None = None, stored_format: int = NEWEST_FORMAT
) -> Stored:
    if previous and _LASTING(previous.table) == _LASTING(table):
        return Stored(table, mark, previous.lasting, stored_format)
    return Stored(table, mark, _dump_lasting(table, previous), stored_format)


def dump(stored: Stored) -> bytes:
    table = stored.table
    message = stored_pb2.Table()
    message.lasting, message.mark = stored.lasting.whole, stored.mark
    message.version, message.turn_number = table.version, table.turn_number
    message.expire_time = table.expire_time
    if deal := table.deal:
        message.hands.extend(deal.hands + deal.dealt)
        message.board = codec_of(table.settings.game).stored_board(deal.board).SerializeToString()
    if turn := table.turn:
        message.turn_start = turn.start
        if turn.window_end:
            message.window_end = turn.window_end
        if turn.deadline:
            message.deadline = turn.deadline
        if turn.bots_declined:
            message.bots_declined = True
        if turn.pace:
            message.pace.turn_timeout, message.pace.bot_delay = turn.pace
    body = message.SerializeToString()
    return HEADER.pack(stored.format, zlib.crc32(body)) + body


def fits_its_format(stored: Stored, data: bytes, events: Iterable[bytes]) -> bool:
    """Whether a replica of that format would keep all of this dump, and of these events."""
    known = schema(type(stored.table.settings.game), stored.format)
    return (
        known.holds_table(data[HEADER.size :])
        and known.holds_lasting(stored.lasting.whole)
        and all(map(known.holds_event, events))
    )


def load(data: bytes, previous: Stored | None = None) -> Stored:
    """Refuses a table with anything that the next dump would drop."""
    stored_format, body = _checked(data)
    try:
        stored = _load(body, stored_format, previous)
    except KeyError as error:
        raise NewerTable(_UNKNOWN_PART) from error
    known = schema(type(stored.table.settings.game))
    seen = previous and previous.lasting is stored.lasting
    if not (known.holds_table(body) and (seen or known.holds_lasting(stored.lasting.whole))):
        raise NewerTable(_UNKNOWN_PART)
    return stored


def _load(body: bytes, stored_format: int, previous: Stored | None) -> Stored:
    message = stored_pb2.Table.FromString(body)
    whole = message.lasting
    if previous and previous.lasting.whole == whole:
        table, lasting = previous.table, previous.lasting
    else:
        table, lasting = _load_lasting(whole, previous)

    deal = turn = None
    if hands := tuple(message.hands[:]):
        game, latest = table.settings.game, table.results[-1] if table.results else None
        deal = Deal(codec_of(game).load_board(message.board, game, latest), hands[:4], hands[4:])
    if message.HasField("turn_start"):
        window_end, deadline = message.window_end or None, message.deadline or None
        turn = Turn(message.turn_start, window_end, deadline, message.bots_declined)
        if message.HasField("pace"):
            turn = replace(turn, pace=Pace(message.pace.turn_timeout, message.pace.bot_delay))
    table = replace(
        table,
        version=message.version,
        turn_number=message.turn_number,
        expire_time=message.expire_time,
        deal=deal,
        turn=turn,
    )
    return Stored(table, message.mark, lasting, stored_format)


def _dump_lasting(table: Table, previous: Stored | None) -> Lasting:
    if previous and previous.table.settings != table.settings:
        previous = None
    settings = previous.lasting.settings if previous else dump_settings(table.settings)
    sheet, known = b"", 0
    if previous and previous.table.results == table.results[: len(previous.table.results)]:
        sheet, known = previous.lasting.sheet, len(previous.table.results)
    if len(table.results) > known:
        sheet += _dump_sheet(table.settings.game, table.results[known:], known + 1)
    ending = table.ending
    message = stored_pb2.Lasting(
        settings=settings,
        sheet=sheet,
        seats=list(map(_dump_seat, table.seats)),
        ready_time=table.ready_time,
        resume_time=table.resume_time,
        seat_changes=table.seat_changes,
        amendments=table.amendments,
        rematch_table_id=table.rematch_table_id,
        seat_changes_by=_dump_seat_changes(table.seat_changes_by),
        next_seed=table.next_seed,
        seed=table.shuffle.seed,
        entropy=table.shuffle.entropy,
        end_time=ending.time if ending else 0,
        end_reason=END_REASONS.number(ending.reason) if ending else 0,
    )
    if table.pause:
        message.paused_by_portal = table.pause is Pause.BY_PORTAL
    for replaced in table.replaced:
        message.replaced.add(**replaced._asdict())
    if ending:
        message.winners, message.note = bytes(ending.winners), ending.note
    return Lasting(message.SerializeToString(), settings, sheet)


def _load_lasting(data: bytes, previous: Stored | None) -> tuple[Table, Lasting]:
    """Parts that have not changed stay the same objects, which are the quickest to compare."""
    message = stored_pb2.Lasting.FromString(data)
    lasting = Lasting(data, message.settings, message.sheet)
    if previous and previous.lasting.settings != lasting.settings:
        previous = None
    settings = previous.table.settings if previous else _load_settings(lasting.settings)
    if previous and previous.lasting.sheet == lasting.sheet:
        results = previous.table.results
    else:
        results = _load_sheet(settings.game, lasting.sheet)
    seats = tuple(map(_load_seat, message.seats[:]))
    reason = END_REASONS.optional(message.end_reason)
    table = Table(
        settings=settings,
        next_seed=message.next_seed,
        seats=previous.table.seats if previous and previous.table.seats == seats else seats,
        results=results,
        shuffle=Shuffle(message.seed, message.entropy),
        ready_time=message.ready_time,
        pause=_load_pause(message),
        resume_time=message.resume_time,
        replaced=tuple(Replaced(r.player, r.seat, r.deal_number) for r in message.replaced[:]),
        seat_changes=message.seat_changes,
        amendments=message.amendments,
        rematch_table_id=message.rematch_table_id,
        seat_changes_by=_load_seat_changes(message),
        ending=reason and Ending(message.end_time, reason, tuple(message.winners), message.note),
    )
    return table, lasting


def _checked(data: bytes) -> tuple[int, bytes]:
    """Every format keeps this header, so that a newer table can be told from a damaged one."""
    body = data[HEADER.size :]
    if not body or HEADER.unpack_from(data)[1] != zlib.crc32(body):
        raise DamagedTable("The stored table does not match its checksum")
    found = HEADER.unpack_from(data)[0]
    if found > NEWEST_FORMAT:
        raise NewerTable(
            f"is stored in format {found}, and this replica reads only up to {NEWEST_FORMAT}"
        )
    return found, body


def dump_settings(settings: Settings) -> bytes:
    codec = codec_of(settings.game)
    timing = asdict(settings.timing)
    if settings.timing.turn_timeout > LONGEST_CLOCK_OF_FORMAT_1:
        timing["long_turn_timeout"] = timing.pop("turn_timeout")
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
        pool_terms=settings.pool_terms,
        join_code=settings.join_code,
        webhook_events=settings.webhook_events,
        track_presence=settings.track_presence,
        previous_table_id=settings.previous_table_id,
        create_time=settings.create_time,
        boards=settings.boards,
        **timing,
    ).SerializeToString(deterministic=True)


def _load_settings(data: bytes) -> Settings:
    stored = stored_pb2.Settings.FromString(data)
    codec = BY_NUMBER[stored.game]
    return Settings(
        game=codec.game(codec.rules_type.FromString(stored.rules)),
        deal_count=stored.deal_count,
        timing=Timing(
            stored.turn_timeout or stored.long_turn_timeout,
            stored.interrupt_window,
            stored.reveal_window,
            stored.bot_delay,
            stored.auto_deal if stored.HasField("auto_deal") else None,
            stored.bot_fill if stored.HasField("bot_fill") else None,
            stored.wait_for_players if stored.HasField("wait_for_players") else None,
        ),
        visibility=VISIBILITIES.member(stored.visibility),
        managed=stored.managed,
        hide_proofs=stored.hide_proofs,
        labels=tuple(sorted(stored.labels.items())),
        pool=stored.pool if stored.HasField("pool") else None,
        pool_terms=stored.pool_terms,
        join_code=stored.join_code,
        webhook_events=tuple(stored.webhook_events),
        track_presence=stored.track_presence,
        previous_table_id=stored.previous_table_id,
        id=stored.id,
        tenant=stored.tenant,
        create_time=stored.create_time,
        boards=stored.boards,
    )


def _dump_seat_changes(
    pairs: tuple[tuple[bytes, int], ...] | None,
) -> stored_pb2.SeatChanges | None:
    if pairs is None:
        return None
    counts = dict(pairs)
    return stored_pb2.SeatChanges(players=counts.keys(), counts=counts.values())


def _load_seat_changes(message: stored_pb2.Lasting) -> tuple[tuple[bytes, int], ...] | None:
    if not message.HasField("seat_changes_by"):
        return None
    return tuple(zip(message.seat_changes_by.players, message.seat_changes_by.counts, strict=True))


def _load_pause(message: stored_pb2.Lasting) -> Pause | None:
    if not message.HasField("paused_by_portal"):
        return None
    return Pause.BY_PORTAL if message.paused_by_portal else Pause.BY_PLAYER


def _dump_sheet(game: Game, results: tuple[DealResult, ...], first: int) -> bytes:
    lines = (result_message(game, *line) for line in enumerate(results, first))
    sheet = stored_pb2.Sheet(results=[line.SerializeToString() for line in lines])
    return sheet.SerializeToString()


def _load_sheet(game: Game, data: bytes) -> tuple[DealResult, ...]:
    lines = map(table_pb2.DealResult.FromString, stored_pb2.Sheet.FromString(data).results)
    return tuple(map(codec_of(game).read_result, lines))


@lru_cache(maxsize=1024)
def _dump_seat(seat: Seat) -> bytes:
    return stored_pb2.Seat(**asdict(seat) | {"bot": BOTS.number(seat.bot)}).SerializeToString()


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
        seat.reserved_for if seat.HasField("reserved_for") else None,
        removed=seat.removed,
        connected=seat.connected,
        disconnections=seat.disconnections,
    )
