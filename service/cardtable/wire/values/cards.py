"""Cards, read as people write them."""

import re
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
    for written in ((name, "T", "0") if name == "10" else (name,))
    for spelling in (written + sign, sign + written)
}
# Unicode has a character for each card. Its rows go from spades to clubs, and have a knight.
_SPELLINGS |= {
    chr(0x1F0D0 - 16 * suit + column): 13 * suit + rank
    for suit in range(4)
    for rank, column in enumerate((*range(2, 12), 13, 14, 1))
}
# Spaces, the selectors that make a suit an emoji or keep it text, and what copying picks up.
_UNSEEN = re.compile("[\\s\ufe0e\ufe0f\ufeff\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069]")


def read_card(text: str, field: str) -> Card:
    card = BY_NAME.get(text)
    if card is None and (card := _spelt(text)) is None:
        advice = "write a rank (2 to 10, J, Q, K or A) and a suit (C, D, H or S), as in 10H or QS"
        words = text[: 4 * LONGEST_SPELLING].replace(",", " ").split()
        if sum(_spelt(word) is not None for word in words) > 1:
            advice = 'give each card as an item of its own, as in ["10H", "QS"]'
        elif strange := [c for c in text[:LONGEST_SPELLING] if c.isalpha() and not c.isascii()]:
            advice = f"it has a {unicodedata.name(strange[0], 'letter').lower()}, so {advice}"
        raise Refusal(Reason.INVALID_CARD, f"{quoted(text)} is not a card: {advice}", field=field)
    return card


def _spelt(text: str) -> Card | None:
    if len(text) > LONGEST_SPELLING:
        return None
    return _SPELLINGS.get(_UNSEEN.sub("", unicodedata.normalize("NFKC", text)).upper())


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
