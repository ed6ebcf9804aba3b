"""Times and durations, as ProtoJSON has them and as common libraries write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from email.utils import parsedate_to_datetime

import msgspec
from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from cardtable.errors import Refusal, invalid
from cardtable.wire.encoding.json_in_values import shown

DURATION = re.compile(r"(-?)([0-9]{1,11})(?:\.([0-9]{1,9}))?s")
"""The canonical form."""

_LONGEST_SPELLING = 100
_SECOND = 10**9
_UNITS = {"ns": 1, "us": 10**3, "µs": 10**3, "μs": 10**3, "ms": 10**6, "s": _SECOND}
_UNITS |= {"min": 60 * _SECOND, "m": 60 * _SECOND, "h": 3600 * _SECOND, "d": 86_400 * _SECOND}
_AMOUNT = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d\d?)?"
# Go's "1m30s" and "500ms", and a float with "s" after it.
_WITH_UNIT = re.compile(rf"({_AMOUNT}) ?({'|'.join(_UNITS)}) ?", re.ASCII)
# .NET's "1.02:03:04.5" and Python's "1 day, 2:03:04.5".
_CLOCK = re.compile(r"(?:(\d+)(?:\.| days?, ))?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)", re.ASCII)
_NUMBER = re.compile(rf"-?{_AMOUNT}", re.ASCII)

# A space may stand for "+", because that is what an unescaped one becomes in a query string.
_ZONE = r"(?: ?(?:GMT|UTC)?(?P<offset>[-+ ]\d\d(?::?[0-5]\d)?)| ?(?P<utc>Z|GMT|UTC))?"
_ISO_TIME = re.compile(
    r"(?P<local>\d{4}-?\d\d-?\d\d(?:[T ]\d\d:?\d\d(?P<seconds>:?\d\d)?)?)"
    r"(?(seconds)(?:[.,](?P<fraction>\d+))?)"
    # After the offset, Java and Go add the zone's name.
    rf"{_ZONE}(?:\[[\w/+:-]+\]|(?(offset) (?:[A-Z]{{3,5}}|[-+ ]\d\d)(?: M=[-+ ][\d.]+)?))?",
    re.ASCII,
)
# HTTP's "Thu, 31 Jan 2030 18:00:00 GMT" and JavaScript's "Thu Jan 31 2030 21:00:00 GMT+0300 (…)".
_WORDED_TIME = re.compile(
    r"(?P<local>[A-Z]{3},? (?:\d\d? [A-Z]{3}|[A-Z]{3} \d\d?) [1-9]\d{3} \d\d:\d\d:\d\d)"
    rf"{_ZONE}(?: \([^()]*\))?",
    re.ASCII,
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read_duration(value: object, field: str) -> Duration:
    text = value.strip() if isinstance(value, str) and len(value) <= _LONGEST_SPELLING else ""
    nanos = _nanoseconds(text.removeprefix("-"))
    if nanos is None or nanos >= 10**11 * _SECOND:
        if nanos is not None:
            cause = "is too long"
        elif _is_number(value):
            cause = "has no unit"
        elif re.search(r"\d,\d", text):
            cause = "has a comma, which may mark decimals or thousands"
        else:
            cause = "is not a duration"
        wanted = 'a duration in seconds or another unit, such as "30s" or "0.5s"'
        raise _unreadable(field, value, cause, wanted)
    sign = -1 if text.startswith("-") else 1
    return Duration(seconds=sign * (nanos // _SECOND), nanos=sign * (nanos % _SECOND))


def _nanoseconds(text: str) -> int | None:
    if text.startswith(("P", "p")):
        try:
            return msgspec.convert(text, timedelta) // timedelta(microseconds=1) * 1000
        except (msgspec.ValidationError, UnicodeError):
            return None
    if clock := _CLOCK.fullmatch(text):
        parts = list(zip(clock.groups("0"), "dhms", strict=True))
    # A capital M may mean months.
    elif text and "M" not in text and not _WITH_UNIT.sub("", text.lower()):
        parts = _WITH_UNIT.findall(text.lower())
    else:
        return None
    return round(sum(Decimal(amount) * _UNITS[unit] for amount, unit in parts))


def read_timestamp(value: object, field: str) -> Timestamp:
    text = value.strip().upper().replace("−", "-") if isinstance(value, str) else ""
    match = _ISO_TIME.fullmatch(text) or _WORDED_TIME.fullmatch(text)
    if _is_number(value):
        cause = "is a number, which may count seconds or milliseconds"
    elif not match:
        cause = "is percent-encoded twice" if "%3A" in text else "is not a time in ISO 8601 form"
    elif len(match["local"]) <= len("2030-01-31"):
        cause = "is a date with no time of day"
    elif not (match["offset"] or match["utc"]):
        cause = "has no time zone or offset"
    else:
        with suppress(ValueError, OverflowError):
            return _timestamp(match)
        cause = "is a date or time that does not exist"
    raise _unreadable(field, value, cause, 'a time with its zone, such as "2030-01-31T18:00:00Z"')


def _timestamp(match: re.Match[str]) -> Timestamp:
    local = match["local"]
    if match.re is _WORDED_TIME:
        local = parsedate_to_datetime(local).isoformat()
    offset = (match["offset"] or "Z").replace(" ", "+")
    time = datetime.fromisoformat(local + offset).astimezone(UTC)
    nanos = int((match.groupdict().get("fraction") or "")[:9].ljust(9, "0"))
    return Timestamp(seconds=(time - _EPOCH) // timedelta(seconds=1), nanos=nanos)


def _is_number(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= _LONGEST_SPELLING and bool(_NUMBER.fullmatch(value))
    return type(value) in (int, float)


def _unreadable(field: str, value: object, cause: str, wanted: str) -> Refusal:
    return invalid(field, f"{field} must be {wanted}: {shown(value)} {cause}")
