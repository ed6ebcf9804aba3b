"""Cards as people write them, and the limits on what a request may hold."""

import pytest

from tests.support.errors import invalid, refused
from tests.support.positions import king_lead, sasakki_lead
from tests.support.tables import KING, new_table


@pytest.mark.parametrize(
    ("card", "spellings"),
    [
        ("10H", ["10h", "TH", "th", "♥10", "10♥", "10♡", "♡10", "10♥️", "❤️10", "10❤"]),
        ("QS", [" qs ", "Q♠", "♤q", "Q♠️"]),
    ],
    ids=["10H", "QS"],
)
def test_a_card_is_read_as_people_write_it(portal, card, spellings):
    for spelling in spellings:
        reply = king_lead(portal).call(0, "Play", cards=[spelling])
        assert reply["events"][0]["moved"]["move"]["cards"] == [card], spelling


def test_an_unknown_card_is_refused_by_name(portal):
    table = king_lead(portal)
    for text in ["1H", "11H", "10X", "joker", "2C 2D", "♥", "<b>"]:
        with invalid("cards", "INVALID_CARD") as caught:
            table.call(0, "Play", cards=[text])
        assert text in caught.value.detail


@pytest.mark.parametrize("text", ["", "\0", "\n%zz", "🂡" * 10_000], ids=lambda text: repr(text[:4]))
def test_a_refusal_survives_any_text(portal, text):
    with invalid("cards", "INVALID_CARD") as caught:
        king_lead(portal).call(0, "Play", cards=[text])
    assert len(caught.value.detail) < 500


@pytest.mark.parametrize("rpc", ["Play", "Interrupt"])
@pytest.mark.parametrize("cards", [[], ["5C", "5C"], ["5C", "♣5"]], ids=str)
def test_no_cards_or_one_card_twice_is_malformed(portal, rpc, cards):
    with invalid("cards"):
        sasakki_lead(portal).call(0, rpc, cards=cards)


def test_a_two_is_a_card_that_no_sasakki_hand_holds(portal):
    with refused("CARD_NOT_IN_HAND"):
        sasakki_lead(portal).play(0, "2C")


SENDERS = {
    "playerId": lambda portal, text: new_table(portal, seats=[text]),
    "requestId": lambda portal, text: new_table(portal).deal(requestId=text),
    "entropy": lambda portal, text: new_table(portal).deal(entropy=text),
    "pool": lambda portal, text: portal.acting_as("ann").call("QuickJoin", game=KING, pool=text),
}


@pytest.mark.parametrize("field", SENDERS)
def test_an_id_is_up_to_128_printable_ascii_characters(portal, field):
    everything = "".join(map(chr, range(32, 127)))
    SENDERS[field](portal, f"x{everything}".ljust(128, "x"))
    for text in ["x" * 129, "ı", "a\tb", "a\n", "a\x7f", "a\0b"]:
        with invalid(field):
            SENDERS[field](portal, text)


def test_ids_that_differ_are_different_players(portal):
    players = ["a:b", "A:b", "{a}:b", 'a "b" %41']
    table = new_table(portal, seats=players)
    for seat, player in enumerate(players):
        assert table.view(seat)["you"]["seat"] == seat
        assert (
            portal.with_token(player).call("GetTable", tableId=table.id)["table"]["you"]["seat"]
            == seat
        )


def test_a_display_name_is_up_to_64_characters_of_any_script(portal):
    def seat(name):
        return new_table(portal, seats=[{"playerId": "ann", "displayName": name}]).view()["seats"][
            0
        ]

    for name in ["Rıfkı", "사사끼", "👩‍👩‍👧", "🂡" * 64, "<script>\"'\\", "a\u2028b"]:
        assert seat(name)["displayName"] == name
    for name in ["🂡" * 65, "a\nb", "a\0", "\x1b[31m", "a\x7f", "a\x85"]:
        with invalid("displayName"):
            seat(name)


def test_labels_have_their_limits(portal):
    most = {f"{number:02}".ljust(63, "ü"): "ü" * 255 for number in range(16)}
    assert new_table(portal, labels=most).view()["labels"] == most
    for labels in [most | {"more": ""}, {"k" * 64: ""}, {"": "v"}, {"k": "v" * 256}]:
        with invalid("labels"):
            new_table(portal, labels=labels)


def test_a_request_is_at_most_64_kib(portal):
    with invalid("labels"):
        portal.call("CreateTable", game=KING, labels={"k": "v" * 65_000})
    with refused("REQUEST_TOO_LARGE"):
        portal.call("CreateTable", game=KING, labels={"k": "v" * 65_537})
    assert portal.call("CreateTable", game=KING)["table"]["version"] == 1
