"""Reading a user's seed: what is forgiven, and how mistakes are reported."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardtable.games.cards import FULL_PACK, OF_SUIT, named
from cardtable.seeding.catalog import DIRECTORY
from cardtable.seeding.hands import Wish, filled
from cardtable.seeding.nodes import PositionError
from cardtable.seeding.position import read_position

KING, SASAKKI = "game: king\n", "game: sasakki\n"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("", 1, "the file is empty"),
        ("- king", 1, 'expected "name: value" pairs'),
        ("description: x", 1, "game is not set"),
        ("game: poker", 1, "GAME_KING, GAME_SASAKKI"),
        (KING + "hand: [KS]", 2, "did you mean hands?"),
        (KING + "game: king", 2, "given twice"),
        (KING + "firstSeat: 1\nfirst_seat: 2", 3, "given twice"),
        (KING + "---\n" + KING, 3, "a file holds one position"),
        (KING + "hands:\n\t0: KS", 3, "use spaces, not tabs"),
        (KING + "moves: [KS\nyou: 1", 3, "from line 2"),
        (KING + "description: a: b", 2, "not valid YAML"),
        (KING + "# é\nyou: \x07", 3, "stray control character"),
        (KING + "hands: &a [*a]", 2, "cannot use aliases"),
        (KING + "moves: " + "[" * 100 + "]" * 100, 2, "nested over 16 deep"),
        (KING + "dealCount: 21", 2, "dealCount must be 1 to 20"),
        (KING + "sasakkiRules: {}", 2, "does not apply to King"),
        (KING + "kingRules:\n  mustRaiseTrumps: true", 3, "did you mean mustRaiseTrump?"),
        (KING + "kingRules: {noEarlyTrumps: maybe}", 2, "true or false"),
        (SASAKKI + "timing:\n  botDelay: 1s\n  revealWindow: 11s", 4, "at most 10s"),
        (SASAKKI + "timing: {turnTimeout: 1:30}", 2, "a duration in seconds"),
        (KING + "firstSeat: 4", 2, "a number from 0 to 3"),
        (KING + "hands:\n  0: KS\n  1: KX", 4, '"KX" is not a card'),
        (KING + "hands:\n  0: KS\n  1: ks", 4, "seat 0 already has KS"),
        (KING + "hands: [KS K♠]", 2, "KS is named twice"),
        (KING + "hands: [2C-AC 2D]", 2, "13 cards, not 14"),
        (KING + "hands: [2C-5D]", 2, "is no run"),
        (KING + "hands: [KS, no clubz]", 2, '"clubz" is not clubs'),
        (KING + "hands: [no clubs, no clubs, no clubs, no clubs]", 2, "cannot be dealt"),
        (KING + "hands: [2C, 3C, 4C, 5C, 6C]", 2, "4 seats, not 5"),
        (SASAKKI + "hands: [2C]", 2, "Sasakki's pack has no 2C"),
        (KING + "moves: no-king", 2, "expected a list"),
        (KING + "moves:\n- no-queen", 3, "did you mean no-queens?"),
        (KING + "moves:\n- trump", 3, "names a trump suit"),
        (KING + "moves:\n- pass", 3, "you cannot pass in King"),
        (KING + "moves:\n- 4 plays KS", 3, "a seat from 0 to 3"),
        (SASAKKI + "moves:\n- 2 interupts 8C 8D", 3, "did you mean interrupts?"),
        (KING + "firstSeat: 0\nhands: [KS, AS]\nmoves:\n- no-king\n- AS", 6, "do not hold AS"),
        (KING + "moves:\n- no-tricks\n- play on 53", 4, "over after 52 of these 53"),
        (KING + "moves:\n- play on\n- KS", 4, "the deal is over"),
        (SASAKKI + "earlier: 4", 2, "at most 3 deals"),
        (KING + "earlier:\n- no-king\n- no-king\n- no-king", 5, "already been played twice"),
        (KING + "expect:\n  refused: {KS: MUST_FOLLOW}", 3, "did you mean MUST_FOLLOW_SUIT?"),
        (KING + "expect:\n  table: {king: {trik: []}}", 3, "did you mean trick?"),
    ],
)
def test_a_mistake_is_reported_with_its_line(text, line, message):
    with pytest.raises(PositionError, match=rf"^mine\.yaml:{line}: ") as caught:
        read_position(text, "mine.yaml")
    assert message in str(caught.value)


def test_other_spellings_give_the_same_seed():
    plain = """
        game: king
        kingRules: {mustRaiseTrump: true}
        firstSeat: 0
        hands:
          0: 10H JH QH
          1: 2H, no clubs or spades
        moves: [no-last-two, 10H, 2H]
    """
    other = """{
        "Game": "GAME_KING", "king_rules": {"must-raise-trump": Yes}, "first seat": "0",
        "hands": [["♥10", "jh", "Q♡"], "2h\u00a0no Spades, no clubs"],
        "moves": ["0 Declares No Last 2", "plays TH", "1 2♥️"]
    }"""
    one, two = (read_position(text, "mine.yaml") for text in (plain, other))
    assert one.settings == two.settings
    assert [step[1:] for step in one.steps] == [step[1:] for step in two.steps]


def test_words_and_numbers_stay_as_written():
    seed = read_position(
        KING + "description: no\nlabels: {on: 010, round: 1.10, at: 1:30}", "a.yaml"
    )
    assert seed.description == "no"
    assert dict(seed.settings.labels) == {"on": "010", "round": "1.10", "at": "1:30"}


def test_the_cards_that_fill_a_hand_never_change():
    assert read_position(KING + "hands: [KS, no clubs]", "a.yaml").steps[0].hands[:2] == (
        named("7C 10C KC AC 5D 6D 9D 6H KH AH 5S JS KS"),
        named("4D 7D 8D JD KD AD 3H 5H 8H JH 6S 10S QS"),
    )


@given(st.permutations(range(52)), st.integers(0, 13))
def test_hands_are_filled_whenever_they_can_be(order, named_count):
    """The wishes are made from a real deal, so at least that one grants them."""
    wishes = []
    for seat in range(4):
        hand = sorted(order[seat * 13 : seat * 13 + 13], key=lambda card: (card // 13 + seat) % 4)
        rest = sum(1 << card for card in hand[named_count:])
        barred = sum(suit for suit in OF_SUIT if not suit & rest)
        wishes.append(Wish(sum(1 << card for card in hand[:named_count]), barred))
    hands = filled(FULL_PACK, 1, wishes)
    assert sum(hands) == FULL_PACK
    for hand, wish in zip(hands, wishes, strict=True):
        assert hand.bit_count() == 13
        assert hand & wish.cards == wish.cards
        assert not hand & ~wish.cards & wish.barred


@settings(max_examples=300)
@given(
    name=st.sampled_from(["king-no-tricks", "sasakki-fourth-card-on-offer", "king-match-tied"]),
    at=st.integers(0, 450),
    length=st.integers(0, 12),
    noise=st.text(":-,[]{}#\n\"'&*!|>? 0123456789KSx²٣\x00", max_size=3),
)
def test_a_garbled_seed_is_read_or_refused_but_never_crashes(name, at, length, noise):
    text = (DIRECTORY / f"{name}.yaml").read_text("utf-8")
    with contextlib.suppress(PositionError):
        assert read_position(text[:at] + noise + text[at + length :], "a.yaml").steps


def test_play_on_never_claims_a_redeal():
    text = """
        game: king
        kingRules: {redealWithoutHonours: true}
        firstSeat: 0
        hands: [AC, 2C 3C 2D-7D 2H-4H 9S 10S]
        moves: [trump spades, AC, play on]
    """
    assert len(read_position(text, "mine.yaml").steps) == 2 + 52


def test_an_earlier_deal_that_is_void_is_dealt_again_with_other_cards(monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr("cardtable.games.king.redeals.queens_are_split", lambda *_: next(verdicts))
    text = "game: king\nkingRules: {redealSplitQueens: true}\nearlier: [0 declares no-queens]"
    steps = read_position(text, "mine.yaml").steps
    assert len({step.hands for step in steps if hasattr(step, "hands")}) == 3
