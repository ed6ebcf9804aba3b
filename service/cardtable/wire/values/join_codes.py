"""Join codes, read as people type them."""

import unicodedata

from cardtable.errors import invalid, quoted
from cardtable.wire.values.text import LONGEST_ID, check_length

# Without 0 O Q, 1 I L, 2 Z, 5 S, 6 G, 8 B and U V, which are taken for each other.
ALPHABET = "3479ACDEFHJKMNPRTWXY"
LENGTH = 8
# Spaces, dashes, and the invisible marks that come along when a code is copied from a chat.
_SKIPPED = ("Zs", "Pd", "Cf", "Cc")


def read_join_code(text: str, field: str = "code") -> str:
    check_length(text, field, LONGEST_ID)
    plain = unicodedata.normalize("NFKC", text)
    code = "".join(c for c in plain if unicodedata.category(c) not in _SKIPPED).upper()
    if len(code) != LENGTH or not code.isalnum():
        raise invalid(field, f"A join code is {LENGTH} letters and digits, and not {quoted(text)}")
    return code
