"""Claiming a redeal, and replaying the void deal, with every client."""

import pytest

from cardtable_client import Hand, KingRules, Move, MoveKind, VoidCause
from tests.clients.calls.test_calls import legal
from tests.clients.kit import create
from tests.games.void_deals import NO_HONOURS
from tests.support.tables import KING, stack


@pytest.mark.parametrize("way", ["call", "session"])
def test_a_claim_is_made_like_any_other_move(kit, way):
    portal = kit.portal()
    table = create(portal, king_rules=KingRules(redeal_without_honours=True))
    portal.deal(table, hands=[Hand(**hand) for hand in stack(KING, "AC", NO_HONOURS)], first_seat=0)
    ann, bob = portal.act_as("ann"), portal.act_as("bob")
    view = ann.get_table(table)
    view = ann.move(view, view.you.legal_moves[-1]).table
    ann.move(view, Move(kind=MoveKind.MOVE_KIND_PLAY, cards=["AC"]))
    mover = kit.follow(bob, table)[0] if way == "session" else bob
    mover.move(*legal(bob, table, MoveKind.MOVE_KIND_CLAIM_REDEAL))
    portal.deal(portal.get_table(table))
    assert bob.get_replay(table, 1, attempt=1).voided.cause == VoidCause.VOID_CAUSE_NO_HONOURS
