"""Readers of single JSON values. Each takes a value and the name of its field, for a refusal."""

import base64
import math
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

from cardtable.errors import Refusal, invalid, quoted
from cardtable.wire.encoding.descriptors import Descriptor, enum_prefix
from cardtable.wire.encoding.field_types import Integer
from cardtable.wire.encoding.json_in_text import Parameter

Reader = Callable[[Any, str], Any]

_NUMBER = re.compile(r" {0,9}[-+]?[0-9]{1,30}(?:\.[0-9]{1,30})?(?:[eE][-+]?[0-9]{1,3})? {0,9}")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[.,][0-9]{3})+")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


def shown(value: object) -> str:
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return "null" if value is None else str(value).lower()[:40]


def wrong(field: str, wanted: str, value: object) -> Refusal:
    return invalid(field, f"{field} must be {wanted}, not {shown(value)}")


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


def read_bytes(value: object, field: str) -> bytes:
    if isinstance(value, str):
        with suppress(ValueError):
            bare = value.rstrip("=")
            return base64.b64decode(bare + "=" * (-len(bare) % 4), b"-_", validate=True)
    raise wrong(field, "base64", value)


def read_bool(value: object, field: str) -> bool:
    if type(value) is Parameter:
        value = _TRUTHS.get(value.lower(), value)
    if not isinstance(value, bool):
        raise wrong(field, "true or false", value)
    return value


def _whole(value: object) -> int | None:
    """Spreadsheets and languages with one type of number write 3 as 3.0 or 3e0."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    if (
        isinstance(value, str)
        and _NUMBER.fullmatch(value)
        and not _GROUPED.fullmatch(value.strip())
    ):
        number = Decimal(value)
        return int(number) if number == int(number) else None
    return value if type(value) is int else None


def integer_reader(kind: Integer) -> Reader:
    allowed = kind.values
    fitting = f"a whole number that fits in {kind.bits} bits"
    fitting += "" if kind.signed else " and is not negative"

    def read(value: object, field: str) -> int:
        number = value if type(value) is int else _whole(value)
        if number is None:
            grouped = isinstance(value, str) and _GROUPED.fullmatch(value.strip())
            raise wrong(field, f"a whole number{' with no separators' if grouped else ''}", value)
        if number not in allowed:
            raise wrong(field, fitting, value)
        return number

    return read


read_int32 = integer_reader(Integer(32, signed=True))


def float_reader(largest: float) -> Reader:
    def read(value: Any, field: str) -> float:
        if value in ("NaN", "Infinity", "-Infinity"):
            return float(value)
        if type(value) in (int, float) or (isinstance(value, str) and _NUMBER.fullmatch(value)):
            with suppress(OverflowError):
                if math.fabs(float(value)) <= largest:
                    return float(value)
        raise wrong(field, f"a number no larger than {largest:.2g}", value)

    return read


def _plain(name: str) -> str:
    # A Turkish keyboard's capital i has a dot.
    letters = "".join(name.split()).upper().replace("İ", "I").replace("2", "TWO")
    return letters.replace("-", "").replace("_", "")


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
        number = numbers.get(value) if isinstance(value, str) else None
        if number is None and (whole := _whole(value)) is not None:
            number = numbers.get(whole)
        elif number is None and isinstance(value, str):
            number = numbers.get(_plain(value))
        if number is None:
            raise wrong(field, choices, value)
        return number

    return read
