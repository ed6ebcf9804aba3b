"""The main flows from end to end, for each way of reaching the page that needs a test."""

from tests.support.tables import Table
from tests.support.waiting import wait_until
from tests.web.guests import button, game, shown_table_id
from tests.web.screen import PLAYABLE


def play_an_evening(url, portal, host, friend):
    table = _meet(url, portal, host, friend)
    _play_a_card_each(table, host, friend)
    table.call(None, "CloseTable", winners=[1])
    _replay(table, friend)
    _play_again(table, host, friend)


def _meet(url, portal, host, friend):
    for screen, name in ((host, "Ada"), (friend, "Bora")):
        screen.page.goto(url)
        screen.hurry().page.getByLabel("Your name").fill(name)
    form = game(host, "King")
    form.getByText("New table").click()
    form.getByLabel("Seats for friends").selectOption("3")
    form.getByLabel("Turn clock").selectOption("None")
    button(form, "Open the table").click()
    view = portal.call("GetTable", tableId=shown_table_id(host))["table"]
    friend.page.getByLabel("table code").fill(view["joinCode"].lower())
    friend.keys("Enter")
    assert shown_table_id(friend) == view["id"]
    host.wait_for(".seat.right bdi", "Bora")
    # Two more people, whom the test moves, and a pause that leaves the dealing to it too.
    portal.call("UpdateTable", tableId=view["id"], timing={"autoDeal": "3600s"})
    for player in ("cem", "dua"):
        view = portal.acting_as(player).call("JoinTable", tableId=view["id"])["table"]
    return Table.of(portal, view)


def _play_a_card_each(table, host, friend):
    """One with the mouse, and one with the keyboard."""
    table.deal("2C", "3C", firstSeat=0)
    host.page.getByRole("button", name="No Tricks").click()
    host.wait_for(PLAYABLE)
    host.tap("2C")
    friend.page.locator(f"{PLAYABLE}[data-card='3C']").focus()
    friend.keys("Enter")
    host.wait_for(".centre [data-card='3C']")


def _replay(table, screen):
    screen.page.getByRole("link", name="Replay").click()
    screen.wait_for("cardtable-replay .hand .card")
    assert screen.count(".hand .card") == 52
    screen.keys("End")
    screen.wait_for(".said", "plays 3 of clubs")
    assert screen.count(".hand .card") == 50
    screen.page.getByRole("link", name="Back to the lobby").click()


def _play_again(table, host, friend):
    """One from the lobby, and one from the old table."""
    button(friend.page.locator(".finished"), "Play again").click()
    rematch = shown_table_id(friend)
    host.page.locator("cardtable-table .sheet .primary").click()
    wait_until(lambda: host.page.url() == friend.page.url(), "both to be at the rematch")
    host.wait_for(".seat.right bdi", "Bora")
    assert table.view()["rematchTableId"] == rematch
