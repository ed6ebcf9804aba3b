"""Display names, cleaned so that none is invisible or reorders the text beside it.

Joiners, selectors, tags and the zero-width space stay in a name that shows anything, since real
scripts and emoji are spelt with them.
"""

import re
from unicodedata import bidirectional, category

LONGEST_DISPLAY_NAME = 64

# These act on whatever follows the name: direction embeddings, overrides and isolates, the old
# shaping switches, and annotations.
FAR_REACHING = re.compile("[\u202a-\u202e\u2066-\u206f\ufff9-\ufffb]")
# This would end the isolation that a careful front end puts around a name.
_PARAGRAPH_SEPARATOR = "\u2029"
# Each acts as an unseen letter, which only a name with right-to-left letters has a use for.
_DIRECTION_MARK = re.compile("[\u061c\u200e\u200f]")
# Letters, symbols and unassigned code points that are drawn as nothing.
_BLANK = re.compile(
    "[\u115f\u1160\u2065\u2800\u3164\uffa0\ufff0-\ufff8\ufffc"
    "\U00013441\U00013442\U0001d159\U000e0000-\U000e0fff]"
)
_SHOWS_NOTHING_ALONE = frozenset({"Cf", "Me", "Mn", "Zl", "Zs"})


def cleaned(text: str) -> str:
    """The text has no control characters. One that shows nothing becomes "", which is no name."""
    if text.isascii():
        name = text[:LONGEST_DISPLAY_NAME]
        return "" if name.isspace() else name
    name = FAR_REACHING.sub("", text)[:LONGEST_DISPLAY_NAME]
    name = name.replace(_PARAGRAPH_SEPARATOR, " ")
    unmarked = _DIRECTION_MARK.sub("", name)
    if _SHOWS_NOTHING_ALONE.issuperset(map(category, _BLANK.sub("", name))):
        return ""
    return unmarked if {"R", "AL"}.isdisjoint(map(bidirectional, unmarked)) else name
