"""The bytes of a request body or a query string, as Python values."""

import json
import re
from itertools import accumulate
from typing import Any, NoReturn
from urllib.parse import parse_qsl

from cardtable.errors import Reason, Refusal, invalid

MAX_DEPTH = 32

# The closing quote is optional so that an unfinished string is scanned once.
_ALL_BUT_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++', re.DOTALL)
_STEP = {"[": 1, "{": 1, "]": -1, "}": -1}


class Ambiguous(dict[str, Any]):
    """An object that has a key twice. It is refused later, where its place is known."""

    key: str


def check_depth(body: bytes) -> None:
    """Refuse JSON that is nested too deep, without parsing it."""
    if body.count(b"{") + body.count(b"[") <= MAX_DEPTH:
        return
    brackets = _ALL_BUT_BRACKETS.sub("", body.decode(json.detect_encoding(body), "replace"))
    if max(accumulate(map(_STEP.__getitem__, brackets)), default=0) > MAX_DEPTH:
        detail = f"The request's JSON is nested more than {MAX_DEPTH} deep"
        raise Refusal(Reason.REQUEST_TOO_LARGE, detail, limit="depth")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) == len(pairs):
        return fields
    ambiguous = Ambiguous(fields)
    for key, _ in pairs:
        if key not in fields:
            ambiguous.key = key
            break
        del fields[key]
    return ambiguous


def _constant(name: str) -> NoReturn:
    raise invalid("body", f"The body is not JSON, which has no {name}")


# msgspec would be a microsecond faster, but silently keeps the last of two equal keys.
_decode = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_constant).decode


def parse_body(body: bytes) -> dict[str, Any]:
    """A body that has passed `check_depth`. An empty one is {}."""
    try:
        # Windows tools write a byte-order mark, and PowerShell's `>` writes UTF-16.
        text = body.decode("utf-8" if body[:2] == b'{"' else json.detect_encoding(body))
        value = _decode(text) if text and not text.isspace() else {}
    except UnicodeDecodeError as error:
        raise invalid("body", f"The body is not UTF-8: see byte {error.start + 1}") from None
    except json.JSONDecodeError as error:
        fault = error.msg.removesuffix(" at").removesuffix(" starting")
        place = f"line {error.lineno}, column {error.colno}"
        detail = f"The body is not JSON: {fault[0].lower()}{fault[1:]} at {place}"
        raise invalid("body", detail) from None
    except ValueError:
        raise invalid("body", "The body has a number with too many digits") from None
    if not isinstance(value, dict):
        raise invalid("body", "The body must be a JSON object: {…}")
    return value


def parse_query(query: bytes) -> dict[str, Any]:
    """A query string. A parameter with no value is null, as a form's empty box means."""
    try:
        pairs = parse_qsl(query.decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise invalid("query", "The query string is not UTF-8") from None
    return _object([(name, value or None) for name, value in pairs])
