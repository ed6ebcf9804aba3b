"""Readers of single JSON values. Each takes a value and the name of its field, for a refusal."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from cardtable.errors import Refusal, invalid, quoted
from cardtable.wire.encoding.descriptors import Descriptor, enum_prefix

Reader = Callable[[Any, str], Any]

INTEGER = re.compile(r"-?[0-9]{1,20}")
DURATION = re.compile(r"(-?)([0-9]{1,11})(?:\.([0-9]{1,9}))?s")
# A space stands for "+" because that is what an unescaped one becomes in a query string.
_TIMESTAMP = re.compile(
    r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[-+ ]\d\d:[0-5]\d)", re.ASCII
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# A Turkish keyboard's capital i has a dot.
_PLAIN_LETTERS = str.maketrans({"İ": "I", "2": "TWO", "-": None, "_": None})


def wrong(field: str, wanted: str, value: object) -> Refusal:
    if isinstance(value, str):
        given = quoted(value)
    elif isinstance(value, list | dict):
        given = "a list" if isinstance(value, list) else "an object"
    else:
        given = "null" if value is None else str(value).lower()[:40]
    return invalid(field, f"{field} must be {wanted}, not {given}")


def read_string(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise wrong(field, "a string", value)
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            detail = f"{field} has half of a surrogate pair: was an emoji cut in two?"
            raise invalid(field, detail) from None
    return value


def read_bool(value: object, field: str) -> bool:
    if not isinstance(value, bool):
        raise wrong(field, "true or false", value)
    return value


def read_int32(value: object, field: str) -> int:
    if type(value) is int:
        number = value
    elif (isinstance(value, float) and value.is_integer()) or (
        isinstance(value, str) and INTEGER.fullmatch(value)
    ):
        number = int(value)
    else:
        raise wrong(field, "a whole number", value)
    if not -(2**31) <= number < 2**31:
        raise wrong(field, "a whole number that fits in 32 bits", value)
    return number


def _nanos(fraction: str | None) -> int:
    return int(fraction[:9].ljust(9, "0")) if fraction else 0


def read_duration(value: object, field: str) -> Duration:
    match = DURATION.fullmatch(value) if isinstance(value, str) else None
    if not match:
        raise wrong(field, 'a duration in seconds, such as "30s" or "0.5s"', value)
    sign = -1 if match[1] else 1
    return Duration(seconds=sign * int(match[2]), nanos=sign * _nanos(match[3]))


def read_timestamp(value: object, field: str) -> Timestamp:
    match = _TIMESTAMP.fullmatch(value.upper()) if isinstance(value, str) else None
    try:
        if match:
            time = datetime.fromisoformat(match[1] + match[3].replace(" ", "+")).astimezone(UTC)
            seconds = (time - _EPOCH) // timedelta(seconds=1)
            return Timestamp(seconds=seconds, nanos=_nanos(match[2]))
    except (ValueError, OverflowError):
        pass
    raise wrong(field, 'a time with its zone, such as "2030-01-31T18:00:00Z"', value)


def _plain(name: str) -> str:
    return "".join(name.split()).upper().translate(_PLAIN_LETTERS)


def enum_reader(enum: Descriptor) -> Reader:
    """Reads a value's number, or its name in any case, with or without prefix and separators."""
    prefix = enum_prefix(enum)
    numbers: dict[str | int, int] = {}
    for each in enum.values:
        for key in (each.name, _plain(each.name), _plain(each.name.removeprefix(prefix))):
            numbers[key] = each.number
        numbers[each.number] = each.number
    choices = "one of " + ", ".join(each.name for each in enum.values[1:])

    def read(value: object, field: str) -> int:
        number = None
        if isinstance(value, str):
            number = numbers.get(value)
            if number is None:
                number = numbers.get(int(value) if INTEGER.fullmatch(value) else _plain(value))
        elif type(value) is int:
            number = numbers.get(value)
        if number is None:
            raise wrong(field, choices, value)
        return number

    return read
