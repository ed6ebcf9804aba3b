"""King as a client sees it. The rules have their own tests; these check what reaches the wire."""

import pytest

from tests.support.errors import invalid, refused
from tests.support.positions import KING_HANDS, king_lead, without
from tests.support.tables import RANKS, kinds, new_table, of_kind

PENALTIES = [
    f"CONTRACT_NO_{name}" for name in ["TRICKS", "HEARTS", "QUEENS", "BOYS", "LAST_TWO", "KING"]
]
SUITS = [f"SUIT_{name}" for name in ["CLUBS", "DIAMONDS", "HEARTS", "SPADES"]]
CLUBS = " ".join(rank + "C" for rank in RANKS)


def trump(suit):
    return {"contract": "CONTRACT_TRUMP", "trumpSuit": suit}


def test_the_declarer_alone_has_moves_and_they_are_the_contracts(portal):
    table = new_table(portal)
    table.deal(*KING_HANDS)
    declaration = {"kind": "MOVE_KIND_DECLARE_CONTRACT", "cards": []}
    choices = [{"contract": penalty} for penalty in PENALTIES] + [trump(suit) for suit in SUITS]
    moves = table.view(0)["you"]["legalMoves"]
    assert len(moves) == 10
    assert all(declaration | choice in moves for choice in choices)
    assert table.view(1)["you"]["legalMoves"] == []
    assert "contract" not in table.view()["king"]


def test_a_trick_is_shown_as_it_is_played(portal):
    table = king_lead(portal)
    table.play(0, "2C")
    king = table.play(1, "4C")["table"]["king"]
    assert king["trick"] == [{"seat": 0, "card": "2C"}, {"seat": 1, "card": "4C"}]
    table.play(2, "5C")
    reply = table.play(3, "AC")
    cards = ["2C", "4C", "5C", "AC"]
    assert kinds(reply["events"]) == ["moved", "trickWon"]
    assert of_kind("trickWon", reply["events"]) == [{"seat": 3, "cards": cards, "points": -50}]
    view = reply["table"]
    assert view["king"] == {
        "declarer": 0,
        "contract": "CONTRACT_NO_TRICKS",
        "trick": [],
        "lastTrick": {"cards": cards, "winner": 3, "leader": 0},
        "tricksWon": [0, 0, 0, 1],
        "points": [0, 0, 0, -50],
        "penaltiesLeft": [2, 3, 3, 3],
        "trumpsLeft": [2, 2, 2, 2],
        "contractsLeft": [
            {"contract": penalty, "count": 1 if penalty == "CONTRACT_NO_TRICKS" else 2}
            for penalty in PENALTIES
        ],
    }
    assert [(seat["cardCount"], seat["score"]) for seat in view["seats"]] == [(12, 0)] * 4
    assert (view["toAct"], view["turnNumber"]) == (3, 6)


def test_a_finished_deal_stays_on_the_table_until_the_next(portal):
    table = new_table(portal)
    table.deal(CLUBS, "KH", firstSeat=0)
    table.call(0, "DeclareContract", contract="CONTRACT_NO_KING")
    view = table.play_deal()
    assert view["status"] == "TABLE_STATUS_READY"
    assert view["dealResults"] == [
        {
            "dealNumber": 1,
            "scores": [-320, 0, 0, 0],
            "king": {"declarer": 0, "contract": "CONTRACT_NO_KING"},
        }
    ]
    assert [seat["score"] for seat in view["seats"]] == view["king"]["points"] == [-320, 0, 0, 0]
    assert [seat["cardCount"] for seat in view["seats"]] == [12] * 4
    assert (len(view["you"]["hand"]), view["you"]["legalMoves"]) == (12, [])
    assert "toAct" not in view
    with refused("WRONG_PHASE"):
        table.play(0, table.view(0)["you"]["hand"][0])
    king = table.deal()["table"]["king"]
    assert (king["declarer"], king["points"]) == (1, [0] * 4)
    assert king.keys().isdisjoint({"contract", "lastTrick"})


@pytest.mark.parametrize(
    ("reason", "declaration", "hands", "cards", "advice"),
    [
        ("MUST_FOLLOW_SUIT", {"contract": PENALTIES[0]}, ["2C", "4C 4D"], ["2C", "4D"], "4C"),
        ("MUST_PLAY_PENALTY_CARD", {"contract": PENALTIES[2]}, ["AC", "QC 3C"], ["AC", "3C"], "QC"),
        ("MUST_TRUMP", trump("SUIT_SPADES"), [CLUBS, "2D 2S"], ["2C", "2D"], "2S"),
        ("MUST_RAISE_TRUMP", trump("SUIT_CLUBS"), ["5C", "3C 9C"], ["5C", "3C"], "9C"),
        ("LEAD_NOT_ALLOWED", {"contract": PENALTIES[1]}, ["2H 2C"], ["2H"], "heart"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_rule_has_its_reason_and_advice(portal, reason, declaration, hands, cards, advice):
    table = new_table(portal, kingRules={"mustRaiseTrump": True})
    table.deal(*hands, firstSeat=0)
    table.call(0, "DeclareContract", **declaration)
    for seat, card in enumerate(cards[:-1]):
        table.play(seat, card)
    seat = len(cards) - 1
    before = table.view(seat)
    with refused(reason) as caught:
        table.play(seat, cards[-1])
    assert advice.lower() in caught.value.detail.lower()
    assert [cards[-1]] not in [move["cards"] for move in before["you"]["legalMoves"]]
    assert without(table.view(seat)) == without(before)


def test_a_declaration_is_checked(portal):
    table = new_table(portal, kingRules={"noEarlyTrumps": True})
    table.deal(*KING_HANDS)
    with refused("CONTRACT_NOT_AVAILABLE"):
        table.call(0, "DeclareContract", **trump("SUIT_CLUBS"))
    for field, fields in [
        ("contract", {}),
        ("contract", {"contract": "CONTRACT_UNSPECIFIED"}),
        ("contract", {"contract": 99}),
        ("trumpSuit", {"contract": "CONTRACT_TRUMP"}),
        ("trumpSuit", trump("SUIT_UNSPECIFIED")),
        ("trumpSuit", {"contract": PENALTIES[0], "trumpSuit": "SUIT_CLUBS"}),
    ]:
        with invalid(field):
            table.call(0, "DeclareContract", **fields)
    with refused("NOT_YOUR_TURN"):
        table.call(1, "DeclareContract", contract=PENALTIES[0])
    table.call(0, "DeclareContract", contract=PENALTIES[0])
    with refused("WRONG_PHASE"):
        table.call(0, "DeclareContract", contract=PENALTIES[1])


def test_a_play_is_one_card(portal):
    with invalid("cards"):
        king_lead(portal).play(0, "2C 2D")
