"""The limits on callers' strings."""

import re

from cardtable.errors import invalid
from cardtable.wire.values import names

LONGEST_ID = 128
LONGEST_NOTE = 1_000

# Unicode's category Cc, and the lone surrogates that no encoding can carry.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def read_ascii(text: str, field: str) -> str:
    check_length(text, field, LONGEST_ID)
    if not (text.isascii() and text.isprintable()):
        raise invalid(field, f"{field} may hold only printable ASCII characters")
    return text


def read_player_id(text: str, field: str) -> str:
    if not text:
        raise invalid(field, f"{field} is empty: give the player's id")
    # HTTP trims a header, so such an id could not be named in cardtable-player.
    if text != text.strip(" "):
        raise invalid(field, f"{field} may not begin or end with a space")
    return read_ascii(text, field)


def read_display_name(text: str, field: str = "displayName") -> str:
    check_length(names.FAR_REACHING.sub("", text), field, names.LONGEST_DISPLAY_NAME)
    if _CONTROL.search(text):
        raise invalid(field, f"{field} may not hold control characters")
    return names.cleaned(text)


def read_note(text: str) -> str:
    check_length(text, "note", LONGEST_NOTE)
    if set(_CONTROL.findall(text)) - set("\t\r\n"):
        raise invalid("note", "note may hold no control characters but tabs and line breaks")
    return text


def clean_display_name(text: str) -> str:
    """Fit a name from a token, whose player cannot be asked to correct it."""
    return names.cleaned(_CONTROL.sub("", text))


def check_length(text: str, field: str, most: int) -> None:
    if len(text) > most:
        raise invalid(field, f"{field} has {len(text)} characters, and the limit is {most}")
