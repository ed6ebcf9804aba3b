"""What a guest sees while the server is slow or failing, and when names are not what they seem."""

import json

import pytest

from tests.support.tables import new_table
from tests.support.waiting import wait_until
from tests.web.guests import button, game, shown_table_id

# Between the page and the server: it counts calls, and can hold, fail or alter them.
NETWORK = """{
  const real = fetch;
  window.net = { held: [], holding: false, failing: false, swaps: {} };
  window.fetch = async (url, init) => {
    const changes = init.method === "POST" && !url.endsWith("/page/guest");
    if (changes && net.holding) await new Promise((go) => net.held.push(go));
    if (net.failing) return new Response("", { status: 500 });
    const reply = await real(url, init);
    const text = (await reply.text()).replace(/NAME\\d/g, (name) => net.swaps[name] ?? name);
    return new Response(text, reply);
  };
}"""
BANNER = "[role=alert] .problem"


@pytest.fixture
def guest(guest):
    guest.page.addInitScript(NETWORK)
    return guest


def wait_for_a_held_call(guest):
    wait_until(lambda: guest.page.evaluate("net.held.length"), "a call to be held")


def test_every_control_that_changes_something_shows_it_is_busy_and_acts_once(portal, guest):
    ended, expecting, left = guest.table(), guest.table(), guest.table()
    for table in (ended, expecting, left):
        table.deal()
    for table in (ended, expecting):
        table.call(None, "CloseTable")
    expecting.call(1, "Rematch")
    left.call(0, "LeaveTable")
    public = new_table(portal, seats=["bob"], visibility="VISIBILITY_PUBLIC")
    page, king = guest.enter().page, game(guest.screen, "King")
    king.getByText("New table").click()
    page.getByLabel("table code").fill("ACDE 3479")
    controls = [
        *(button(king, name) for name in ("Play against bots", "Quick play", "Open the table")),
        *(button(page, name) for name in ("Accept", "Take your seat back", "Play again")),
        button(guest.row(public), "Join"),
        button(page.locator(".entrance"), "Join"),
    ]
    for control in controls:
        page.evaluate("Object.assign(net, { holding: true, failing: false })")
        control.click()
        wait_for_a_held_call(guest)
        guest.screen.keys("Enter", "Space")
        controls[0].click(force=True)
        assert control.getAttribute("aria-busy") == "true"
        assert guest.screen.count("[aria-busy=true]") == 1
        assert guest.screen.count("[aria-busy][aria-disabled=false]") == 0
        assert page.evaluate("net.failing = true; net.held.splice(0).map((go) => go()).length") == 1
        guest.screen.wait_gone("[aria-busy=true]")
    public.call(None, "CloseTable")


def test_the_second_half_of_a_double_click_does_nothing_on_the_next_screen(guest):
    table = guest.table()
    table.deal(firstSeat=0)
    guest.enter().page.getByRole("link", name="Resume").click()
    assert shown_table_id(guest.screen) == table.id
    guest.page.evaluate("reached = 0; addEventListener('click', () => reached++)")
    box = guest.page.getByRole("button", name="No Tricks").boundingBox()
    mouse = guest.page.mouse()
    mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    mouse.down(clickCount=2)
    mouse.up(clickCount=2)
    assert guest.page.evaluate("reached") == 0
    guest.page.getByRole("button", name="No Queens").click()
    view = table.wait_for(lambda view: "contract" in view["king"])
    assert view["king"]["contract"] == "CONTRACT_NO_QUEENS"


def test_a_banner_goes_when_its_cause_has(guest):
    page = guest.enter().page
    page.evaluate("net.failing = true")
    guest.refresh()
    guest.screen.wait_for(BANNER)
    assert page.axeFindings() == []
    page.evaluate("net.failing = false")
    guest.refresh()
    guest.screen.wait_gone(BANNER)

    page.evaluate("net.failing = true")
    button(game(guest.screen, "King"), "Quick play").click()
    guest.screen.wait_gone("[aria-busy=true]")
    guest.screen.wait_for(BANNER)
    page.evaluate("net.failing = false")
    guest.screen.wait_gone(BANNER)


def test_a_row_that_was_out_of_date_is_explained_and_corrected(portal, guest):
    table = new_table(portal, seats=["bob", "cem", "dua"], visibility="VISIBILITY_PUBLIC")
    guest.enter().page.evaluate("net.holding = true")
    button(guest.row(table), "Join").click()
    wait_for_a_held_call(guest)
    table.call(None, "CloseTable")
    guest.page.evaluate("net.held.pop()()")
    guest.screen.wait_for(BANNER, "The table has ended.")
    guest.row(table).waitFor(state="detached")
    assert all("409" in error for error in guest.page.takeErrors())


def test_names_that_an_earlier_release_stored_cannot_turn_or_hide(guest):
    """The server cleans new names, so these are put into its replies."""
    others = [{"playerId": f"p{n}", "displayName": f"NAME{n}"} for n in (1, 2, 3)]
    playing, finished = guest.table(others=others), guest.table(others=others)
    finished.deal()
    finished.call(None, "CloseTable", winners=[1])
    swaps = {"NAME1": "Eve\u2069\u202e", "NAME2": "\u200b", "NAME3": "<b>x</b>"}
    guest.page.addInitScript(f"net.swaps = {json.dumps(swaps)}")
    guest.enter()
    for table in (playing, finished):
        text = guest.row(table).textContent()
        assert "\u202e" not in text
        assert all(f"\u2068{name}\u2069" in text for name in ("Eve", "Player 3", "<b>x</b>"))
    guest.row(finished).getByRole("link", name="Replay").click()
    names = wait_until(lambda: guest.screen.texts(".plate bdi"))
    assert names == ["Ada", "Eve", "Player 3", "<b>x</b>"]
