"""What the lobby offers a guest who has been at tables already."""

import pytest

from tests.support.tables import SASAKKI, STEADY, new_table
from tests.web.browser import SIZES
from tests.web.guests import Guest, button, shown_table_id


def closed_after_a_deal(table, **fields):
    table.deal()
    table.call(None, "CloseTable", **fields)
    return table


def test_a_new_name_reaches_every_table_and_the_click_that_ends_the_typing_counts(portal, guest):
    table = guest.table()
    guest.enter().page.getByLabel("Your name").fill("  Ayşe   Nur ")
    guest.page.getByRole("button", name="Quick play").first().click()
    quick = portal.call("GetTable", tableId=shown_table_id(guest.screen))["table"]
    assert "Ayşe Nur" in [seat["displayName"] for seat in quick["seats"]]
    table.wait_for(lambda view: view["seats"][0]["displayName"] == "Ayşe Nur")
    portal.call("CloseTable", tableId=quick["id"])


def test_leaving_warns_and_the_seat_can_be_taken_back(guest):
    table = guest.table()
    row, dialog = guest.enter().row(table), guest.page.getByRole("dialog")
    table.deal()  # The row knows nothing of this yet.
    button(row, "Leave").click()
    guest.screen.wait_for("dialog[open]", "You can come back and take it again")
    guest.screen.keys("Enter")
    guest.screen.wait_gone("dialog")
    guest.screen.keys("Enter")
    guest.screen.wait_for("dialog[open]")
    guest.screen.keys("Escape")
    guest.screen.wait_gone("dialog")
    assert not table.view()["seats"][0]["left"]

    button(row, "Leave").click()
    button(dialog, "Leave").click()
    button(row, "Take your seat back").waitFor()
    assert table.view()["seats"][0]["left"]
    button(row, "Take your seat back").click()
    guest.screen.wait_for(".hand .card")
    assert guest.screen.cards() == table.view(0)["you"]["hand"]


def test_the_warning_says_what_leaving_this_table_would_do(guest):
    managed = guest.table(managed=True)
    managed.deal()
    warnings = [
        (guest.table(), "Your seat will be open"),
        (guest.table(others=[STEADY] * 3), "the table will end"),
        (managed, "you cannot take it back"),
    ]
    guest.enter()
    for table, words in warnings:
        button(guest.row(table), "Leave").click()
        guest.screen.wait_for("dialog[open]", words)
        guest.screen.press("Stay")
        guest.screen.wait_gone("dialog")


def test_one_friend_asks_for_a_rematch_and_the_other_follows(server, guest, new_screen):
    friend = Guest(server, new_screen(), "Bora")
    old = closed_after_a_deal(guest.table(SASAKKI, [friend.seat, STEADY, STEADY]), winners=[1])
    assert "Won by \u2068Bora\u2069" in guest.enter().row(old).textContent()
    assert "You won" in friend.enter().row(old).textContent()

    button(guest.row(old), "Play again").click()
    new_id = shown_table_id(guest.screen)
    assert old.view()["rematchTableId"] == new_id
    friend.refresh()
    friend.screen.wait_for(".mine li", "A rematch is waiting for you")
    friend.screen.press("Accept")
    assert shown_table_id(friend.screen) == new_id
    seats = old.portal.call("GetTable", tableId=new_id)["table"]["seats"]
    assert [seat["playerId"] for seat in seats] == [guest.id, friend.id, "", ""]


def test_a_match_that_ends_moves_to_the_finished_ones_and_leads_to_its_replay(guest):
    table = guest.table()
    guest.enter().screen.wait_for(".mine li")
    closed_after_a_deal(table)
    guest.refresh()
    guest.screen.wait_for(".finished li", "Ended early")
    assert guest.screen.count(".mine") == 0
    guest.page.getByRole("link", name="Replay").click()
    guest.screen.wait_for("cardtable-replay .hand .card")
    guest.page.getByRole("link", name="Back to the lobby").click()
    guest.screen.wait_for(".finished li")


def test_every_table_in_every_list_can_be_reached(portal, guest):
    finished = [closed_after_a_deal(guest.table()) for _ in range(7)]
    own = [guest.table() for _ in range(14)]
    public = [new_table(portal, seats=["bob"], visibility="VISIBILITY_PUBLIC") for _ in range(14)]
    guest.enter()
    assert guest.screen.count(".mine li") == len(own)
    for name, tables in (("finished", finished), ("others", public)):
        assert guest.screen.count(f".{name} li") < len(tables)
        button(guest.page.locator(f".{name}"), "Show more").click()
        for table in tables:
            guest.row(table).waitFor()
    assert guest.screen.count(".finished > .button") == 0
    for table in public:
        table.call(None, "CloseTable")


@pytest.mark.parametrize(
    ("size", "locale"), [("desktop", "ko-KR"), ("phone", "tr-TR"), ("watch", "en-GB")]
)
def test_a_full_lobby_fits_and_is_accessible(server, new_screen, size, locale):
    guest = Guest(server, new_screen(locale=locale, **SIZES[size]), "W" * 64)
    closed_after_a_deal(guest.table()).call(1, "Rematch")
    left, playing = guest.table(), guest.table()
    left.deal()
    left.call(0, "LeaveTable")
    guest.enter()
    for summary in (".game summary", "fieldset summary"):
        guest.page.locator(summary).first().click()
    assert guest.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert guest.page.axeFindings() == []
    guest.row(playing).locator("button").click()
    guest.screen.wait_for("dialog[open]")
    assert guest.page.axeFindings() == []
