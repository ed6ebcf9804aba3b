"""The shuffle, against a fixed vector and an implementation that shares no code with it."""

import hashlib

from hypothesis import given, settings
from hypothesis import strategies as st

from cardtable.games.cards import named, names_of
from cardtable.games.king.game import King
from cardtable.games.sasakki.game import Sasakki
from cardtable.games.shuffle import commitment, shuffled_hands


def hmac_sha256(key, message):
    """As RFC 2104 defines it."""
    inner, outer = (bytes(byte ^ pad for byte in key.ljust(64, b"\0")) for pad in (0x36, 0x5C))
    return hashlib.sha256(outer + hashlib.sha256(inner + message).digest()).digest()


def test_the_vector_in_the_docs():
    """Made with `openssl dgst` and `sort`, as docs/records.md shows."""
    seed = bytes(range(32))
    assert commitment(seed) == "630dcd2966c4336691125448bbb25b4ff412a49c732db2c8abc1b8581bd710dd"
    assert shuffled_hands(King.pack, seed, "lucky") == (
        named("5D 9D QD QS 5H 7H 4C 2H 3C 10C AC 3D 8H"),
        named("JH KS 6H 6D 4H QC 7D 9S 10H 4D JS 2S AS"),
        named("8D 6S AD 3H JC QH JD 9C 10D 5C AH 3S 8S"),
        named("8C 6C 10S 2C 7C KD 2D 5S 4S 9H KC 7S KH"),
    )


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(
    seed=st.binary(min_size=32, max_size=32),
    entropy=st.text(st.characters(min_codepoint=32, max_codepoint=126), max_size=128),
)
def test_an_independent_shuffle_deals_the_same_hands(seed, entropy):
    for game, lowest in ((King, 2), (Sasakki, 3)):
        pack = [f"{rank}{suit}" for rank in [*range(lowest, 11), *"JQKA"] for suit in "SHDC"]
        pack.sort(key=lambda card: hmac_sha256(seed, f"{entropy}:{card}".encode()))
        size = len(pack) // 4
        expected = [set(pack[start : start + size]) for start in range(0, len(pack), size)]
        hands = shuffled_hands(game.pack, seed, entropy)
        assert [set(names_of(hand)) for hand in hands] == expected
