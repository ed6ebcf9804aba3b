"""Binary protobuf and JSON, built from pieces.

A piece is some of a message's fields, encoded. In both encodings pieces can simply be joined, so
what all watchers share is encoded once and each one's own part is added to it.
"""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any, Protocol

import msgspec
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from cardtable.wire.encoding.descriptors import is_map
from cardtable.wire.encoding.json_out import converter, time_text
from cardtable.wire.values.times import NANOS_IN_A_MILLISECOND


class Heads(dict[int, bytes]):
    """A field's tag in binary, with a number after it: its value, or its value's length."""

    def __init__(self, tag: int) -> None:
        self._tag = _varint(tag)

    def __missing__(self, number: int) -> bytes:
        head = self._tag + _varint(number)
        if number < 4096:
            self[number] = head
        return head


class Field:
    """A field that is written by itself. Any other type is written as part of a `piece`."""

    def __init__(self, parent: type[Message], name: str) -> None:
        field: Any = parent.DESCRIPTOR.fields_by_name[name]
        has_length = field.type in (field.TYPE_MESSAGE, field.TYPE_STRING)
        is_count = field.type in (field.TYPE_INT32, field.TYPE_UINT32) and not field.is_repeated
        if is_map(field) or not (has_length or is_count):
            raise TypeError(f"{field.full_name} is not a message, a string or one 32-bit count")
        self.heads = Heads(field.number << 3 | (2 if has_length else 0))
        self.key = f'"{field.json_name}":'.encode()


class Encoding(Hashable, Protocol):
    separator: bytes
    """Goes between pieces. No piece is empty in an encoding that has one."""

    def piece(self, message: Message, names: tuple[str, ...] | None = None) -> bytes:
        """The named fields, or all. No other field of the message may be set."""

    def count(self, field: Field, count: int) -> bytes:
        """A field that holds a whole number, which is not negative."""

    def text(self, field: Field, text: str) -> bytes: ...

    def time(self, field: Field, time: int) -> bytes:
        """A Timestamp, from milliseconds since the epoch."""

    def nested(self, field: Field, body: bytes) -> bytes: ...

    def item(self, field: Field, body: bytes) -> bytes:
        """One message of a repeated field."""

    def text_item(self, field: Field, text: str) -> bytes:
        """One string of a repeated field."""

    def repeated(self, field: Field, items: Iterable[bytes]) -> bytes: ...


class Binary:
    separator = b""

    def piece(self, message: Message, names: tuple[str, ...] | None = None) -> bytes:
        return message.SerializeToString()

    def count(self, field: Field, count: int) -> bytes:
        return field.heads[count]

    def text(self, field: Field, text: str) -> bytes:
        data = text.encode()
        return field.heads[len(data)] + data

    def time(self, field: Field, time: int) -> bytes:
        body = _binary_seconds(time // 1000) + _BINARY_NANOS[time % 1000]
        return field.heads[len(body)] + body

    def nested(self, field: Field, body: bytes) -> bytes:
        return field.heads[len(body)] + body

    item, text_item = nested, text

    def repeated(self, field: Field, items: Iterable[bytes]) -> bytes:
        return b"".join(items)


class Json:
    separator = b","

    def piece(self, message: Message, names: tuple[str, ...] | None = None) -> bytes:
        return msgspec.json.encode(converter(message.DESCRIPTOR, names)(message))[1:-1]

    def count(self, field: Field, count: int) -> bytes:
        return b"%b%d" % (field.key, count)

    def text(self, field: Field, text: str) -> bytes:
        return field.key + msgspec.json.encode(text)

    def time(self, field: Field, time: int) -> bytes:
        return field.key + msgspec.json.encode(
            time_text(time // 1000, time % 1000 * NANOS_IN_A_MILLISECOND)
        )

    def nested(self, field: Field, body: bytes) -> bytes:
        return b"%b{%b}" % (field.key, body)

    def item(self, field: Field, body: bytes) -> bytes:
        return b"{%b}" % body

    def text_item(self, field: Field, text: str) -> bytes:
        return msgspec.json.encode(text)

    def repeated(self, field: Field, items: Iterable[bytes]) -> bytes:
        return b"%b[%b]" % (field.key, b",".join(items))


BINARY: Encoding = Binary()
JSON: Encoding = Json()
ENCODINGS = (BINARY, JSON)

_BINARY_NANOS = [
    Timestamp(nanos=count * NANOS_IN_A_MILLISECOND).SerializeToString() for count in range(1000)
]


@lru_cache(maxsize=256)
def _binary_seconds(seconds: int) -> bytes:
    return Timestamp(seconds=seconds).SerializeToString()


def _varint(number: int) -> bytes:
    if number < 0x80:
        return bytes((number,))
    return bytes((number & 0x7F | 0x80,)) + _varint(number >> 7)
