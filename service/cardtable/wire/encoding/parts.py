"""A message described in parts, by code that knows nothing of how it will be encoded."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from operator import getitem
from typing import Any, Protocol, TypeAlias

from google.protobuf.message import Message
from msgspec import Struct

from cardtable.wire.encoding.pieces import Encoding, Field


class Part(Protocol):
    def __getitem__(self, encoding: Encoding, /) -> bytes: ...


class Fields(dict[Encoding, bytes]):
    """Some fields of a message. Whoever keeps this has them encoded only once."""

    __slots__ = ("_message", "_names")

    def __init__(self, message: Message, names: tuple[str, ...]) -> None:
        self._message = message
        self._names = names

    def __missing__(self, encoding: Encoding) -> bytes:
        piece = self[encoding] = encoding.piece(self._message, self._names)
        return piece


def fields_of(kind: type[Message], /, **fields: Any) -> Fields:
    return Fields(kind(**fields), tuple(fields))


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
        return encoding.repeated(self.field, map(getitem, self.items, repeat(encoding)))


PartsByField: TypeAlias = Mapping[str, Part]
"""A message with one part for each field, so that two can be compared. An absent field has none."""


def parts_by_field(kind: Any, /, **fields: Hashable) -> PartsByField:
    """For numbers, strings and tuples of them, which recur. None is an absent field."""
    return {name: _field(kind, name, value) for name, value in fields.items() if value is not None}


@lru_cache(maxsize=4096)
def _field(kind: type[Message], name: str, value: Hashable) -> Part:
    return fields_of(kind, **{name: value})


def joined(encoding: Encoding, field: Field, parts: PartsByField) -> bytes:
    """The field that holds the message which these parts make up."""
    pieces = filter(None, map(getitem, parts.values(), repeat(encoding)))
    return encoding.nested(field, encoding.separator.join(pieces))
