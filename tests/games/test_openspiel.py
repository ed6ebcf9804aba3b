"""OpenSpiel's Hearts as an outside judge of No Hearts and No Tricks.

Hearts makes the two of clubs lead, so the games agree only from the second card of a deal on.
"""

import random

import pytest

from cardtable.games.cards import BY_NAME, NAMES, by_suit, set_of
from cardtable.games.game import Deal
from cardtable.games.king.game import King
from cardtable.games.moves import Contract, Move, MoveKind

pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel has no wheel for this Python")

DEALS = 100
# OpenSpiel numbers a card rank * 4 + suit.
CARDS = [BY_NAME[f"{rank}{suit}"] for rank in [*range(2, 11), *"JQKA"] for suit in "CDHS"]
NO_PASS = 0


def dealt_by(hearts, rng):
    state = hearts.new_initial_state()
    state.apply_action(NO_PASS)
    order = rng.sample(range(52), 52)
    for action in order:
        state.apply_action(action)
    return state, tuple(set_of(CARDS[action] for action in order[seat::4]) for seat in range(4))


@pytest.mark.parametrize("contract", [Contract.NO_HEARTS, Contract.NO_TRICKS])
def test_legal_cards_and_trick_winners_agree(contract):
    hearts = pyspiel.load_game(
        "hearts",
        {
            "pass_cards": False,
            "no_pts_on_first_trick": False,
            "qs_breaks_hearts": False,
            "can_lead_any_club": True,
            "must_break_hearts": contract is Contract.NO_HEARTS,
        },
    )
    rng = random.Random(contract.value)
    compared = 0
    for _ in range(DEALS):
        state, hands = dealt_by(hearts, rng)
        deal = Deal(King().start(hands, [], state.current_player()), hands, hands)
        deal, _ = deal.after(deal.board.to_act, Move(MoveKind.DECLARE_CONTRACT, contract=contract))
        while deal.board.result is None:
            # The winner of a trick leads to the next, so this compares the winners too.
            seat = deal.board.to_act
            assert seat == state.current_player()
            actions = state.legal_actions()
            if deal.board.played:
                ours = [by_suit(move.cards)[0] for move in deal.knowledge(seat).legal_moves()]
                assert {NAMES[c] for c in ours} == {NAMES[CARDS[a]] for a in actions}
                compared += 1
            action = rng.choice(actions)
            state.apply_action(action)
            deal, _ = deal.after(seat, Move(MoveKind.PLAY, 1 << CARDS[action]))
    assert compared > 45 * DEALS
