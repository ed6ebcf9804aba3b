"""A table as each caller may see it, built up from what they are allowed."""

from functools import lru_cache

from cardtable.games.cards import NAMES, Cards
from cardtable.games.game import DealResult, Game
from cardtable.games.moves import Move
from cardtable.games.shuffle import commitment
from cardtable.tables.callers import Caller
from cardtable.tables.settings import Settings
from cardtable.tables.table import Seat, Table, totals
from cardtable.wire.cursors import Cursor
from cardtable.wire.encodings import Encoding, Field
from cardtable.wire.enums import BOTS, STATUSES, VISIBILITIES, WINDOW_KINDS
from cardtable.wire.events import table_result
from cardtable.wire.games import CODECS, codec_of, result_message
from cardtable.wire.gen import table_pb2 as pb
from cardtable.wire.moves import move_message
from cardtable.wire.times import duration, timestamp

SEATS, YOU = Field(pb.Table, "seats"), Field(pb.Table, "you")
LEGAL_MOVES = Field(pb.PlayerView, "legal_moves")

SETTLED_FIELDS = (
    *("id", "game", "deal_count", "timing", "visibility", "managed", "hide_proofs"),
    *("create_time", "deal_results"),
    *(f"{codec.field}_rules" for codec in CODECS.values()),
)
LIVE_FIELDS = tuple(
    field.name
    for field in pb.Table.DESCRIPTOR.fields
    if field.name not in (*SETTLED_FIELDS, "seats", "server_time", "you", "labels")
)


class Settled:
    """The part of a view that changes at most once a deal."""

    def __init__(self, settings: Settings, results: tuple[DealResult, ...]) -> None:
        self.settings = settings
        self.results = results
        self.scores = totals(results)
        self._pieces: dict[Encoding, bytes] = {}

    def piece(self, encoding: Encoding) -> bytes:
        if encoding not in self._pieces:
            self._pieces[encoding] = encoding.piece(self._message(), SETTLED_FIELDS)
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
        )
        getattr(message, f"{codec.field}_rules").CopyFrom(codec.rules(game))
        return message


class Views:
    """Every view of one version of a table. What they share is encoded once."""

    __slots__ = ("_public", "_settled", "cursor", "table")

    def __init__(self, table: Table, cursor: Cursor, previous: "Views | None" = None) -> None:
        self.table = table
        self.cursor = cursor
        self._public: dict[Encoding, bytes] = {}
        same_deals = previous and previous.table.results is table.results
        if previous and same_deals and previous.table.settings is table.settings:
            self._settled: Settled = previous._settled
        else:
            self._settled = Settled(table.settings, table.results)

    def piece(self, encoding: Encoding, caller: Caller, now: int) -> bytes:
        """All the fields of the Table that this caller is sent."""
        table = self.table
        seat = table.seat_of(caller.player_id)
        return encoding.join(
            (
                self._settled.piece(encoding),
                self._public.get(encoding) or self._encode_public(encoding),
                _server_time(encoding, now),
                _labels(encoding, table.settings.labels if caller.is_portal else ()),
                b"" if seat is None else _you(encoding, table, seat),
            )
        )

    def _encode_public(self, encoding: Encoding) -> bytes:
        table, scores = self.table, self._settled.scores
        hands = table.deal.hands if table.deal else (0, 0, 0, 0)
        seats = [
            _seat(encoding, seat, hand.bit_count(), score)
            for seat, hand, score in zip(table.seats, hands, scores, strict=True)
        ]
        message = _live_message(table, self.cursor)
        if table.ending:
            message.result.CopyFrom(table_result(table.ending, scores))
        piece = encoding.join(
            (encoding.repeated(SEATS, seats), encoding.piece(message, LIVE_FIELDS))
        )
        self._public[encoding] = piece
        return piece


def _live_message(table: Table, cursor: Cursor) -> pb.Table:
    message = pb.Table(
        status=STATUSES.number(table.status),
        version=table.version,
        cursor=str(cursor),
        turn_number=table.turn_number,
        deal_number=table.deal_number,
        to_act=table.to_act,
        deadline=timestamp(table.deadline),
        next_deal_time=timestamp(table.next_deal_time),
        commitment=commitment(table.shuffle.seed),
        next_commitment=commitment(table.next_seed),
    )
    if table.deal:
        board = table.deal.board
        codec_of(table.settings.game).write_view(board, message)
        if table.turn and (end := timestamp(table.turn.window_end)):
            message.window.kind = WINDOW_KINDS.number(board.window)
            message.window.end_time.CopyFrom(end)
    return message


def _you(encoding: Encoding, table: Table, seat: int) -> bytes:
    hand = table.deal.hands[seat] if table.deal else 0
    moves = table.deal.board.legal_moves(seat, hand) if table.deal and table.turn else ()
    pieces = (
        _hand(encoding, type(table.settings.game), seat, hand),
        encoding.repeated(LEGAL_MOVES, [_move(encoding, move) for move in moves]),
    )
    return encoding.nested(YOU, encoding.join(pieces))


@lru_cache(maxsize=16384)
def _hand(encoding: Encoding, game: type[Game], seat: int, hand: Cards) -> bytes:
    names = [NAMES[card] for card in game().for_display(hand)]
    return encoding.piece(pb.PlayerView(seat=seat, hand=names), ("seat", "hand"))


@lru_cache(maxsize=8192)
def _move(encoding: Encoding, move: Move) -> bytes:
    return encoding.piece(move_message(move))


@lru_cache(maxsize=16384)
def _seat(encoding: Encoding, seat: Seat, card_count: int, score: int) -> bytes:
    message = pb.Seat(
        player_id=seat.player_id,
        display_name=seat.display_name,
        bot=BOTS.number(seat.bot),
        autopilot=seat.autopilot,
        left=seat.left,
        bot_move_count=seat.bot_move_count,
        card_count=card_count,
        score=score,
    )
    return encoding.piece(message)


@lru_cache(maxsize=4)
def _server_time(encoding: Encoding, now: int) -> bytes:
    return encoding.piece(pb.Table(server_time=timestamp(now)), ("server_time",))


@lru_cache(maxsize=256)
def _labels(encoding: Encoding, labels: tuple[tuple[str, str], ...]) -> bytes:
    return encoding.piece(pb.Table(labels=dict(labels)), ("labels",))
