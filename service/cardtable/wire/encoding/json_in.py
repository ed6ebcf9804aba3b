"""JSON to request messages: ProtoJSON, and the other ways in which people write it.

This checks shapes and types. Values are checked in `requests.py`, for gRPC too.
"""

import sys
from functools import cache
from typing import Any, TypeVar

from google.protobuf import message_factory
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from cardtable.errors import Refusal, invalid, quoted
from cardtable.wire.encoding import json_in_values as values
from cardtable.wire.encoding.descriptors import Descriptor, is_map
from cardtable.wire.encoding.field_types import DURATION_TYPE, INTEGERS, TIMESTAMP_TYPE
from cardtable.wire.encoding.json_in_text import Ambiguous, Parameter, check_depth, parse_body
from cardtable.wire.encoding.json_in_times import read_duration, read_timestamp
from cardtable.wire.encoding.json_in_values import Reader, wrong

M = TypeVar("M", bound=Message)

TIME_READERS: dict[str, Reader] = {DURATION_TYPE: read_duration, TIMESTAMP_TYPE: read_timestamp}
_SCALAR_READERS: dict[int, Reader] = {
    FieldDescriptor.TYPE_STRING: values.read_string,
    FieldDescriptor.TYPE_BYTES: values.read_bytes,
    FieldDescriptor.TYPE_BOOL: values.read_bool,
    FieldDescriptor.TYPE_FLOAT: values.float_reader(3.4028235e38),
    FieldDescriptor.TYPE_DOUBLE: values.float_reader(sys.float_info.max),
    **{number: values.integer_reader(kind) for number, kind in INTEGERS.items()},
}


def from_json(kind: type[M], body: bytes) -> M:
    """A message from a JSON text, or a Refusal."""
    check_depth(body)
    return kind(**read_fields(kind.DESCRIPTOR, parse_body(body)))


def read_fields(message: Descriptor, given: dict[str, Any], within: str = "") -> dict[str, Any]:
    """The arguments of a message's constructor. `within` is the object's place, as "timing."."""
    fields = _fields(message)
    if type(given) is Ambiguous:
        key = given.key
        raise given_twice(within + (fields[key][1] if key in fields else _shown(key)))
    arguments = {}
    for key, value in given.items():
        field = fields.get(key)
        if field is None:
            known = ", ".join(each.json_name for each in message.fields)
            detail = f"There is no field {quoted(key)} in {within[:-1] or 'this request'}"
            raise invalid(within + _shown(key), f"{detail}, which has {known}")
        name, json_name, read = field
        if name in arguments:
            raise given_twice(within + json_name)
        arguments[name] = None if value is None else read(value, within + json_name)
    for choices in _oneofs(message):
        chosen = [fields[name][1] for name in choices if arguments.get(name) is not None]
        if len(chosen) > 1:
            raise invalid(within + chosen[1], f"Give {within}{chosen[0]} or {chosen[1]}, not both")
    return arguments


def given_twice(field: str) -> Refusal:
    return invalid(field, f"{field} is given twice")


def _shown(key: str) -> str:
    return key if len(key) <= 64 and key.isprintable() else quoted(key, 64)[1:-1]


@cache
def _fields(message: Descriptor) -> dict[str, tuple[str, str, Reader]]:
    """Each field's name, JSON name and reader, under both names."""
    fields = {}
    for field in message.fields:
        if is_map(field):
            read = _map_reader(*map(_reader, field.message_type.fields))
        else:
            read = _list_reader(_reader(field)) if field.is_repeated else _reader(field)
        fields[field.name] = fields[field.json_name] = (field.name, field.json_name, read)
    return fields


@cache
def _oneofs(message: Descriptor) -> list[list[str]]:
    return [[f.name for f in oneof.fields] for oneof in message.oneofs if len(oneof.fields) > 1]


def _reader(field: Descriptor) -> Reader:
    if field.message_type:
        return TIME_READERS.get(field.message_type.full_name) or _message_reader(field.message_type)
    if field.enum_type:
        return values.enum_reader(field.enum_type)
    return _SCALAR_READERS[field.type]


def _message_reader(message: Descriptor) -> Reader:
    kind = message_factory.GetMessageClass(message)

    def read(value: object, field: str) -> Message:
        if not isinstance(value, dict):
            raise wrong(field, "an object", value)
        return kind(**read_fields(message, value, f"{field}."))

    return read


def _list_reader(read_item: Reader) -> Reader:
    def read(value: object, field: str) -> list[Any]:
        if not isinstance(value, list):
            raise wrong(field, "a list", value)
        return [read_item(item, f"{field}[{index}]") for index, item in enumerate(value)]

    return read


def _map_reader(read_key: Reader, read_value: Reader) -> Reader:
    def read(value: object, field: str) -> dict[Any, Any]:
        if not isinstance(value, dict):
            raise wrong(field, "an object", value)
        if type(value) is Ambiguous:
            raise given_twice(f"{field}.{_shown(value.key)}")
        entries = {}
        for text, item in value.items():
            key, place = read_key(Parameter(text), field), f"{field}.{_shown(text)}"
            if key in entries:
                raise given_twice(place)
            entries[key] = read_value(item, place)
        return entries

    return read
