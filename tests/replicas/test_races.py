"""Calls that race on two replicas."""

from collections import Counter
from functools import partial
from uuid import uuid4

from tests.support.positions import LONG, hold, king_lead, sasakki_lead
from tests.support.tables import KING, new_table, of_kind, seconds
from tests.support.waiting import at_once

ROUNDS = 10


def reasons(outcomes):
    return Counter(outcome if isinstance(outcome, str) else "OK" for outcome in outcomes)


def test_twenty_players_race_for_four_seats(portal, replicas):
    for _ in range(3):
        table = new_table(portal, seats=[])
        callers = [portal.at(replicas[n % 2]).acting_as(f"p{n}") for n in range(20)]
        outcomes = at_once(partial(one.attempt, "JoinTable", tableId=table.id) for one in callers)
        assert reasons(outcomes) == {"OK": 4, "TABLE_FULL": 16}
        told = {
            outcome["table"]["you"]["seat"]: caller.player
            for caller, outcome in zip(callers, outcomes, strict=True)
            if outcome != "TABLE_FULL"
        }
        assert told == dict(enumerate(seat["playerId"] for seat in table.view()["seats"]))
        assert table.view()["version"] == 5


def test_one_move_sent_to_both_replicas_at_once_is_made_once(portal, replicas):
    table = king_lead(portal)
    for number in range(ROUNDS):
        seat = table.view()["toAct"]
        view = table.view(seat)
        fields = {"requestId": f"r{number}", "turnNumber": view["turnNumber"]}
        move = view["you"]["legalMoves"][0]
        replies = at_once(partial(table.at(one).move, seat, move, **fields) for one in replicas)
        assert replies[0]["events"] == replies[1]["events"] == table.events()[view["version"] :]
        assert table.view()["turnNumber"] == view["turnNumber"] + 1


def test_one_creation_sent_to_both_replicas_at_once_makes_one_table(portal, replicas, new_tenant):
    tenant = new_tenant()
    portals = [replica.caller(portal.protocol, tenant) for replica in replicas]
    for _ in range(ROUNDS):
        request = {"game": KING, "requestId": str(uuid4())}
        replies = at_once(partial(one.call, "CreateTable", **request) for one in portals)
        assert replies[0]["table"]["id"] == replies[1]["table"]["id"]
    assert len(portals[0].call("ListTables")["tables"]) == ROUNDS


def test_of_two_different_moves_one_is_made(portal, replicas):
    for _ in range(ROUNDS):
        table = king_lead(portal)
        outcomes = at_once(
            partial(table.at(replica).attempt, 0, "Play", cards=[card])
            for replica, card in zip(replicas, ["2C", "2D"], strict=True)
        )
        assert reasons(outcomes) == {"OK": 1, "NOT_YOUR_TURN": 1}
        assert len(table.view(0)["you"]["hand"]) == 12


def test_calls_that_do_not_conflict_all_succeed(portal, replicas):
    table = king_lead(portal, timing={"botDelay": "3600s"})

    def toggle(seat):
        for enabled in [True, False] * 10:
            table.at(replicas[seat % 2]).call(seat, "SetAutopilot", enabled=enabled)

    at_once(partial(toggle, seat) for seat in range(4))
    changes = Counter(change["seat"] for change in of_kind("autopilotChanged", table.events()))
    assert changes == dict.fromkeys(range(4), 20)


def test_a_stale_cache_causes_no_false_refusal(portal, replicas):
    here = king_lead(portal)
    there = here.at(replicas[1])
    there.play(0, "2C")
    here.play(1, "3C", turnNumber=3)  # As this replica last saw it, it was not seat 1's turn.
    there.play(2, "5C")
    assert here.view()["toAct"] == 3

    waiting = new_table(portal, seats=[])
    portal.at(replicas[1]).acting_as("ann").call("JoinTable", tableId=waiting.id)
    assert portal.with_token("ann").call("JoinTable", tableId=waiting.id, bot="BOT_RANDOM")


def test_a_stale_cache_lets_nothing_through(portal, replicas):
    here = king_lead(portal)
    there = here.at(replicas[1])
    there.play(0, "2C")
    assert here.attempt(0, "Play", cards=["2D"]) == "NOT_YOUR_TURN"
    there.call(None, "CloseTable")
    there.call(None, "DeleteTable")
    assert here.attempt(1, "Play", cards=["3C"]) == "TABLE_NOT_FOUND"
    assert there.attempt(None, "GetTable") == "TABLE_NOT_FOUND"


def test_a_stale_cache_does_not_hold_a_move_that_has_lost(portal, replicas):
    here = sasakki_lead(portal, timing={"interruptWindow": LONG})
    window = here.play(0, "8C")["table"]["window"]
    here.at(replicas[1]).call(2, "Interrupt", cards=["8D", "8H"])
    assert here.attempt(1, "Pass") in {"NOT_YOUR_TURN", "STALE_TURN"}
    assert seconds(here.view()["serverTime"]) < seconds(window["endTime"])


def test_three_kings_held_on_one_replica_lose_to_two_eights_on_the_other(portal, replicas):
    table = sasakki_lead(portal, timing={"interruptWindow": LONG})
    window = table.play(0, "8C")["table"]["window"]
    held = hold(table, 1, "Play", cards=["KC", "KD", "KH"])
    table.at(replicas[1]).call(2, "Interrupt", cards=["8D", "8H"])
    assert held.result() == "STALE_TURN"
    view = table.view(1)
    assert seconds(view["serverTime"]) < seconds(window["endTime"])
    assert view["sasakki"]["pile"]["cards"] == ["8D", "8H"]
    assert {"KC", "KD", "KH"} < set(view["you"]["hand"])
    assert "KD" not in str(table.events())


def test_one_move_held_on_both_replicas_is_made_once(portal, replicas):
    table = sasakki_lead(portal, timing={"interruptWindow": "0.3s"})
    table.play(0, "8C")
    replies = at_once(partial(table.at(one).play, 1, "9C", requestId="r") for one in replicas)
    assert replies[0]["events"] == replies[1]["events"]
    assert len(of_kind("moved", table.events())) == 2
