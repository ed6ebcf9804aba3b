"""The turn clock, autopilot, `autoDeal` and `botFill`.

The events carry the server's times, so these check that nothing comes early, however busy the
machine is.
"""

import time
from collections import Counter
from functools import partial

import pytest

from tests.support.errors import invalid, refused
from tests.support.positions import KING_HANDS, king_lead
from tests.support.tables import SASAKKI, STEADY, kinds, new_table, of_kind, seconds
from tests.support.waiting import at_once

NEVER = "3600s"
# The server keeps milliseconds.
TICK = 0.002


def gap(earlier, later):
    return seconds(later["time"]) - seconds(earlier["time"])


def test_when_the_clock_runs_out_the_steady_bot_makes_one_move(portal):
    table = new_table(portal, timing={"turnTimeout": "0.3s"})
    reply = table.deal(*KING_HANDS)
    (dealt,) = reply["events"]
    assert seconds(reply["table"]["deadline"]) - seconds(dealt["time"]) == pytest.approx(
        0.3, abs=TICK
    )
    with table.watch(cursor=reply["table"]["cursor"]) as watch:
        watch.until_version(dealt["version"] + 1)
    event = watch.events[0]
    assert gap(dealt, event) > 0.3 - TICK
    assert (event["moved"]["seat"], event["moved"]["actor"]) == (0, "ACTOR_CLOCK")
    assert not event["moved"]["viaPortal"]
    table.call(None, "CloseTable")


def test_two_timeouts_running_mean_autopilot_and_a_move_between_them_does_not(replicas):
    seats = ["ann", *[STEADY] * 3]
    for timeout in ["0.3s", "5s"]:  # The second is for a machine too busy to beat the first.
        table = new_table(replicas[0].caller(), seats=seats, timing={"turnTimeout": timeout})
        with table.watch(0) as watch:
            table.deal(*KING_HANDS)
            watch.until(lambda view: view["turnNumber"] >= 2)
            if table.attempt(0, "Play", cards=["2C"], turnNumber=2) != "STALE_TURN":
                view = watch.until(lambda view: view["dealResults"])
                break
    own = [
        event.get("autopilotChanged") or event["moved"]["actor"]
        for event in watch.events
        if event.get("moved", {}).get("seat") == 0 or "autopilotChanged" in event
    ]
    assert own[:4] == ["ACTOR_CLOCK", "ACTOR_PLAYER", "ACTOR_CLOCK", "ACTOR_CLOCK"]
    assert own[4:] == [{"seat": 0, "enabled": True}] + ["ACTOR_BOT"] * len(own[5:])
    assert (view["seats"][0]["autopilot"], view["seats"][0]["botMoveCount"]) == (True, len(own) - 2)
    assert "bot" not in view["seats"][0]


def test_a_move_that_races_its_deadline_yields_one_move(replicas):
    def race(number):
        table = new_table(replicas[0].caller(), timing={"turnTimeout": "0.5s"})
        deadline = seconds(table.deal(*KING_HANDS)["table"]["deadline"])
        time.sleep(max(0, deadline + (number - 15) * 0.002 - time.time()))
        outcome = table.at(replicas[number % 2]).attempt(
            0, "DeclareContract", contract="CONTRACT_NO_KING", turnNumber=1
        )
        table.call(None, "CloseTable")
        moves = of_kind("moved", table.events())
        (actor,) = [move["actor"] for move in moves if "contract" in move["move"]]
        return (outcome if isinstance(outcome, str) else "OK", actor)

    outcomes = Counter(at_once(partial(race, number) for number in range(24)))
    assert outcomes.keys() <= {("OK", "ACTOR_PLAYER"), ("STALE_TURN", "ACTOR_CLOCK")}


def test_no_deadline_shows_without_a_clock_or_on_a_bots_turn(portal):
    assert "deadline" not in king_lead(portal).view()
    timing = {"turnTimeout": "60s", "botDelay": NEVER}
    table = king_lead(portal, seats=["ann", STEADY, "cem", "dua"], timing=timing)
    assert "deadline" in table.view()
    assert "deadline" not in table.play(0, "2C")["table"]


def test_other_changes_do_not_wind_the_clock(portal):
    table = king_lead(portal, timing={"turnTimeout": "60s", "botDelay": NEVER})
    deadline = table.view()["deadline"]
    table.call(1, "SetAutopilot", enabled=True)
    table.call(2, "LeaveTable")
    table.call(0, "SetAutopilot", enabled=False)
    assert table.view()["deadline"] == deadline


