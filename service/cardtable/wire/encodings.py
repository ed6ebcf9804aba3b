"""Binary protobuf and JSON, built from pieces.

A piece is some of a message's fields, encoded. In both encodings pieces can simply be joined, so
what all watchers share is encoded once and each one's own part is added to it.
"""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, Protocol

import orjson
from google.protobuf.message import Message

from cardtable.wire.json_out import converter


class Field:
    """A field that holds a message, or a list of them."""

    def __init__(self, parent: type[Message], name: str) -> None:
        field: Any = parent.DESCRIPTOR.fields_by_name[name]
        self.tag = _varint(field.number << 3 | 2)
        self.key = f'"{field.json_name}":'.encode()


class Encoding(Hashable, Protocol):
    def piece(self, message: Message, names: tuple[str, ...] | None = None) -> bytes:
        """The named fields, or all. No other field of the message may be set."""

    def nested(self, field: Field, body: bytes) -> bytes: ...

    def repeated(self, field: Field, bodies: Sequence[bytes]) -> bytes: ...

    def join(self, pieces: Sequence[bytes]) -> bytes: ...

    def whole(self, body: bytes) -> bytes: ...


class Binary:
    def piece(self, message: Message, names: tuple[str, ...] | None = None) -> bytes:
        return message.SerializeToString()

    def nested(self, field: Field, body: bytes) -> bytes:
        return field.tag + _varint(len(body)) + body

    def repeated(self, field: Field, bodies: Sequence[bytes]) -> bytes:
        return b"".join([field.tag + _varint(len(body)) + body for body in bodies])

    def join(self, pieces: Sequence[bytes]) -> bytes:
        return b"".join(pieces)

    def whole(self, body: bytes) -> bytes:
        return body


class Json:
    def piece(self, message: Message, names: tuple[str, ...] | None = None) -> bytes:
        return orjson.dumps(converter(message.DESCRIPTOR, names)(message))[1:-1]

    def nested(self, field: Field, body: bytes) -> bytes:
        return b"%b{%b}" % (field.key, body)

    def repeated(self, field: Field, bodies: Sequence[bytes]) -> bytes:
        return b"%b[{%b}]" % (field.key, b"},{".join(bodies)) if bodies else field.key + b"[]"

    def join(self, pieces: Sequence[bytes]) -> bytes:
        return b",".join(filter(None, pieces))

    def whole(self, body: bytes) -> bytes:
        return b"{%b}" % body


BINARY: Encoding = Binary()
JSON: Encoding = Json()


@lru_cache(maxsize=4096)
def _varint(number: int) -> bytes:
    if number < 0x80:
        return bytes((number,))
    return bytes((number & 0x7F | 0x80,)) + _varint(number >> 7)
