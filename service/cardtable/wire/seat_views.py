"""The parts of a view that belong to one seat."""

from functools import lru_cache
from itertools import repeat

from cardtable.games.cards import NAMES, Cards
from cardtable.games.game import Game
from cardtable.games.moves import Move
from cardtable.tables.table import Seat
from cardtable.wire.encodings import Encoding, Field
from cardtable.wire.enums import BOTS
from cardtable.wire.gen import table_pb2 as pb
from cardtable.wire.moves import move_message

YOU = Field(pb.Table, "you")
LEGAL_MOVES = Field(pb.PlayerView, "legal_moves")


class SeatViews:
    """Remembers what it last encoded, since a move leaves three seats of four as they were."""

    __slots__ = ("_encoding", "_game", "_hand", "_idle", "_number", "_public", "_score")

    def __init__(self, encoding: Encoding, game: Game, number: int, score: int) -> None:
        self._encoding = encoding
        self._game = game
        self._number = number
        self._score = score
        self._public: tuple[Seat | None, Cards, bytes] = (None, 0, b"")
        self._hand: tuple[Cards | None, bytes] = (None, b"")
        self._idle = b""

    def public(self, seat: Seat, hand: Cards) -> bytes:
        """The Seat that everyone sees. Of the hand it shows only the size."""
        known_seat, known_hand, piece = self._public
        if seat is not known_seat or hand != known_hand:
            message = pb.Seat(
                player_id=seat.player_id,
                display_name=seat.display_name,
                bot=BOTS.number(seat.bot),
                autopilot=seat.autopilot,
                left=seat.left,
                bot_move_count=seat.bot_move_count,
                card_count=hand.bit_count(),
                score=self._score,
            )
            piece = self._encoding.piece(message)
            self._public = (seat, hand, piece)
        return piece

    def you(self, hand: Cards, moves: tuple[Move, ...]) -> bytes:
        """The field that only the seat's own player is sent."""
        encoding = self._encoding
        known_hand, cards = self._hand
        if hand != known_hand:
            names = [NAMES[card] for card in self._game.for_display(hand)]
            cards = encoding.piece(pb.PlayerView(seat=self._number, hand=names), ("seat", "hand"))
            self._hand, self._idle = (hand, cards), b""
        if self._idle and not moves:
            return self._idle
        legal_moves = encoding.repeated(LEGAL_MOVES, [*map(_move, repeat(encoding), moves)])
        you = encoding.nested(YOU, cards + encoding.separator + legal_moves)
        if not moves:
            self._idle = you
        return you


@lru_cache(maxsize=2048)
def _move(encoding: Encoding, move: Move) -> bytes:
    return encoding.piece(move_message(move))