def test_a_player_cannot_stall_by_switching_autopilot_on_and_off(portal):
    table = king_lead(portal, timing={"turnTimeout": "60s", "botDelay": NEVER})
    deadline = table.view()["deadline"]
    table.call(0, "SetAutopilot", enabled=True)
    assert table.call(0, "SetAutopilot", enabled=False)["table"]["deadline"] == deadline


def test_autopilot_plays_until_it_is_turned_off(portal):
    table = king_lead(portal)
    reply = table.call(0, "SetAutopilot", enabled=True)
    assert reply["events"][0]["autopilotChanged"] == {"seat": 0, "enabled": True}
    table.wait_for(lambda view: view["toAct"] == 1)
    assert of_kind("moved", table.events())[-1]["actor"] == "ACTOR_BOT"
    assert table.call(0, "SetAutopilot", enabled=True)["events"] == []
    reply = table.call(0, "SetAutopilot", enabled=False)
    assert of_kind("autopilotChanged", reply["events"]) == [{"seat": 0, "enabled": False}]
    assert table.play_deal()["seats"][0]["botMoveCount"] == 1
    with invalid("enabled"):
        table.call(0, "SetAutopilot")


def test_a_players_own_move_turns_autopilot_off(portal):
    table = king_lead(portal, timing={"botDelay": NEVER})
    table.call(0, "SetAutopilot", enabled=True)
    with refused("CARD_NOT_IN_HAND"):
        table.play(0, "AC")
    assert table.view()["seats"][0]["autopilot"]
    reply = table.play(0, "2C")
    assert of_kind("autopilotChanged", reply["events"]) == [{"seat": 0, "enabled": False}]
    assert not reply["table"]["seats"][0]["autopilot"]


@pytest.mark.parametrize(("delay", "window"), [("0.2s", "0s"), ("0s", "0.2s")])
def test_a_bot_waits_for_its_delay_and_for_the_window(replicas, delay, window):
    timing = {"botDelay": delay, "interruptWindow": window}
    table = new_table(replicas[0].caller(), SASAKKI, ["ann", STEADY, "cem", "dua"], timing)
    table.deal("8C 10H 10D", "9C", "8D 8H", "8S", firstSeat=0)
    (lead,) = table.play(0, "8C")["events"]
    table.wait_for(lambda view: view["toAct"] == 2)
    assert gap(lead, table.events()[lead["version"]]) > 0.2 - TICK


def test_a_table_deals_by_itself_after_each_pause(portal):
    table = new_table(portal, seats=["ann", "bob", "cem"], timing={"autoDeal": "0.2s"})
    assert "nextDealTime" not in table.view()
    reply = portal.acting_as("dua").call("JoinTable", tableId=table.id)
    table = table.of(portal, reply["table"])
    pause = seconds(reply["table"]["nextDealTime"]) - seconds(reply["events"][0]["time"])
    assert pause == pytest.approx(0.2, abs=TICK)
    assert "nextDealTime" not in table.wait_for(lambda view: view["dealNumber"] == 1)
    assert "nextDealTime" in table.play_deal()
    table.wait_for(lambda view: view["dealNumber"] == 2)
    events = table.events()
    pauses = [gap(events[event["version"] - 2], event) for event in events if "dealt" in event]
    assert len(pauses) == 2
    assert min(pauses) > 0.2 - TICK


def test_only_the_portal_cuts_the_pause_short_and_a_free_seat_cancels_it(portal):
    table = new_table(portal, timing={"autoDeal": NEVER})
    with refused("PORTAL_ONLY"):
        portal.with_token("ann").call("Deal", tableId=table.id)
    assert "nextDealTime" not in table.call(3, "LeaveTable")["table"]
    assert "nextDealTime" in table.call(3, "JoinTable")["table"]
    assert "nextDealTime" not in table.deal()["table"]


def test_seats_still_open_go_to_steady_bots(portal):
    table = new_table(portal, seats=[{}, "bob"], timing={"botFill": "0.2s"})
    view = table.wait_for(lambda view: view["status"] == "TABLE_STATUS_READY")
    assert [seat.get("bot") for seat in view["seats"]] == ["BOT_STEADY", None, *["BOT_STEADY"] * 2]
    created, _, *filled = table.events()
    assert kinds(filled) == ["playerJoined"] * 3
    assert gap(created, filled[0]) > 0.2 - TICK
