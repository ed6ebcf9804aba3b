"""What the wire needs from each game."""

from typing import Any, Protocol, TypeVar

from google.protobuf.message import Message

from cardtable.games.game import Event
from cardtable.wire.encoding.parts import PartsByField
from cardtable.wire.encoding.pieces import Field
from cardtable.wire.gen import event_pb2, table_pb2

G = TypeVar("G")
B = TypeVar("B")
R = TypeVar("R")


class GameCodec(Protocol[G, B, R]):
    """For a game `G`, with boards `B` and deal results `R`."""

    number: table_pb2.Game.ValueType
    field: str
    """Names the game's part of a Table and a DealResult, and with "_rules" its house rules."""
    view_field: Field
    rules_type: type[Any]

    def game(self, rules: Any) -> G: ...

    def rules(self, game: G) -> Message: ...

    def view(self, board: B) -> PartsByField:
        """The message in `view_field`. Every field without presence must have a part."""

    def write_event(self, event: Event, message: event_pb2.TableEvent) -> None: ...

    def write_result(self, result: R, message: table_pb2.DealResult) -> None: ...

    def describe_result(self, result: R) -> str:
        """A few words for the score sheet that `cardtable verify` prints."""

    def read_result(self, message: table_pb2.DealResult) -> R: ...

    def stored_board(self, board: B) -> Message:
        """The game's own message of `stored.proto`."""

    def load_board(self, data: bytes, game: G, latest: R | None) -> B:
        """`latest` is the last line of the score sheet, which is a finished board's result."""
