"""Canonical ProtoJSON, with fields that have no presence always written.

`json_format` gives the same at ten times the cost, since it inspects the descriptors on every call.
"""

import base64
import json
import math
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any, TypeAlias

import msgspec
from google.protobuf import message_factory
from google.protobuf.message import Message

from cardtable.wire.encoding.field_types import DURATION_TYPE, INTEGERS, TIMESTAMP_TYPE

Convert: TypeAlias = Callable[[Any], Any]


def to_json(message: Message) -> bytes:
    return msgspec.json.encode(converter(message.DESCRIPTOR)(message))


def time_text(seconds: int, nanos: int) -> str:
    return f"{_date_and_time(seconds)}{_fraction(nanos)}Z"


@cache
def converter(descriptor: Any, names: tuple[str, ...] | None = None) -> Convert:
    """A function that turns such a message, or only the named fields of it, into plain data."""
    if descriptor.full_name == TIMESTAMP_TYPE:
        return lambda time: time_text(time.seconds, time.nanos)
    if descriptor.full_name == DURATION_TYPE:
        return _duration_text
    fields = [field for field in descriptor.fields if names is None or field.name in names]
    writers = {field: (field.json_name, _for_field(field)) for field in fields}
    empty = message_factory.GetMessageClass(descriptor)()
    defaults = {
        json_name: write(getattr(empty, field.name)) if write else getattr(empty, field.name)
        for field, (json_name, write) in writers.items()
        if not field.has_presence
    }

    def convert(message: Any) -> dict[str, Any]:
        data = defaults.copy()
        for field, value in message.ListFields():
            json_name, write = writers[field]
            data[json_name] = write(value) if write else value
        return data

    return convert


def _for_field(field: Any) -> Convert | None:
    if field.message_type and field.message_type.GetOptions().map_entry:
        write = _for_value(field.message_type.fields_by_name["value"]) or (lambda value: value)
        return lambda entries: {_key(key): write(entries[key]) for key in sorted(entries)}
    one = _for_value(field)
    if not field.is_repeated:
        return one
    if one is None:
        return lambda values: values[:]
    return lambda values: [one(value) for value in values[:]]


def _for_value(field: Any) -> Convert | None:
    if field.message_type:
        return converter(field.message_type)
    if field.enum_type:
        names = {value.number: value.name for value in field.enum_type.values}
        return lambda number: names.get(number, number)
    if field.type in INTEGERS:
        return str if INTEGERS[field.type].is_quoted else None
    others: dict[int, Convert | None] = {
        field.TYPE_STRING: None,
        field.TYPE_BOOL: None,
        field.TYPE_BYTES: lambda data: base64.b64encode(data).decode(),
        field.TYPE_FLOAT: _real,
        field.TYPE_DOUBLE: _real,
    }
    return others[field.type]


def _key(key: str | int) -> str:
    return key if isinstance(key, str) else json.dumps(key)


def _real(number: float) -> float | str:
    return number if math.isfinite(number) else json.dumps(number)


def _duration_text(length: Any) -> str:
    sign = "-" if length.seconds < 0 or length.nanos < 0 else ""
    return f"{sign}{abs(length.seconds)}{_fraction(abs(length.nanos))}s"


@lru_cache(maxsize=256)
def _date_and_time(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().removesuffix("+00:00")


def _fraction(nanos: int) -> str:
    if not nanos:
        return ""
    return f".{nanos:09}".removesuffix("000").removesuffix("000")
