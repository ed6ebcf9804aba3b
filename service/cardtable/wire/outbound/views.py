"""A table as each caller may see it, built up from what they are allowed."""

from functools import lru_cache

from cardtable.tables.callers import Caller
from cardtable.tables.ending import winners
from cardtable.tables.settings import Labels
from cardtable.tables.table import Status, Table
from cardtable.wire.encoding.parts import joined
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


class Views:
    """Every view of one version of a table. What they share is encoded once."""

    __slots__ = ("_public", "_settled", "cursor", "table")

    def __init__(self, table: Table, cursor: Cursor, previous: "Views | None" = None) -> None:
        self.table = table
        self.cursor = cursor
        self._public: dict[Encoding, bytes] = {}
        settled = previous._settled if previous else None
        basis = Basis(table.settings, table.results, table.shuffle.seed, table.next_seed)
        self._settled: Settled = (
            settled if settled and settled.basis == basis else Settled(basis, settled)
        )

    def piece(self, encoding: Encoding, caller: Caller, now: int) -> bytes:
        """All the fields of the Table that this caller is sent."""
        table = self.table
        public = self._public.get(encoding) or self._encode_public(encoding)
        own = _time_and_labels(encoding, now, table.settings.labels if caller.is_portal else ())
        seat = table.seat_of(caller.player_id)
        code = table.settings.join_code
        if code and (caller.has_api_key or seat is not None) and table.status is Status.WAITING:
            own += encoding.separator + encoding.text(JOIN_CODE, code)
        if seat is None or caller.tenant != table.settings.tenant:
            return encoding.separator.join((public, own))
        deal = table.deal
        hand = deal.hands[seat] if deal else 0
        moves = (
            deal.board.legal_moves(seat, hand) if deal and table.turn and not table.pause else ()
        )
        you = self._settled.seats[encoding][seat].you(hand, moves)
        return encoding.separator.join((public, own, you))

    def _encode_public(self, encoding: Encoding) -> bytes:
        table, settled = self.table, self._settled
        deal, turn = table.deal, table.turn
        pieces = [
            settled.piece(encoding),
            _stage(encoding, table.status, table.deal_number, table.to_act),
            encoding.count(VERSION, table.version),
            encoding.text(CURSOR, str(self.cursor)),
            encoding.count(TURN_NUMBER, table.turn_number),
        ]
        card_counts = map(int.bit_count, deal.hands) if deal else (0, 0, 0, 0)
        seats = map(SeatViews.public, settled.seats[encoding], table.seats, card_counts)
        pieces.append(encoding.repeated(SEATS, seats))
        if deal:
            codec = codec_of(table.settings.game)
            pieces.append(joined(encoding, codec.view_field, codec.view(deal.board)))
        if (deadline := table.deadline) is not None:
            pieces.append(encoding.time(DEADLINE, deadline))
        if table.pause:
            pieces.append(encoding.piece(pb.Table(paused=True), ("paused",)))
        elif deal and turn and turn.window_end is not None:
            kind = WINDOW_KINDS.number(deal.board.window)
            window = pb.TurnWindow(kind=kind, end_time=timestamp(turn.window_end))
            pieces.append(encoding.piece(pb.Table(window=window), ("window",)))
        if not turn and (deal_time := table.next_deal_time) is not None:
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
def _time_and_labels(encoding: Encoding, now: int, labels: Labels) -> bytes:
    return encoding.time(SERVER_TIME, now) + encoding.separator + _labels(encoding, labels)


@lru_cache(maxsize=256)
def _labels(encoding: Encoding, labels: Labels) -> bytes:
    return encoding.piece(pb.Table(labels=dict(labels)), ("labels",))
