"""Binary protobuf and JSON, built from pieces.

A piece is some of a message's fields, encoded. In both encodings pieces can simply be joined, so
what all watchers share is encoded once and each one's own part is added to it.
"""

from collections.abc import Hashable, Sequence
from typing import Any, Protocol

import orjson
from google.protobuf.message import Message

from cardtable.wire.json_out import converter


class Heads(dict[int, bytes]):
    """What goes before a field's value in binary, by the value's length."""

    def __init__(self, number: int) -> None:
        self._tag = _varint(number << 3 | 2)

    def __missing__(self, length: int) -> bytes:
        head = self._tag + _varint(length)
        if length < 4096:
            self[length] = head
        return head


class Field:
    """A field whose values are written with their length: messages or, in binary, strings."""

    def __init__(self, parent: type[Message], name: str) -> None:
        field: Any = parent.DESCRIPTOR.fields_by_name[name]
        self.heads = Heads(field.number)
        self.key = f'"{field.json_name}":'.encode()


class Encoding(Hashable, Protocol):
    separator: bytes
    """Goes between pieces. No piece is empty in an encoding that has one."""

    def piece(self, message: Message, names: tuple[str, ...] | None = None) -> bytes:
        """The named fields, or all. No other field of the message may be set."""

    def nested(self, field: Field, body: bytes) -> bytes: ...

    def repeated(self, field: Field, bodies: Sequence[bytes]) -> bytes: ...


class Binary:
    separator = b""

    def piece(self, message: Message, names: tuple[str, ...] | None = None) -> bytes:
        return message.SerializeToString()

    def nested(self, field: Field, body: bytes) -> bytes:
        return field.heads[len(body)] + body

    def repeated(self, field: Field, bodies: Sequence[bytes]) -> bytes:
        heads = field.heads
        return b"".join([heads[len(body)] + body for body in bodies])


class Json:
    separator = b","

    def piece(self, message: Message, names: tuple[str, ...] | None = None) -> bytes:
        return orjson.dumps(converter(message.DESCRIPTOR, names)(message))[1:-1]

    def nested(self, field: Field, body: bytes) -> bytes:
        return b"%b{%b}" % (field.key, body)

    def repeated(self, field: Field, bodies: Sequence[bytes]) -> bytes:
        return b"%b[{%b}]" % (field.key, b"},{".join(bodies)) if bodies else field.key + b"[]"


BINARY: Encoding = Binary()
JSON: Encoding = Json()


def _varint(number: int) -> bytes:
    if number < 0x80:
        return bytes((number,))
    return bytes((number & 0x7F | 0x80,)) + _varint(number >> 7)
