"""The parts of a view that belong to one seat."""

from functools import lru_cache
from itertools import repeat

from cardtable.games.cards import NAMES, Cards
from cardtable.games.moves import Move
from cardtable.tables.settings import Settings
from cardtable.tables.table import Seat
from cardtable.wire.encoding.pieces import ENCODINGS, Encoding, Field
from cardtable.wire.gen import table_pb2 as pb
from cardtable.wire.values import names
from cardtable.wire.values.enums import BOTS
from cardtable.wire.values.moves import move_message

SEATS, CARD_COUNT = Field(pb.Table, "seats"), Field(pb.Seat, "card_count")
YOU = Field(pb.Table, "you")
SEAT, HAND = Field(pb.PlayerView, "seat"), Field(pb.PlayerView, "hand")
LEGAL_MOVES = Field(pb.PlayerView, "legal_moves")
OCCUPANT_FIELDS = tuple(name for name in pb.Seat.DESCRIPTOR.fields_by_name if name != "card_count")
CARDS = {encoding: [encoding.text_item(HAND, name) for name in NAMES] for encoding in ENCODINGS}


class SeatViews:
    """Remembers what it last encoded, since a move leaves three seats of four as they were.

    Each method compares all of its arguments with the last ones, and is shown nothing else.
    """

    __slots__ = (
        *("_encoding", "_game", "_tracks_presence", "_number", "_score"),
        *("_seat", "_occupant", "_card_count", "_public"),
        *("_hand", "_cards", "_moves", "_you"),
    )

    def __init__(self, encoding: Encoding, settings: Settings, number: int, score: int) -> None:
        self._encoding = encoding
        self._game = settings.game
        self._tracks_presence = settings.track_presence
        self._number = number
        self._score = score
        self._seat: Seat | None = None
        self._card_count: int | None = None
        self._hand: Cards | None = None
        self._moves: tuple[Move, ...] | None = None
        self._occupant = self._public = self._cards = self._you = b""

    def public(self, seat: Seat, card_count: int) -> bytes:
        """The item of `seats` that everyone sees."""
        encoding = self._encoding
        if seat is not self._seat:
            is_tracked = self._tracks_presence and seat.player_id and not seat.left
            message = pb.Seat(
                player_id=seat.player_id,
                display_name=names.cleaned(seat.display_name),  # An earlier release stored any.
                bot=BOTS.number(seat.bot),
                autopilot=seat.autopilot,
                left=seat.left,
                bot_move_count=seat.bot_move_count,
                score=self._score,
                reserved_for=seat.reserved_for,
                connected=seat.connected if is_tracked else None,
            )
            self._occupant = encoding.piece(message, OCCUPANT_FIELDS) + encoding.separator
            self._seat, self._card_count = seat, None
        if card_count != self._card_count:
            body = self._occupant + encoding.count(CARD_COUNT, card_count)
            self._card_count, self._public = card_count, encoding.item(SEATS, body)
        return self._public

    def you(self, hand: Cards, moves: tuple[Move, ...]) -> bytes:
        """The field that only the seat's own player is sent."""
        encoding = self._encoding
        if hand != self._hand:
            cards = map(CARDS[encoding].__getitem__, self._game.for_display(hand))
            pieces = (encoding.count(SEAT, self._number), encoding.repeated(HAND, cards), b"")
            self._hand, self._cards, self._moves = hand, encoding.separator.join(pieces), None
        if moves != self._moves:
            body = self._cards + legal_moves(encoding, moves)
            self._moves, self._you = moves, encoding.nested(YOU, body)
        return self._you


def legal_moves(encoding: Encoding, moves: tuple[Move, ...]) -> bytes:
    return encoding.repeated(LEGAL_MOVES, map(_move, repeat(encoding), moves))


@lru_cache(maxsize=2048)
def _move(encoding: Encoding, move: Move) -> bytes:
    return encoding.item(LEGAL_MOVES, encoding.piece(move_message(move)))
