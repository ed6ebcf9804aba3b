"""A table as each caller may see it, built up from what they are allowed."""

from functools import lru_cache
from itertools import count
from typing import Any

from msgspec import Struct

from cardtable.games.cards import Cards
from cardtable.games.moves import Move
from cardtable.tables.callers import Caller
from cardtable.tables.ending import winners
from cardtable.tables.settings import Labels
from cardtable.tables.table import Status, Table
from cardtable.wire.encoding.parts import PartsByField, joined
from cardtable.wire.encoding.pieces import Encoding, Field
from cardtable.wire.games.registry import codec_of
from cardtable.wire.gen import table_pb2 as pb
from cardtable.wire.outbound.events import table_result
from cardtable.wire.outbound.seat_views import SEATS, SeatViews
from cardtable.wire.outbound.settled_views import Basis, Settled
from cardtable.wire.values.cursors import Cursor
from cardtable.wire.values.enums import STATUSES, WINDOW_KINDS
from cardtable.wire.values.times import timestamp

VERSION, CURSOR = Field(pb.Table, "version"), Field(pb.Table, "cursor")
TURN_NUMBER, DEADLINE = Field(pb.Table, "turn_number"), Field(pb.Table, "deadline")
NEXT_DEAL_TIME, SERVER_TIME = Field(pb.Table, "next_deal_time"), Field(pb.Table, "server_time")
JOIN_CODE, REMATCH_TABLE_ID = Field(pb.Table, "join_code"), Field(pb.Table, "rematch_table_id")

_serials = count()


class Own(Struct, frozen=True, gc=False):
    """What only the player in a seat is shown."""

    seat: int
    hand: Cards
    moves: tuple[Move, ...]


class Views:
    """Every view of one version of a table. What they share is encoded once."""

    __slots__ = ("_board", "_public", "cursor", "latest_step", "serial", "settled", "table")

    def __init__(self, table: Table, cursor: Cursor, previous: "Views | None" = None) -> None:
        self.table = table
        self.cursor = cursor
        self.serial = next(_serials)
        """Names these views without keeping them in memory."""
        self.latest_step: Any = None
        """Compact updates keep here what the readers who come from one earlier table share."""
        self._public: dict[Encoding, bytes] = {}
        self._board: PartsByField | None = None
        settled = previous.settled if previous else None
        basis = Basis(table.settings, table.results, table.shuffle.seed, table.next_seed)
        self.settled: Settled = (
            settled if settled and settled.basis == basis else Settled(basis, settled)
        )

    def piece(self, encoding: Encoding, caller: Caller, now: int) -> bytes:
        """All the fields of the Table that this caller is sent."""
        pieces = [self.public(encoding), _time(encoding, now), self.restricted(encoding, caller)]
        if own := self.own(caller):
            pieces.append(self.you(encoding, own))
        return encoding.separator.join(pieces)

    def public(self, encoding: Encoding) -> bytes:
        return self._public.get(encoding) or self._encode_public(encoding)

    def restricted(self, encoding: Encoding, caller: Caller) -> bytes:
        """The labels and the join code, as far as the caller may see them."""
        table = self.table
        piece = _labels(encoding, table.settings.labels if caller.is_portal else ())
        code = table.settings.join_code
        is_needed = code and table.status is Status.WAITING
        if is_needed and (caller.has_api_key or table.seat_of(caller.player_id) is not None):
            piece += encoding.separator + encoding.text(JOIN_CODE, code)
        return piece

    def own(self, caller: Caller) -> Own | None:
        """The one place that gives a caller a hand."""
        table = self.table
        seat = table.seat_of(caller.player_id)
        if seat is None or caller.tenant != table.settings.tenant:
            return None
        if (deal := table.deal) is None:
            return Own(seat, 0, ())
        hand = deal.hands[seat]
        is_running = table.turn and not table.pause
        return Own(seat, hand, deal.board.legal_moves(seat, hand) if is_running else ())

    def you(self, encoding: Encoding, own: Own) -> bytes:
        return self.settled.seats(encoding)[own.seat].you(own.hand, own.moves)

    def seats(self, encoding: Encoding) -> bytes:
        table = self.table
        card_counts = map(int.bit_count, table.deal.hands) if table.deal else (0, 0, 0, 0)
        seats = map(SeatViews.public, self.settled.seats(encoding), table.seats, card_counts)
        return encoding.repeated(SEATS, seats)

    def board(self) -> PartsByField:
        """The game's view. There must be a deal."""
        if self._board is None:
            assert self.table.deal is not None
            self._board = codec_of(self.table.settings.game).view(self.table.deal.board)
        return self._board

    def window(self) -> pb.TurnWindow | None:
        deal, turn = self.table.deal, self.table.turn
        if self.table.pause or not (deal and turn) or turn.window_end is None:
            return None
        kind = WINDOW_KINDS.number(deal.board.window)
        return pb.TurnWindow(kind=kind, end_time=timestamp(turn.window_end))

    def _encode_public(self, encoding: Encoding) -> bytes:
        table, settled = self.table, self.settled
        pieces = [
            settled.piece(encoding),
            _stage(encoding, table.status, table.deal_number, table.to_act),
            encoding.count(VERSION, table.version),
            encoding.text(CURSOR, str(self.cursor)),
            encoding.count(TURN_NUMBER, table.turn_number),
            self.seats(encoding),
        ]
        if table.deal:
            pieces.append(joined(encoding, codec_of(table.settings.game).view_field, self.board()))
        if (deadline := table.deadline) is not None:
            pieces.append(encoding.time(DEADLINE, deadline))
        if table.pause:
            pieces.append(encoding.piece(pb.Table(paused=True), ("paused",)))
        elif window := self.window():
            pieces.append(encoding.piece(pb.Table(window=window), ("window",)))
        if not table.turn and (deal_time := table.next_deal_time) is not None:
            pieces.append(encoding.time(NEXT_DEAL_TIME, deal_time))
        if table.ending:
            result = table_result(table.ending, settled.scores, winners(table))
            pieces.append(encoding.piece(pb.Table(result=result), ("result",)))
        if table.rematch_table_id:
            pieces.append(encoding.text(REMATCH_TABLE_ID, table.rematch_table_id))
        public = self._public[encoding] = encoding.separator.join(pieces)
        return public


@lru_cache(maxsize=1024)
def _stage(encoding: Encoding, status: Status, deal_number: int, to_act: int | None) -> bytes:
    message = pb.Table(status=STATUSES.number(status), deal_number=deal_number, to_act=to_act)
    return encoding.piece(message, ("status", "deal_number", "to_act"))


@lru_cache(maxsize=16)
def _time(encoding: Encoding, now: int) -> bytes:
    return encoding.time(SERVER_TIME, now)


@lru_cache(maxsize=256)
def _labels(encoding: Encoding, labels: Labels) -> bytes:
    return encoding.piece(pb.Table(labels=dict(labels)), ("labels",))
