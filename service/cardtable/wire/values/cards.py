"""Cards, read as people write them."""

import unicodedata
from collections.abc import Sequence

from cardtable.errors import Reason, Refusal, invalid, quoted
from cardtable.games.cards import BY_NAME, NAMES, RANK_NAMES, Card, Cards

SUIT_SIGNS = ("C♣♧", "D♦♢", "H♥♡❤", "S♠♤")
LONGEST_SPELLING = 32

_SPELLINGS = {
    spelling: 13 * suit + rank
    for suit, signs in enumerate(SUIT_SIGNS)
    for sign in signs
    for rank, name in enumerate(RANK_NAMES)
    for written in ((name, "T") if name == "10" else (name,))
    for spelling in (written + sign, sign + written)
}
# The selectors that make a suit an emoji, or keep it text.
_VARIATIONS = dict.fromkeys(map(ord, "\ufe0e\ufe0f"))


def read_card(text: str, field: str) -> Card:
    card = BY_NAME.get(text)
    if card is None and len(text) <= LONGEST_SPELLING:
        plain = unicodedata.normalize("NFKC", text).translate(_VARIATIONS)
        card = _SPELLINGS.get(plain.strip().upper())
    if card is None:
        raise Refusal(
            Reason.INVALID_CARD,
            f"{quoted(text)} is not a card: write a rank (2 to 10, J, Q, K or A) and a suit "
            "(C, D, H or S), as in 10H or QS",
            field=field,
        )
    return card


def read_cards(texts: Sequence[str], field: str) -> Cards:
    if not texts:
        raise invalid(field, f"{field} is empty: name at least one card")
    cards = 0
    for text in texts:
        card = read_card(text, field)
        if cards >> card & 1:
            raise invalid(field, f"{field} names {NAMES[card]} twice")
        cards |= 1 << card
    return cards
