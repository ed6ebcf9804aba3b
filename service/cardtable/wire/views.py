"""A table as each caller may see it, built up from what they are allowed."""

from functools import lru_cache

from cardtable.games.shuffle import commitment
from cardtable.tables.callers import Caller
from cardtable.tables.table import Table, totals
from cardtable.wire.cursors import Cursor
from cardtable.wire.encodings import BINARY, JSON, Encoding, Field
from cardtable.wire.enums import STATUSES, VISIBILITIES, WINDOW_KINDS
from cardtable.wire.events import table_result
from cardtable.wire.games import CODECS, codec_of, result_message
from cardtable.wire.gen import table_pb2 as pb
from cardtable.wire.seat_views import SeatViews
from cardtable.wire.times import duration, set_time, timestamp

SEATS = Field(pb.Table, "seats")

SETTLED_FIELDS = (
    *("id", "game", "deal_count", "timing", "visibility", "managed", "hide_proofs"),
    *("create_time", "deal_results", "commitment", "next_commitment"),
    *(f"{codec.field}_rules" for codec in CODECS.values()),
)
LIVE_FIELDS = tuple(
    field.name
    for field in pb.Table.DESCRIPTOR.fields
    if field.name not in (*SETTLED_FIELDS, "seats", "server_time", "you", "labels")
)


class Settled:
    """The part of a view that changes only when a deal begins or ends."""

    def __init__(self, table: Table) -> None:
        self.settings = table.settings
        self.results = table.results
        self.scores = totals(table.results)
        self._seeds = (table.shuffle.seed, table.next_seed)
        self._pieces: dict[Encoding, bytes] = {}
        self.seats: dict[Encoding, list[SeatViews]] = {}

    def holds_for(self, table: Table) -> bool:
        same_sheet = table.settings is self.settings and table.results is self.results
        return same_sheet and (table.shuffle.seed, table.next_seed) == self._seeds

    def piece(self, encoding: Encoding) -> bytes:
        if encoding not in self._pieces:
            self._pieces[encoding] = encoding.piece(self._message(), SETTLED_FIELDS)
            game = self.settings.game
            self.seats[encoding] = [
                SeatViews(encoding, game, *seat) for seat in enumerate(self.scores)
            ]
        return self._pieces[encoding]

    def _message(self) -> pb.Table:
        settings, game = self.settings, self.settings.game
        codec = codec_of(game)
        timing = {name: duration(length) for name, length in settings.timing._asdict().items()}
        message = pb.Table(
            id=settings.id,
            game=codec.number,
            deal_count=settings.deal_count,
            timing=pb.Timing(**timing),
            visibility=VISIBILITIES.number(settings.visibility),
            managed=settings.managed,
            hide_proofs=settings.hide_proofs,
            create_time=timestamp(settings.create_time),
            deal_results=[result_message(game, *line) for line in enumerate(self.results, 1)],
            commitment=commitment(self._seeds[0]),
            next_commitment=commitment(self._seeds[1]),
        )
        getattr(message, f"{codec.field}_rules").CopyFrom(codec.rules(game))
        return message


class Views:
    """Every view of one version of a table. What they share is encoded once."""

    __slots__ = ("_public", "_settled", "_stamped", "cursor", "table")

    def __init__(self, table: Table, cursor: Cursor, previous: "Views | None" = None) -> None:
        self.table = table
        self.cursor = cursor
        self._public: dict[Encoding, bytes] = {}
        self._stamped: tuple[Encoding | None, int, bytes] = (None, 0, b"")
        reusable = previous and previous._settled.holds_for(table)
        self._settled: Settled = previous._settled if previous and reusable else Settled(table)

    def piece(self, encoding: Encoding, caller: Caller, now: int) -> bytes:
        """All the fields of the Table that this caller is sent."""
        table = self.table
        stamped_as, stamped_at, public = self._stamped
        if stamped_at != now or stamped_as is not encoding:
            settled = self._settled.piece(encoding)
            live = self._public.get(encoding) or self._encode_public(encoding)
            parts = (settled, live, _server_time(encoding, now))
            public = encoding.separator.join(parts)
            self._stamped = (encoding, now, public)

        labels = (
            _labels(encoding, table.settings.labels) if caller.is_portal else NO_LABELS[encoding]
        )
        seat = table.seat_of(caller.player_id)
        if seat is None:
            return encoding.separator.join((public, labels))
        deal = table.deal
        hand = deal.hands[seat] if deal else 0
        moves = deal.board.legal_moves(seat, hand) if deal and table.turn else ()
        you = self._settled.seats[encoding][seat].you(hand, moves)
        return encoding.separator.join((public, labels, you))

    def _encode_public(self, encoding: Encoding) -> bytes:
        table, settled = self.table, self._settled
        hands = table.deal.hands if table.deal else (0, 0, 0, 0)
        shown = map(SeatViews.public, settled.seats[encoding], table.seats, hands)
        seats = encoding.repeated(SEATS, [*shown])
        message = _live_message(table, self.cursor)
        if table.ending:
            message.result.CopyFrom(table_result(table.ending, settled.scores))
        piece = seats + encoding.separator + encoding.piece(message, LIVE_FIELDS)
        self._public[encoding] = piece
        return piece


def _live_message(table: Table, cursor: Cursor) -> pb.Table:
    message = pb.Table()
    message.status = STATUSES.number(table.status)
    message.version, message.cursor = table.version, str(cursor)
    message.turn_number, message.deal_number = table.turn_number, table.deal_number
    if table.deal:
        codec_of(table.settings.game).write_view(table.deal.board, message)
    if table.turn is None:
        if (deal_time := table.next_deal_time) is not None:
            set_time(message.next_deal_time, deal_time)
        return message

    assert table.deal is not None
    message.to_act = table.deal.board.to_act or 0
    if (deadline := table.deadline) is not None:
        set_time(message.deadline, deadline)
    if table.turn.window_end is not None:
        message.window.kind = WINDOW_KINDS.number(table.deal.board.window)
        set_time(message.window.end_time, table.turn.window_end)
    return message


@lru_cache(maxsize=4)
def _server_time(encoding: Encoding, now: int) -> bytes:
    message = pb.Table()
    set_time(message.server_time, now)
    return encoding.piece(message, ("server_time",))


@lru_cache(maxsize=256)
def _labels(encoding: Encoding, labels: tuple[tuple[str, str], ...]) -> bytes:
    return encoding.piece(pb.Table(labels=dict(labels)), ("labels",))


NO_LABELS = {encoding: _labels(encoding, ()) for encoding in (BINARY, JSON)}
