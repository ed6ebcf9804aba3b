"""The common ways in which a good credential is spoilt on its way into a header or a message."""

import re

from cardtable.errors import Reason, Refusal

_SIGNS = (
    (re.compile(r"(?:\S+, ?)?bearer ", re.IGNORECASE), 'it came with "Bearer" twice'),
    (re.compile(r"b?[\"']"), "it is in quotes"),
    (
        re.compile(r"(?:undefined|null|None|nil|\[object \w+\])\Z|[$%{<]"),
        "it looks like a variable that was not set or not filled in",
    ),
    (re.compile(r"[\w.-]{1,63}:"), 'send an API key without the "tenant:" of its setting'),
)


def refuse_if_mangled(credential: str) -> None:
    """For what is not a known API key. No token looks like any of these."""
    for sign, cause in _SIGNS:
        if sign.match(credential):
            raise Refusal(Reason.BAD_CREDENTIAL, f"This credential is not accepted: {cause}")


def bare(credential: str, field: str) -> str:
    """A credential from a message's field, for which the advice about headers would mislead."""
    if not credential:
        raise Refusal(Reason.BAD_CREDENTIAL, f"No credential came: send it in {field}")
    if credential[:7].lower() == "bearer ":
        detail = f'This credential is not accepted: send {field} without "Bearer"'
        raise Refusal(Reason.BAD_CREDENTIAL, detail)
    return credential
