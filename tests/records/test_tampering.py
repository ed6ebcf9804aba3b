"""Every change to a record is caught, and named."""

import copy
import json
from functools import cache
from random import Random

import pytest

from cardtable.games.cards import names_of
from cardtable.records.faults import Fault
from cardtable.records.record import DamagedRecord
from tests.games.matches import GAMES, PLAYERS, Match
from tests.records.samples import checked, finished, first, record_of, renumber

both_games = pytest.mark.parametrize("name", GAMES)


@cache
def _honest(name, deal_count):
    return json.dumps(record_of(finished(name, deal_count=deal_count)))


def honest(name, deal_count=2):
    return json.loads(_honest(name, deal_count))


def proof(data):
    return first(data, "dealFinished")["proof"]


def plays(data):
    moves = (event["moved"] for event in data["events"] if "moved" in event)
    return [moved for moved in moves if moved["move"]["cards"]]


def position(data, *kinds):
    return next(at for at, event in enumerate(data["events"]) if event.keys() & kinds)


def seed(data):
    proof(data)["seed"] = "00" * 32


def commitment(data):
    first(data, "dealt")["commitment"] = proof(data)["commitment"] = "ab" * 32


def entropy(data):
    first(data, "dealt")["entropy"] = proof(data)["entropy"] = "other luck"


def hands(data):
    one, other = (hand["cards"] for hand in proof(data)["hands"][:2])
    one[0], other[0] = other[0], one[0]


def removed_proof(data):
    del first(data, "dealFinished")["proof"]


def first_seat(data):
    first(data, "dealt")["firstSeat"] ^= 1


def card_not_held(data):
    moved = plays(data)[0]
    moved["move"]["cards"] = proof(data)["hands"][moved["seat"] ^ 1]["cards"][:1]


def dropped_event(data):
    del data["events"][10]


def reordered_events(data):
    data["events"][10:12] = data["events"][11:9:-1]


def dropped_move_renumbered(data):
    data["events"].remove(next(e for e in data["events"] if e.get("moved") is plays(data)[0]))
    renumber(data)


def dropped_consequence_renumbered(data):
    del data["events"][position(data, "trickWon", "pileWon")]
    renumber(data)


def repeated_consequence_renumbered(data):
    at = position(data, "trickWon", "pileWon")
    data["events"].insert(at, copy.deepcopy(data["events"][at]))
    renumber(data)


def dropped_end_renumbered(data):
    data["events"].pop()
    renumber(data)


def dropped_last_deal(data):
    del data["events"][position(data, "dealFinished") + 1 :]


def move_after_the_end(data):
    data["events"].append(copy.deepcopy(data["events"][position(data, "moved")]))
    renumber(data)


def derived_event(data):
    event = data["events"][position(data, "trickWon", "pileWon")]
    (event.get("trickWon") or event["pileWon"])["seat"] ^= 1


def score(data):
    first(data, "dealFinished")["result"]["scores"][0] += 1
    data["table"]["dealResults"][0]["scores"][0] += 1


def table_total(data):
    data["table"]["seats"][2]["score"] += 1


def winners(data):
    first(data, "tableEnded")["result"]["winners"] = data["table"]["result"]["winners"] = []


def player(data):
    data["table"]["seats"][1]["playerId"] = "eve"


def actor(data):
    first(data, "moved")["actor"] = "ACTOR_BOT"


TAMPERINGS = {
    seed: r"event 6 \(dealt\): the seed .* does not match the commitment",
    commitment: r"event 6 \(dealt\): the seed .* does not match the commitment",
    entropy: "the seed and entropy of deal 1 do not give seat 0",
    hands: "the seed and entropy of deal 1 do not give seat 0",
    removed_proof: r"\(dealFinished\): its proof is missing",
    first_seat: r"event 6 \(dealt\): dealt.firstSeat is",
    card_not_held: r"\(moved by seat \d\): .*CARD_NOT_IN_HAND",
    dropped_event: "event 11: it is missing or out of order",
    reordered_events: "event 11: it is missing or out of order",
    dropped_move_renumbered: "NOT_YOUR_TURN",
    dropped_consequence_renumbered: "Won is due here",
    repeated_consequence_renumbered: "nothing before it leads to this",
    dropped_end_renumbered: "the record stops where tableEnded is due",
    dropped_last_deal: "the table: version is",
    move_after_the_end: "the table had already ended",
    derived_event: r"Won.seat is \d, but the replay gives \d",
    score: r"dealFinished.result.scores is \[",
    table_total: r"the table: seats\[2\].score is",
    winners: r"tableEnded.result.winners is \[\]",
    player: r'the table: seats\[1\].playerId is "eve"',
    actor: "which a person was playing",
}


@both_games
@pytest.mark.parametrize("tamper", TAMPERINGS, ids=lambda tamper: tamper.__name__)
def test_tampering_is_named(name, tamper):
    data = honest(name)
    tamper(data)
    with pytest.raises(Fault, match=TAMPERINGS[tamper]):
        checked(data)


@pytest.mark.parametrize("with_proof", [True, False])
def test_a_revoke_is_caught_even_without_the_hands(with_proof):
    data = record_of(finished("king", hide_proofs=not with_proof), PLAYERS[0])
    lead, follow, *later = plays(data)
    suit = lead["move"]["cards"][0][-1]
    assert follow["move"]["cards"][0][-1] == suit
    other = next(
        m for m in later if m["seat"] == follow["seat"] and m["move"]["cards"][0][-1] != suit
    )
    follow["move"], other["move"] = other["move"], follow["move"]
    with pytest.raises(Fault, match=r"event 9 .*MUST_FOLLOW_SUIT"):
        checked(data)


@both_games
def test_a_card_played_twice_is_caught_in_a_deal_that_is_still_being_played(name):
    match = Match(GAMES[name][0], Random(1))
    match.play_until(lambda table: len(names_of(table.deal.board.played)) > 8)
    data = record_of(match)
    plays(data)[-1]["move"]["cards"] = plays(data)[0]["move"]["cards"]
    with pytest.raises(Fault, match="CARD_NOT_IN_HAND"):
        checked(data)


# What docs/records.md says is not checked, and settings that this match does not depend on.
UNCHECKED = {
    *("time", "createTime", "serverTime", "timing", "id", "cursor", "displayName", "viaPortal"),
    *("visibility", "managed", "hideProofs", "nextCommitment", "kingRules", "sasakkiRules"),
    "firstSeatChosen",
}


def leaves(value, seen, path=()):
    """One single value for each field, as its container and key."""
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        here = (*path, key) if isinstance(key, str) else path
        if key in UNCHECKED:
            continue
        if isinstance(part, dict | list):
            yield from leaves(part, seen, here)
        elif here not in seen:
            seen.add(here)
            yield value, key


@both_games
def test_no_other_field_can_be_changed_or_garbled_unnoticed(name):
    data = honest(name, deal_count=1)
    fields = list(leaves(data, set()))
    assert len(fields) > 50
    for holder, key in fields:
        was = holder[key]
        changed = not was if isinstance(was, bool) else was + (1 if isinstance(was, int) else "0")
        for wrong in (changed, -7, [was]):
            holder[key] = wrong
            with pytest.raises((Fault, DamagedRecord)):
                checked(data)
        holder[key] = was
    assert "Verified" in checked(data)
