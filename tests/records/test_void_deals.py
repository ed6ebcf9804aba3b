"""Void deals and a made King in records, and in what the commands print."""

import re

import pytest
from msgspec.structs import replace

from cardtable.games.game import VoidCause
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import CLAIM_REDEAL
from cardtable.records.faults import Fault
from cardtable.tables import dealing
from tests.games.matches import PLAYERS, PORTAL
from tests.games.void_deals import (
    A_SUIT_EACH,
    SPADES,
    deal_a_hopeless_hand,
    deal_to,
    make,
    new_match,
    play_out,
    void_a_deal,
)
from tests.records.samples import checked, first, record_of, renumber
from tests.records.test_replay_command import printed

WHY = {
    VoidCause.NO_HONOURS: "no honours, claimed by seat 1",
    VoidCause.BARE_HEART: "bare heart, claimed by seat 1",
    VoidCause.SPLIT_QUEENS: "split queens",
}


def shuffled_and_void(**settings):
    match = new_match(deal_count=1, **settings)
    deal_a_hopeless_hand(match)
    make(match, CLAIM_REDEAL)
    return match


def to_the_end(match):
    match.play_until(lambda table: table.ending)
    return match


def made_king():
    match = new_match(KingRules(make_king_tricks=11), 20)
    deal_to(match, A_SUIT_EACH)
    make(match, SPADES)
    play_out(match)
    return record_of(match)


@pytest.mark.parametrize("viewer", [PORTAL, PLAYERS[2]], ids=["with proofs", "without"])
@pytest.mark.parametrize("cause", VoidCause, ids=lambda cause: cause.name)
def test_a_record_with_void_deals_verifies_and_prints_them(cause, viewer):
    match = new_match(deal_count=1, hide_proofs=True)
    for _ in range(2):
        void_a_deal(match, cause)
        assert f"Deal 1 was void: {WHY[cause]}." in checked(record_of(match, viewer))
    record = record_of(to_the_end(match), viewer)
    assert "The fairness of deal 1, which the portal stacked." in checked(record)

    text = printed(record, 1)
    assert text.count(f"This deal was void, and scored nothing: {WHY[cause]}.") == 2
    assert (text.count(": deal 1 of 1"), text.count("Result: ")) == (3, 1)
    assert text.count("hides its proofs") == (0 if viewer is PORTAL else 3)
    assert ("1: claim a redeal" in text) == (cause is not VoidCause.SPLIT_QUEENS)


def test_a_void_deals_shuffle_is_checked_and_may_be_followed_by_a_new_shuffle_seed():
    match = shuffled_and_void()
    match.commit(dealing.reseed(match.table, b"x" * 32))
    record = record_of(to_the_end(match))
    assert re.search("Verified: .* 2 shuffles", checked(record))
    first(record, "dealVoided")["proof"]["seed"] = "0" * 64
    with pytest.raises(Fault, match="does not match the commitment"):
        checked(record)


def test_a_redeal_with_the_shuffle_seed_that_everyone_has_seen_is_a_fault():
    match = shuffled_and_void()
    match.table = replace(match.table, next_seed=match.table.shuffle.seed)
    with pytest.raises(Fault, match="the commitment of the void deal before it"):
        checked(record_of(to_the_end(match)))


def test_a_claim_from_a_hand_with_an_honour_does_not_verify():
    match = new_match()
    void_a_deal(match, VoidCause.NO_HONOURS)
    record = record_of(match)
    hands = first(record, "dealVoided")["proof"]["hands"]
    hands[1], hands[2] = hands[2], hands[1]
    with pytest.raises(Fault, match=r"moved by seat 1.*CANNOT_CLAIM_REDEAL.*above a ten"):
        checked(record)


def forge_without_the_rule(record):
    del record["table"]["kingRules"]["redealWithoutHonours"]


def forge_the_cause(record):
    first(record, "dealVoided")["cause"] = "VOID_CAUSE_BARE_HEART"


def forge_the_claimant(record):
    first(record, "dealVoided")["seat"] = 2


def drop_the_claim(record):
    record["events"] = [e for e in record["events"] if "CLAIM_REDEAL" not in str(e)]
    renumber(record)


def drop_the_proof(record):
    del first(record, "dealVoided")["proof"]


def change_the_declarer(record):
    [event for event in record["events"] if "dealt" in event][1]["dealt"]["firstSeat"] = 1


@pytest.mark.parametrize(
    ("forge", "fault"),
    [
        (forge_without_the_rule, "CANNOT_CLAIM_REDEAL"),
        (forge_the_cause, "dealVoided.cause is"),
        (forge_the_claimant, "dealVoided.seat is 2"),
        (drop_the_claim, "nothing before it leads to this"),
        (drop_the_proof, "its proof is missing"),
        (change_the_declarer, "dealt.firstSeat is 1"),
    ],
)
def test_a_forged_void_deal_does_not_verify(forge, fault):
    record = record_of(to_the_end(shuffled_and_void()))
    forge(record)
    with pytest.raises(Fault, match=fault):
        checked(record)


def test_a_made_king_is_shown_and_cannot_be_forged():
    record = made_king()
    text = checked(record)
    for line in ("makeKingTricks=11", "seat 0 made King", "1 of 20 deals", "Won by seat 0."):
        assert line in text
    assert "seat 0 made King" in printed(record, 1)
    del record["table"]["kingRules"]["makeKingTricks"]
    with pytest.raises(Fault, match="madeKing is 0"):
        checked(record)


def test_a_declaration_of_no_tricks_is_printed_as_one():
    match = new_match(deal_count=1)
    match.deal(first_seat=0)
    match.move(*match.moves()[0])
    assert "Seat 0 declares No Tricks." in printed(record_of(match), 1)
