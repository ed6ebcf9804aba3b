"""No display name is invisible or reorders its neighbours, and real ones are left alone."""

import unicodedata
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardtable.runtime.access.tokens import caller_from_claims
from cardtable.tables.table import Seat
from cardtable.wire import requests
from cardtable.wire.gen import service_pb2 as pb
from cardtable.wire.values.text import clean_display_name, read_display_name
from tests.games.matches import GAMES, ONLOOKER, Match

REAL = {
    "Turkish": "Rıfkı Çağrı",
    "Arabic": "عبد\u200cالله مُحَمَّد",
    "Hebrew with a mark": "דָּוִד (2)\u200f",
    "Persian": "علی\u200cرضا",
    "Sinhala": "ශ්\u200dරී",
    "Malayalam, ending in a joiner": "മോഹന്\u200d",
    "Mongolian": "ᠨᠠᠷ\u180eᠠ\u202fᠶᠢᠨ ᠭ\u180bᠠ",
    "Korean": "사사끼 ㅋㅋ",
    "Korean jamo with a filler": "\u1100\u1160\u115f\u1161",
    "Khmer": "សុខ\u200bសាន្ត",
    "Japanese variant": "葛\U000e0100城\u3000花",
    "Vietnamese, decomposed": "Nguye\u0302\u0303n",
    "family": "👩\u200d👩\u200d👧",
    "Scotland": "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    "selectors": "❤\ufe0f 1\ufe0f\u20e3 🇹🇷 👍🏽",
    "a recent emoji": "\U0001fae9",
}
INVISIBLE = [
    *"\u200b\u3164\u115f\u1160\uffa0\u2800\u00ad\u034f\u180e\u2060\ufeff\ufe0f\u0301\u17b4",
    *" \u00a0\u3000\u2028\u2029\u200f\u202e\U000e0041\U000e0fff\U0001d159",
    "\u200d \u3164\u200c",
]
REORDERING = {
    "Ann\u2069\u202e": "Ann",
    "\u2068" + "n" * 64 + "\u2069": "n" * 64,
    "\u202bעלי": "עלי",
    "Ann\u200f": "Ann",
    "\u061c12": "12",
    "Ann\u2029علي": "Ann علي",
}
CASES = {name: name for name in REAL.values()} | dict.fromkeys(INVISIBLE, "") | REORDERING


def seated(name, **who):
    return requests.read_seats([pb.SeatAssignment(display_name=name, **who)])[0]


def stored_by_an_earlier_release(name):
    match = Match(GAMES["king"][0], Random(0))
    match.table = match.table.seating(0, Seat("ann", name))
    return pb.PlayResponse.FromString(match.reply(ONLOOKER).binary()).table.seats[0]


WAYS_IN = {
    "a player's seat": lambda name: seated(name, player_id="ann"),
    "a bot's seat": lambda name: seated(name, bot="BOT_STEADY"),
    "joining": lambda name: requests.read_join(pb.JoinTableRequest(display_name=name)),
    "a new token, as a guest's is": lambda name: requests.read_token_request(
        pb.IssueTokenRequest(player_id="ann", display_name=name)
    ),
    "any token's claim": lambda name: caller_from_claims(
        "acme", {"sub": "ann", "exp": 1, "name": name}, 0
    ),
    "storage": stored_by_an_earlier_release,
}


@pytest.mark.parametrize("way_in", WAYS_IN.values(), ids=WAYS_IN)
def test_a_name_is_cleaned_however_it_comes(way_in):
    assert {name: way_in(name).display_name for name in CASES} == CASES


def test_a_name_that_is_cut_short_still_shows_something():
    assert clean_display_name("\u200b" * 64 + "Ann") == ""


def test_no_character_that_steers_the_bidirectional_algorithm_is_left():
    steering = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI", "B"}
    found = "".join(c for c in map(chr, range(0x10000)) if unicodedata.bidirectional(c) in steering)
    assert clean_display_name(f"علي{found}") == "علي "


@given(st.text(st.sampled_from("".join(CASES)) | st.characters(), max_size=70))
def test_a_clean_name_is_accepted_as_it_is(text):
    name = clean_display_name(text)
    assert read_display_name(name) == name
