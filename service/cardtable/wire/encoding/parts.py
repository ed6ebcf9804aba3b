"""A message described in parts, by code that knows nothing of how it will be encoded."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from google.protobuf.message import Message
from msgspec import Struct

from cardtable.wire.encoding.pieces import Encoding, Field


class Part(Protocol):
    def __getitem__(self, encoding: Encoding, /) -> bytes: ...


class Fields(dict[Encoding, bytes]):
    """Some fields of a message. Whoever keeps this has them encoded only once."""

    __slots__ = ("_message", "_names")

    def __init__(self, kind: type[Message], /, **fields: Any) -> None:
        self._message = kind(**fields)
        self._names = tuple(fields)

    def __missing__(self, encoding: Encoding) -> bytes:
        piece = self[encoding] = encoding.piece(self._message, self._names)
        return piece


class Item(dict[Encoding, bytes]):
    """One message of a repeated field, likewise encoded only once."""

    __slots__ = ("_field", "_message")

    def __init__(self, field: Field, message: Message) -> None:
        self._field = field
        self._message = message

    def __missing__(self, encoding: Encoding) -> bytes:
        item = self[encoding] = encoding.item(self._field, encoding.piece(self._message))
        return item


class Repeated(Struct, gc=False):
    field: Field
    items: Sequence[Item]

    def __getitem__(self, encoding: Encoding) -> bytes:
        return encoding.repeated(self.field, [item[encoding] for item in self.items])


def joined(encoding: Encoding, field: Field, parts: Iterable[Part]) -> bytes:
    """The field that holds the message which these parts make up."""
    pieces = [piece for part in parts if (piece := part[encoding])]
    return encoding.nested(field, encoding.separator.join(pieces))
