"""SuggestMove."""

import pytest

from tests.support.errors import refused
from tests.support.positions import king_lead, sasakki_lead, without
from tests.support.tables import GAMES, SASAKKI, new_table


@pytest.mark.parametrize("game", GAMES)
def test_suggestions_are_legal_and_can_play_a_deal(portal, game):
    table = new_table(portal, game)
    view = table.deal()["table"]
    while not view["dealResults"]:
        seat = view["toAct"]
        move = table.call(seat, "SuggestMove")["move"]
        assert move in table.view(seat)["you"]["legalMoves"]
        view = table.move(seat, move)["table"]
    assert [seat["botMoveCount"] for seat in view["seats"]] == [0] * 4


def test_a_suggestion_changes_nothing(portal):
    table = king_lead(portal)
    before = table.view()
    assert portal.with_token("ann").call("SuggestMove", tableId=table.id)["move"]["cards"]
    assert without(table.view()) == without(before)


@pytest.mark.parametrize("game", GAMES)
def test_a_suggestion_owes_nothing_to_the_other_hands(portal, game):
    first = new_table(portal, game)
    first.deal(firstSeat=0)
    own, *others = [" ".join(first.view(seat)["you"]["hand"]) for seat in range(4)]
    second = new_table(portal, game)
    second.deal(own, *others[1:], others[0], firstSeat=0)
    assert first.call(0, "SuggestMove") == second.call(0, "SuggestMove")


def test_a_player_with_no_move_is_told_why(portal):
    with refused("WRONG_PHASE"):
        new_table(portal, SASAKKI).call(0, "SuggestMove")
    with refused("NOT_YOUR_TURN"):
        king_lead(portal).call(1, "SuggestMove")


def test_out_of_turn_it_suggests_the_interrupt_or_nothing(portal):
    table = sasakki_lead(portal)
    table.play(0, "8C")
    interrupt = {"kind": "MOVE_KIND_INTERRUPT", "cards": ["8D", "8H"]}
    assert table.call(2, "SuggestMove") in [{"move": interrupt}, {}]
