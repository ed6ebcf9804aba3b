"""Telling whether a stored table or event has anything that a format lacks.

The stored messages keep their parts as bytes and their enums as numbers, so protobuf does not look
inside them. A schema here is a copy of those messages that reads the same bytes, with the parts
opened up, the enums closed, and only the fields and values of one format. Whatever else the bytes
have is then an unknown field, at any depth.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, TypeAlias

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as FieldProto
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from cardtable.games.game import Game
from cardtable.wire.games.codec import GameCodec
from cardtable.wire.games.registry import CODECS
from cardtable.wire.gen import event_pb2, stored_pb2

OLDEST_FORMAT = 1
NEWEST_FORMAT = 2

Outline: TypeAlias = Mapping[str, Sequence[int]]
"""The numbers of each message's fields and of each enum's values, by its full name."""

# It seldom changes, so it is checked apart from the rest of the table.
_LASTING = stored_pb2.Table.DESCRIPTOR.fields_by_name["lasting"]


class Schema:
    def __init__(self, codec: GameCodec[Any, Any, Any], outline: Outline | None) -> None:
        """With no outline, it has everything that this release knows."""
        self._outline = outline
        self._of_the_game = {
            "board": f"cardtable.stored.{codec.field.title()}Board",
            "rules": codec.rules_type.DESCRIPTOR.full_name,
        }
        # Only proto2 takes an enum value that it does not know for an unknown field.
        self._file = FileDescriptorProto(name="schema.proto", syntax="proto2")
        self._copied: set[str] = set()
        roots = (stored_pb2.Table, stored_pb2.Lasting, event_pb2.TableEvent)
        names = [self._copy(root.DESCRIPTOR) for root in roots]
        pool = descriptor_pool.DescriptorPool()
        pool.Add(self._file)
        self._table, self._lasting, self._event = (
            message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in names
        )

    def holds_table(self, data: bytes) -> bool:
        """But for its `lasting`."""
        return _is_all_known(self._table, data)

    def holds_lasting(self, data: bytes) -> bool:
        return _is_all_known(self._lasting, data)

    def holds_event(self, data: bytes) -> bool:
        return _is_all_known(self._event, data)

    def _copy(self, original: Any) -> str:
        """Copy a message or an enum, with all that it leads to. Returns the copy's name."""
        name: str = original.full_name.replace(".", "_")
        if name in self._copied:
            return name
        self._copied.add(name)
        if _is_enum(original):
            values = self._file.enum_type.add(name=name).value
            for value in self._in_format(original, original.values):
                values.add(name=f"{name}_{value.name}", number=value.number)
            return name
        fields = self._file.message_type.add(name=name).field
        for field in self._in_format(original, original.fields):
            label = FieldProto.LABEL_REPEATED if field.is_repeated else FieldProto.LABEL_OPTIONAL
            copy = fields.add(name=field.name, number=field.number, label=label, type=field.type)
            if content := self._content_of(field):
                copy.type = FieldProto.TYPE_ENUM if _is_enum(content) else FieldProto.TYPE_MESSAGE
                copy.type_name = f".{self._copy(content)}"
        return name

    def _in_format(self, parent: Any, members: Sequence[Any]) -> Sequence[Any]:
        if self._outline is None:
            return members
        return [m for m in members if m.number in self._outline.get(parent.full_name, ())]

    def _content_of(self, field: Any) -> Any:
        name = field.GetOptions().Extensions[stored_pb2.holds].format_map(self._of_the_game)
        if not name or field is _LASTING:
            return field.message_type or field.enum_type
        pool = descriptor_pool.Default()
        is_message = field.type == FieldProto.TYPE_BYTES
        return pool.FindMessageTypeByName(name) if is_message else pool.FindEnumTypeByName(name)


@cache
def schema(game: type[Game], stored_format: int = NEWEST_FORMAT) -> Schema:
    outline = None if stored_format == NEWEST_FORMAT else outline_of(stored_format)
    return Schema(CODECS[game], outline)


def outline_of(stored_format: int) -> Outline:
    """What an earlier format had when it was released. These files never change."""
    path = files("cardtable.wire.formats") / f"format-{stored_format}.json"
    outline: Outline = json.loads(path.read_bytes())
    return outline


def _is_enum(descriptor: Any) -> bool:
    return hasattr(descriptor, "values")


def _is_all_known(message_type: type[Any], data: bytes) -> bool:
    message = message_type.FromString(data)
    size: int = message.ByteSize()
    message.DiscardUnknownFields()
    return bool(message.ByteSize() == size)
