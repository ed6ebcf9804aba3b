"""Windows, and the moves that are held while one is open."""

import time

import pytest

from tests.support.errors import refused
from tests.support.positions import LONG, hold, in_background, sasakki_lead, without
from tests.support.tables import SASAKKI, new_table, of_kind, seconds
from tests.support.waiting import at_once


def after_a_single(portal, window=LONG, **timing):
    table = sasakki_lead(portal, timing={"interruptWindow": window} | timing)
    return table, table.play(0, "8C")


def test_a_window_follows_a_single_and_the_clock_follows_the_window(portal):
    table, reply = after_a_single(portal, turnTimeout="60s")
    view, played = reply["table"], seconds(reply["events"][0]["time"])
    assert view["window"]["kind"] == "WINDOW_KIND_INTERRUPT"
    assert seconds(view["window"]["endTime"]) - played == pytest.approx(10, abs=0.002)
    assert seconds(view["deadline"]) - played == pytest.approx(70, abs=0.002)
    assert {"kind": "MOVE_KIND_PASS", "cards": []} in table.view(1)["you"]["legalMoves"]


def test_whether_a_window_opens_depends_on_played_cards_alone(portal):
    table = new_table(portal, SASAKKI, timing={"interruptWindow": LONG})
    table.deal("8C", "8D", "8H", "8S", firstSeat=0)
    assert "window" in table.play(0, "8C")["table"], "although nobody has the pair"

    table, _ = after_a_single(portal)
    assert "window" in table.call(2, "Interrupt", cards=["8D", "8H"])["table"]
    assert "window" not in table.call(3, "Interrupt", cards=["8S"])["table"]
    table = sasakki_lead(portal, timing={"interruptWindow": LONG})
    assert "window" not in table.play(0, "5C 5D")["table"]


def test_with_no_window_it_is_first_come_first_served(portal):
    table, reply = after_a_single(portal, "0s")
    assert "window" not in reply["table"]
    table.play(1, "9C")
    with refused("CANNOT_INTERRUPT"):
        table.call(2, "Interrupt", cards=["8D", "8H"])


@pytest.mark.parametrize(("rpc", "fields"), [("Play", {"cards": ["9C"]}), ("Pass", {})])
def test_a_held_move_is_made_when_the_window_closes(portal, rpc, fields):
    table, reply = after_a_single(portal, "0.3s")
    (moved,) = table.call(1, rpc, **fields)["events"]
    assert moved["moved"]["seat"] == 1
    assert seconds(moved["time"]) >= seconds(reply["table"]["window"]["endTime"])


def test_the_first_lead_waits_for_the_reveal_window(portal):
    table = sasakki_lead(portal, timing={"revealWindow": "0.3s"})
    window = table.view()["window"]
    assert window["kind"] == "WINDOW_KIND_REVEAL"
    assert seconds(table.play(0, "3C")["events"][0]["time"]) >= seconds(window["endTime"])


def test_a_closed_window_is_still_shown_and_the_interrupt_still_legal(portal):
    table, reply = after_a_single(portal, "0.1s")
    window = reply["table"]["window"]
    view = table.wait_for(lambda view: seconds(view["serverTime"]) > seconds(window["endTime"]))
    assert without(view) == without(reply["table"], "you")
    assert table.call(2, "Interrupt", cards=["8D", "8H"])["table"]["toAct"] == 2


def test_an_illegal_move_is_not_held(portal):
    table, reply = after_a_single(portal)
    with refused("DOES_NOT_BEAT"):
        table.play(1, "3D")
    with refused("NOT_YOUR_TURN"):
        table.call(2, "Pass")
    assert time.time() < seconds(reply["table"]["window"]["endTime"])


def test_an_interrupt_fails_the_held_move_and_nobody_learns_what_it_was(portal):
    table, reply = after_a_single(portal)
    before = table.view(1)
    held = hold(table, 1, "Play", cards=["KC", "KD", "KH"])
    assert without(table.view(1)) == without(before)
    table.call(2, "Interrupt", cards=["8D", "8H"])
    assert held.result() == "STALE_TURN"
    assert time.time() < seconds(reply["table"]["window"]["endTime"])
    assert [moved["seat"] for moved in of_kind("moved", table.events())] == [0, 2]
    assert table.view(1)["you"]["hand"] == before["you"]["hand"]


def test_a_reveal_fails_the_held_lead_which_can_be_sent_again(portal):
    table = sasakki_lead(portal, timing={"revealWindow": LONG})
    held = hold(table, 0, "Play", cards=["3C"])
    assert "window" not in table.call(1, "Reveal")["table"]
    assert held.result() == "STALE_TURN"
    assert table.play(0, "3C", requestId=held.request_id)["table"]["toAct"] == 1


def test_a_held_move_outlasts_changes_that_are_no_move(portal):
    table, _ = after_a_single(portal, "1s")
    held = in_background(lambda: table.play(1, "9C"))
    for enabled in [True, False] * 5:
        table.call(3, "SetAutopilot", enabled=enabled)
    assert held.result()["table"]["sasakki"]["pile"]["cards"] == ["9C"]


def test_a_repeat_of_a_held_move_joins_it(portal):
    table, _ = after_a_single(portal, "0.5s")
    replies = at_once([lambda: table.play(1, "9C", requestId="r")] * 3)
    assert replies[0]["events"] == replies[1]["events"] == replies[2]["events"]
    assert len(of_kind("moved", table.events())) == 2


def test_closing_the_table_answers_a_held_move(portal):
    table, reply = after_a_single(portal)
    held = hold(table, 1, "Pass")
    table.call(None, "CloseTable")
    assert held.result() == "TABLE_ENDED"
    assert time.time() < seconds(reply["table"]["window"]["endTime"])
