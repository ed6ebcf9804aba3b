"""The bytes of a request body or a query string, as Python values."""

import json
import re
from contextlib import suppress
from itertools import accumulate
from typing import Any, NoReturn
from urllib.parse import parse_qsl

import msgspec

from cardtable.errors import Reason, Refusal, invalid

MAX_DEPTH = 32
MAX_VALUES = 500
"""Counted as commas and opening brackets. Without boards, no valid request has a fifth as many."""
MAX_VALUES_WITH_BOARDS = 5_000
"""The 64 boards of the longest match have under 4,000."""

_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEP = dict(zip(b"[{]}", (1, 1, -1, -1), strict=True))
_top_level = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode

# What a body that is not JSON has at its fault, or at its start, and what that points to.
_CAUSES = (
    (r"[“”„‘’]", "use straight quotes, not curly ones"),
    (r"'", "use double quotes; Windows' cmd passes single ones on"),
    (r"(?<=\{)\w+:", "put names in double quotes, which a shell may have removed"),
    (r"(?<=\{)\\\"", "its quotes are escaped once too often"),
    (r"/[/*]|#", "JSON has no comments"),
    (r"```", "take out the Markdown fence"),
    (r"\A(?:[\w.]{1,64}=|--)", "it looks like a form, so send the fields as a JSON object"),
    (r"[\xa0\u200b\u3000\ufeff]", "that is an invisible character, not a space"),
)


class Parameter(str):
    """Text from a query string or an object's key, where even true and false have to be text."""

    __slots__ = ()


class Ambiguous(dict[str, Any]):
    """An object that has a key twice. It is refused later, where its place is known."""

    key: str


def check_depth(body: bytes, most_values: int = MAX_VALUES) -> None:
    """Refuse JSON that is nested too deep, without parsing it."""
    if body.count(b"{") + body.count(b"[") <= MAX_DEPTH:
        return
    outline = _outline(body.decode(json.detect_encoding(body), "replace"), most_values)
    # `parse_body` never gets further than this.
    brackets = outline.translate(None, _NOT_BRACKETS)[: 2 * most_values + 1]
    if max(accumulate(map(_STEP.__getitem__, brackets)), default=0) > MAX_DEPTH:
        detail = f"The request's JSON is nested more than {MAX_DEPTH} deep"
        raise Refusal(Reason.REQUEST_TOO_LARGE, detail, limit="depth")


def _outline(text: str, most_values: int) -> bytes:
    """The text without its strings, up to where it surely has too many values or is not JSON."""
    unescaped = text.encode().replace(b"\\\\", b"__").replace(b'\\"', b"__")
    most_quotes = 4 * (most_values + 2)
    return b"".join(unescaped.split(b'"', most_quotes)[:most_quotes:2])


def _check_values(text: str, most: int) -> None:
    """Reading a value costs microseconds, and 64 KiB can hold 30,000."""
    if len(text) <= most or sum(map(_outline(text, most).count, b",[{")) <= most:
        return
    field = "body"
    if text.count(":") <= MAX_VALUES:
        with suppress(msgspec.DecodeError, RecursionError, ValueError):
            fields = _top_level(text)
            longest = max(fields, key=lambda name: len(fields[name]))
            field = longest if re.fullmatch(r"\w{1,64}", longest, re.ASCII) else field
    raise invalid(field, f"{field} has too many values: a request holds at most {most}")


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


def parse_body(body: bytes, most_values: int = MAX_VALUES) -> dict[str, Any]:
    """A body that has passed `check_depth`. An empty one is {}."""
    if most_values > MAX_VALUES:
        check_depth(body, most_values)
    try:
        text = body.decode(json.detect_encoding(body))
        _check_values(text, most_values)
        value = _decode(text) if text and not text.isspace() else {}
    except UnicodeDecodeError as error:
        cause = f"see byte {error.start + 1}. Encode it as UTF-8, not in a Windows or ISO code page"
        if body.startswith((b"\x1f\x8b", b"\x78\x9c", b"\x28\xb5\x2f\xfd")):
            cause = "it is compressed, so send it with no Content-Encoding"
        raise invalid("body", f"The body is not UTF-8: {cause}") from None
    except json.JSONDecodeError as error:
        raise invalid("body", f"The body is not JSON: {_fault(error)}") from None
    except ValueError:
        raise invalid("body", "The body has a number with too many digits") from None
    if not isinstance(value, dict):
        twice = isinstance(value, str) and value.startswith("{")
        cause = ", not a string that holds one: it was encoded twice" if twice else ": {…}"
        raise invalid("body", f"The body must be a JSON object{cause}")
    return value


def _fault(error: json.JSONDecodeError) -> str:
    what = error.msg.removesuffix(" at").removesuffix(" starting")
    fault = f"{what[0].lower()}{what[1:]} at line {error.lineno}, column {error.colno}"
    return fault + likely_cause(error)


def likely_cause(error: json.JSONDecodeError) -> str:
    """A clause to add to the report of a syntax error, or ""."""
    text, at = error.doc, error.pos
    if text.startswith(("]", "}"), at) and text[:at].rstrip().endswith(","):
        return "; take out the comma before it"
    return next((f"; {cause}" for sign, cause in _CAUSES if re.compile(sign).match(text, at)), "")


def parse_query(query: bytes) -> dict[str, Any]:
    """A query string. A parameter with no value is null, as a form's empty box means."""
    parameters = list(filter(None, query.split(b"&")))
    if len(parameters) > MAX_VALUES:
        raise invalid("query", f"The query string has more than {MAX_VALUES} parameters")
    try:
        pairs = parse_qsl(b"&".join(parameters).decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise invalid("query", "The query string is not UTF-8") from None
    return _object([(name, Parameter(value) if value else None) for name, value in pairs])
