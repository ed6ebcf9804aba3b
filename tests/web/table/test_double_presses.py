"""Two quick presses do what one does, even if the table has changed between them."""

import pytest

from tests.support.positions import king_lead, sasakki_lead
from tests.support.tables import KING, STEADY, new_table
from tests.support.waiting import wait_until
from tests.web.browser import PHONE
from tests.web.screen import PLAYABLE

COUNT_WHAT_IS_SENT = """{
  const send = WebSocket.prototype.send, call = fetch;
  globalThis.sent = 0;
  WebSocket.prototype.send = function (data) { sent++; send.call(this, data); };
  globalThis.fetch = (url, init) => { sent += init?.method === "POST"; return call(url, init); };
}"""
# With time standing still, the second press is quick however slow the machine is.
STOP_TIME = "{ const later = setTimeout; globalThis.setTimeout = (act) => later(act, 1e9); }"
STOP_TIME_AND_COUNT = STOP_TIME + COUNT_WHAT_IS_SENT


def sent(screen):
    return screen.page.evaluate("sent")


def centre(locator):
    box = locator.boundingBox()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.mark.parametrize("way", ["mouse", "touch", "keyboard"])
def test_the_card_that_wins_a_trick_leads_no_other(way, server, portal, new_screen):
    table = king_lead(portal)
    for seat, card in enumerate(["2C", "3C", "5C"]):
        table.play(seat, card)
    screen = new_screen(**PHONE).show(server, table, "dua")
    point = screen.point_on("AC")
    screen.page.locator(".hand [data-card='AC']").focus()
    screen.page.evaluate(STOP_TIME_AND_COUNT)
    press = {
        "mouse": lambda: screen.page.mouse().click(*point),
        "touch": lambda: screen.page.touchscreen().tap(*point),
        "keyboard": lambda: screen.keys("Enter"),
    }[way]
    press()
    screen.wait_for(".caption.taken")
    screen.wait_gone(".held")
    screen.wait_for(PLAYABLE)
    press()
    assert sent(screen) == 1


def _full(portal):
    return new_table(portal, KING)


def _with_open_seats(portal):
    return new_table(portal, KING, ["ann", {}, {}, {}])


def _alone(portal):
    return king_lead(portal, seats=["ann", STEADY, STEADY, STEADY], timing={"botDelay": "600s"})


def _ended(portal):
    table = new_table(portal, KING)
    table.call(None, "CloseTable")
    return table


@pytest.mark.parametrize(
    ("position", "button", "outcome", "calls"),
    [
        (_with_open_seats, "Add a bot", ".seat.right .hue-1", 1),
        (_alone, "Pause", ".actions .primary", 1),
        (_alone, "Autopilot", ".chip.away", 1),
        (_alone, "Leave", ".panel", 0),
        (_alone, "Rules", ".panel", 0),
        (_ended, "Play again", ".waiting", 2),  # The new table's session begins with a message.
    ],
)
def test_a_button(position, button, outcome, calls, server, portal, screen):
    screen.show(server, position(portal), "ann")
    point = centre(screen.button(button))
    screen.page.evaluate(STOP_TIME_AND_COUNT)
    screen.page.mouse().click(*point)
    screen.wait_for(outcome)
    screen.wait_gone("[aria-busy='true']")
    screen.page.mouse().click(*point)
    assert (sent(screen), screen.count(outcome) > 0, screen.texts(".notice")) == (calls, True, [])


def test_a_card_is_selected_once_and_its_neighbour_can_follow_at_once(server, portal, screen):
    screen.show(server, sasakki_lead(portal), "ann")
    screen.page.evaluate(STOP_TIME)
    screen.page.mouse().dblclick(*screen.point_on("5C"))
    screen.tap("5D")
    assert screen.cards(".hand .selected") == ["5C", "5D"]


@pytest.mark.parametrize(("position", "button"), [(_full, "Deal"), (_with_open_seats, "Add a bot")])
def test_a_button_waits_for_a_slow_server(position, button, server, servers, portal, screen):
    proxy = servers.proxy(server.http_port)
    screen.show_through(proxy, position(portal), "ann")
    point = centre(screen.button(button))
    screen.page.evaluate(COUNT_WHAT_IS_SENT)
    proxy.stall()
    screen.page.mouse().dblclick(*point)
    screen.wait_gone(".shield")
    screen.page.mouse().click(*point)
    assert (sent(screen), screen.count("[aria-busy='true']")) == (1, 1)
    proxy.mend()
    screen.wait_gone("[aria-busy='true']")
    assert screen.texts(".notice") == []


def test_two_friends_who_both_press_deal_see_no_error(server, servers, portal, screen):
    proxy = servers.proxy(server.http_port)
    table = _full(portal)
    screen.show_through(proxy, table, "ann")
    proxy.stall()
    screen.press("Deal")
    table.deal(firstSeat=1)
    proxy.mend()
    screen.wait_for(".hand .card")
    assert "409" in wait_until(screen.page.takeErrors)[0]
    screen.wait_for_text("[role=log]", "Deal 1 of")
    assert screen.texts(".notice") == []
