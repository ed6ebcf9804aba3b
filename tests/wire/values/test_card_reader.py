import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardtable.errors import Reason, Refusal
from cardtable.games.cards import NAMES
from cardtable.wire.values.cards import read_card, read_cards

SIGNS = {"C": "Cc♣♧", "D": "Dd♦♢", "H": "Hh♥♡❤", "S": "Ss♠♤"}
NEAR_MISSES = st.text("0123456789TJQKAtjqkaCDHScdhs♥♠ \t\ufe0f\x00", max_size=5)


@given(st.sampled_from(NAMES), st.data())
def test_every_spelling_is_read_as_its_card(name, data):
    def one_of(*choices):
        return data.draw(st.sampled_from(choices))

    rank = one_of("10", "T", "t") if name[:-1] == "10" else one_of(name[0], name[0].lower())
    suit = one_of(*SIGNS[name[-1]]) + one_of("", "\ufe0f", "\ufe0e")
    text = one_of("", " ", "\u00a0") + one_of(rank + suit, suit + rank) + one_of("", " ", "\n")
    assert NAMES[read_card(text, "cards")] == name


@given(st.lists(NEAR_MISSES | st.text(max_size=60) | st.sampled_from(NAMES), max_size=4))
def test_any_text_is_as_many_cards_or_a_short_printable_refusal(texts):
    try:
        cards, refusal = read_cards(texts, "cards"), None
    except Refusal as error:
        refusal = error
    if refusal:
        assert refusal.reason in (Reason.INVALID_CARD, Reason.INVALID_REQUEST)
        assert refusal.metadata == {"field": "cards"}
        assert refusal.detail.isprintable()
        assert len(refusal.detail) < 600
    else:
        assert cards.bit_count() == len(texts) > 0


def test_each_of_unicodes_playing_cards_is_read_as_its_name_says():
    ranks = "TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING ACE"
    suits = ("CLUBS", "DIAMONDS", "HEARTS", "SPADES")
    names = [f"PLAYING CARD {rank} OF {suit}" for suit in suits for rank in ranks.split()]
    assert [read_card(unicodedata.lookup(name), "") for name in names] == list(range(52))


@pytest.mark.parametrize("text", ["10 H", "♥ 10", "0H", "１０Ｈ", "\u200e10♥\u200b", "\ufeff10H"])
def test_a_card_as_keyboards_and_copying_leave_it(text):
    assert NAMES[read_card(text, "cards")] == "10H"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("2C, 2D", "an item of its own"), ("КH", "cyrillic capital letter ka"), ("🂬", "a rank")],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(Refusal) as caught:
        read_card(text, "cards")
    assert cause in caught.value.detail
