"""Deals, and the proofs of them."""

import hashlib
import hmac

import pytest

from tests.support.errors import invalid, refused
from tests.support.tables import GAMES, KING, SASAKKI, kinds, new_table, of_kind, pack, stack


def shuffle(game, seed, entropy):
    """The published recipe, owing nothing to the service's code."""
    cards = sorted(pack(game), key=lambda c: hmac.digest(seed, f"{entropy}:{c}".encode(), "sha256"))
    size = len(cards) // 4
    return [set(cards[seat * size :][:size]) for seat in range(4)]


def hands_of(table):
    return [table.view(seat)["you"]["hand"] for seat in range(4)]


@pytest.mark.parametrize("entropy", ["", "ann's lucky: 7"])
@pytest.mark.parametrize(("game", "first_card"), [(KING, "2D"), (SASAKKI, "3H")])
def test_the_proof_shows_that_the_cards_were_fixed_before_play(portal, game, first_card, entropy):
    table = new_table(portal, game, dealCount=2)
    promised = table.view()["nextCommitment"]
    reply = table.deal(entropy=entropy)
    hands = hands_of(table)
    first_seat = next(seat for seat in range(4) if first_card in hands[seat])
    assert of_kind("dealt", reply["events"]) == [
        {
            "dealNumber": 1,
            "firstSeat": first_seat,
            "commitment": promised,
            "entropy": entropy,
            "stacked": False,
            "firstSeatChosen": False,
        }
    ]
    view = reply["table"]
    assert (view["toAct"], view["commitment"]) == (first_seat, promised)
    assert view["nextCommitment"] not in {promised, ""}

    table.play_deal()
    (finished,) = of_kind("dealFinished", table.events(seat=0))
    proof = finished["proof"]
    seed = bytes.fromhex(proof["seed"])
    assert len(seed) == 32
    assert hashlib.sha256(seed).hexdigest() == proof["commitment"] == promised
    assert (proof["entropy"], proof["stacked"]) == (entropy, False)
    assert [hand["cards"] for hand in proof["hands"]] == hands
    assert shuffle(game, seed, entropy) == [set(hand) for hand in hands]

    last = table.deal()["table"]
    assert (last["commitment"], last["nextCommitment"]) == (view["nextCommitment"], "")


@pytest.mark.parametrize("game", GAMES)
def test_a_stacked_deal_says_so_and_discards_the_waiting_seed(portal, game):
    table = new_table(portal, game)
    waiting = table.view()["nextCommitment"]
    hands = stack(game, "AS AH", "3H")
    reply = table.deal(hands=hands, firstSeat=2)
    (dealt,) = of_kind("dealt", reply["events"])
    assert (dealt["stacked"], dealt["firstSeatChosen"], dealt["commitment"]) == (True, True, "")
    assert (reply["table"]["toAct"], reply["table"]["commitment"]) == (2, "")
    assert reply["table"]["nextCommitment"] not in {waiting, ""}
    assert [set(hand) for hand in hands_of(table)] == [set(hand["cards"]) for hand in hands]
    (ended,) = of_kind("tableEnded", table.call(None, "CloseTable")["events"])
    assert (ended["proof"]["stacked"], ended["proof"]["seed"], ended["proof"]["commitment"]) == (
        True,
        "",
        "",
    )


def test_the_order_of_a_stacked_hand_does_not_show(portal):
    hands = stack(KING)
    backwards = [{"cards": hand["cards"][::-1]} for hand in hands]
    one, other = new_table(portal), new_table(portal)
    one.deal(hands=hands)
    other.deal(hands=backwards)
    assert one.view(0)["you"] == other.view(0)["you"]


def test_a_stacked_deal_must_be_the_whole_pack_in_equal_hands(portal):
    table = new_table(portal)
    good = [hand["cards"] for hand in stack(KING)]
    for hands in [
        good[:3],
        [*good, []],
        [good[0], good[0], *good[2:]],
        [good[0][1:], [good[0][0], *good[1]], *good[2:]],
        [hand["cards"] for hand in stack(SASAKKI)],
    ]:
        with invalid("hands"):
            table.deal(hands=[{"cards": cards} for cards in hands])
    with invalid("hands", "INVALID_CARD"):
        table.deal(hands=[{"cards": ["1X", *cards[1:]]} for cards in good])
    with invalid("firstSeat"):
        table.deal(firstSeat=4)
    assert table.view()["dealNumber"] == 0


def test_only_a_ready_table_deals(portal):
    with refused("WRONG_PHASE"):
        new_table(portal, seats=["ann"]).deal()
    table = new_table(portal, SASAKKI, dealCount=1)
    table.deal()
    with refused("WRONG_PHASE"):
        table.deal()
    table.play_out()
    with refused("TABLE_ENDED"):
        table.deal()


@pytest.mark.parametrize("hidden", [True, False])
def test_hidden_proofs_reach_only_an_api_key(portal, hidden):
    table = new_table(portal, SASAKKI, hideProofs=hidden)
    ann = portal.with_token("ann")
    start = table.view()["cursor"]

    def proofs(events):
        endings = of_kind("dealFinished", events) + of_kind("tableEnded", events)
        return ["proof" in ending for ending in endings]

    with ann.watch(table.id) as by_token, table.watch(0) as by_key:
        table.play_deal()
        table.deal()
        table.call(None, "CloseTable")
        by_token.until_end()
        by_key.until_end()
    with ann.watch(table.id, start) as replayed:
        listed = ann.call("ListEvents", tableId=table.id, pageSize=1000)["events"]
        for events in [by_token.events, replayed.events, listed]:
            assert proofs(events) == [not hidden] * 2
    assert proofs(by_key.events) == proofs(table.events()) == [True, True]


def test_a_hidden_proof_is_not_in_the_last_moves_reply_or_its_repeat(portal):
    table = new_table(portal, hideProofs=True)
    table.deal("AH 2C", "KH", "QH", "JH", firstSeat=0)
    table.call(0, "DeclareContract", contract="CONTRACT_NO_KING")
    view = table.view()
    while view["status"] == "TABLE_STATUS_PLAYING":
        seat = view["toAct"]
        player = portal.with_token(table.players[seat])
        cards = table.view(seat)["you"]["legalMoves"][-1]["cards"]
        request = {"tableId": table.id, "cards": cards, "requestId": cards[0]}
        reply = player.call("Play", **request)
        view = reply["table"]
    assert kinds(reply["events"]) == ["moved", "trickWon", "dealFinished"]
    assert "proof" not in reply["events"][-1]["dealFinished"]
    assert player.call("Play", **request)["events"] == reply["events"]
