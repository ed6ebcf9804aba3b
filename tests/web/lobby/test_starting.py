"""The ways in which a guest gets to a new table."""

import json
import re

from tests.support.formats import hold_at_format_1
from tests.support.replica import TENANT
from tests.support.tables import KING, new_table
from tests.support.web_server import WebServer
from tests.web.browser import PHONE, ROOT
from tests.web.guests import Guest, button, game, shown_table_id

MARKUP = "<img src=x onerror=f()>"


def test_one_click_starts_a_game_that_a_guest_can_come_back_to(dev, screen):
    screen.page.goto(dev.http_url)
    screen.wait_for(".game")
    game(screen, "Sasakki").getByRole("button", name="Play against bots").click()
    screen.wait_for(".hand .card")
    hand = screen.cards()
    assert len(hand) == 12
    screen.page.getByRole("link", name="Back to the lobby").click()
    screen.page.reload()
    screen.page.getByRole("link", name="Resume").click()
    screen.wait_for(".hand .card")
    assert screen.cards() == hand
    assert screen.page.origins() == [dev.http_url]


def test_a_friend_with_a_name_full_of_markup_comes_by_the_invitation(dev, new_screen):
    host = new_screen()
    host.page.goto(dev.http_url)
    king = game(host, "King")
    king.getByText("New table").click()
    levels = king.getByLabel("Bot level")
    levels.selectOption("Random bot")
    king.getByLabel("Deals", exact=False).first().selectOption("4")
    king.getByText("See or change each rule").click()
    king.getByLabel("The first four deals are penalties").check()
    host.check_accessible()
    king.getByRole("button", name="Open the table").click()
    link = host.page.getByLabel("Invitation link").inputValue()
    host.check_accessible()

    friend = new_screen(**PHONE)
    friend.page.goto(link)
    friend.page.getByLabel("Your name").fill(MARKUP)
    friend.keys("Enter")
    friend.press("Take a seat")
    host.wait_gone(".invitation")
    assert host.texts(".seat.right bdi") == [MARKUP]
    host.wait_for_text("[role=log]", f"{MARKUP} sat down.")
    assert host.count("img") == friend.count("img") == 0
    assert host.page.getByRole("img", name="Random bot").count() == 2
    host.wait_for_text(".title", "Deal 1 of 4")
    friend.press("Menu")
    friend.press("Rules")
    friend.wait_for_text(".panel li", "The first four deals are penalties")


def test_a_friend_who_gave_no_name_gives_one_at_the_table_and_keeps_it(server, portal, screen):
    table = new_table(portal, KING, ["bob"], visibility="VISIBILITY_UNLISTED")
    screen.page.goto(f"{server.http_url}/#table={table.id}")
    screen.press("Go to the table")
    screen.press("Take a seat")
    screen.press("Change your name")
    screen.page.getByRole("textbox", name="Your name").fill("Bora")
    screen.press("Save")
    screen.wait_gone(".panel")
    assert table.view()["seats"][1]["displayName"] == "Bora"
    screen.page.getByRole("link", name="Back to the lobby").click()
    screen.wait_for(".entrance")
    assert screen.page.getByLabel("Your name").inputValue() == "Bora"


def test_a_public_table_is_joined_from_the_list_and_quick_play_seats_a_guest(dev, new_screen):
    first, second = new_screen(), new_screen(locale="ko-KR")
    first.page.goto(dev.http_url)
    first.page.getByLabel("Your name").fill(MARKUP)
    sasakki = game(first, "Sasakki")
    sasakki.getByText("New table").click()
    sasakki.getByLabel("Seats for friends").selectOption("3")
    sasakki.getByLabel("Bot level").selectOption("Expert bot")
    sasakki.getByLabel("List it among the public tables").check()
    sasakki.getByRole("button", name="Open the table").click()
    first.press("Add a bot")
    first.wait_for_text(".sheet", "Open seats: 2")
    first.page.getByRole("img", name="Expert bot").waitFor()
    second.page.goto(dev.http_url)
    second.wait_for_text("footer", "기계 번역")
    button(second.page.locator(".others li", hasText=MARKUP).first(), "참가").click()
    second.wait_for(".dock")
    assert second.page.url() == first.page.url()
    first.wait_for_text(".seat.top bdi", "Player 3")

    first.page.getByRole("link", name="Back to the lobby").click()
    game(first, "King").getByRole("button", name="Quick play").click()
    first.wait_for_text(".sheet", "Bots fill the open seats soon")


def test_a_seed_opens_in_its_position(dev, screen):
    screen.page.goto(dev.http_url)
    screen.page.getByText("Ready-made positions").click()
    screen.page.getByLabel("Find a position").fill("sasakki-interrupt-on-offer")
    screen.page.locator(".seed").click()
    screen.button("Interrupt: 8 of clubs, 8 of diamonds").click()
    screen.wait_for(".centre [data-card='8D']")


def test_a_page_of_another_origin_gets_no_guest(dev, servers, screen):
    site = servers.add(WebServer())
    site.routes["/"] = lambda _: (200, {"content-type": "text/html"}, b"<p>Elsewhere")
    screen.page.goto(site.url)
    post = f"fetch('{dev.http_url}/page/guest', {{ method: 'POST' }}).then((it) => it.json())"
    assert screen.page.evaluate(post)["reason"] == "PORTAL_ONLY"
    assert all("403" in error for error in screen.page.takeErrors())


def open_form(guest, name="King"):
    form = game(guest.enter().screen, name)
    form.getByText("New table").click()
    return form


def open_the_table(portal, guest, form):
    button(form, "Open the table").click()
    return portal.call("GetTable", tableId=shown_table_id(guest.screen))["table"]


def test_the_turkish_table_is_that_of_the_docs_with_a_code_presence_and_strong_bots(portal, guest):
    form = open_form(guest)
    form.getByLabel("Bot level").selectOption("Strong bot")
    rules = form.getByLabel("Set of rules")
    rules.selectOption("Usual Turkish table")
    form.getByText("See or change each rule").click()
    form.getByLabel("Making King").selectOption("Off")
    assert rules.inputValue() == "Your own choice"
    form.getByLabel("Making King").selectOption("11 tricks in a trump deal")
    assert rules.inputValue() == "Usual Turkish table"

    table = open_the_table(portal, guest, form)
    docs = (ROOT / "docs/king.md").read_text("utf-8")
    example = json.loads(re.search("A Turkish table.*?```json(.*?)```", docs, re.DOTALL)[1])
    assert {name: on for name, on in table["kingRules"].items() if on} == example["kingRules"]
    assert (table["dealCount"], table["trackPresence"], len(table["joinCode"])) == (12, True, 8)
    assert [seat.get("bot") for seat in table["seats"]] == [None, None, "BOT_STRONG", "BOT_STRONG"]
    assert table["seats"][0]["displayName"] == "Ada"


def test_before_a_migration_a_table_for_friends_still_opens(servers, screen):
    redis = servers.redis()
    hold_at_format_1(redis.client)
    server = servers.replica(redis, PAGE="true", GUEST_TENANT=TENANT)
    guest = Guest(server, screen)
    assert "joinCode" not in open_the_table(server.caller(), guest, open_form(guest))
    assert all("409" in error for error in screen.page.takeErrors())


def coded_table(portal):
    table = new_table(portal, KING, ["bob"], withJoinCode=True, visibility="VISIBILITY_UNLISTED")
    return table, table.view()["joinCode"]


def type_code(guest, text):
    guest.page.getByLabel("table code").fill(text)
    guest.screen.keys("Enter")


def test_a_code_is_taken_as_people_type_and_paste_it(server, portal, guest):
    spellings = [
        lambda code: f" {code[:4]}-{code[4:]} ".lower(),
        lambda code: f"“{code[:4]}\u00a0{code[4:]}”.\u200e",
        lambda code: "".join(chr(ord(character) + 0xFEE0) for character in code),
    ]
    for spell in spellings:
        table, code = coded_table(portal)
        type_code(guest.enter(), spell(code))
        assert shown_table_id(guest.screen) == table.id
        assert guest.seat.items() <= table.view()["seats"][1].items()
    type_code(guest.enter(), f"Come and play: {server.http_url}/#table={table.id}.")
    assert shown_table_id(guest.screen) == table.id


def test_a_code_that_does_not_work_is_explained_until_it_is_changed(portal, guest):
    (own, own_code), (full, full_code) = coded_table(portal), coded_table(portal)
    portal.acting_as(guest.id).call("JoinTable", tableId=own.id)
    for _ in range(3):
        full.call(None, "JoinTable", bot="BOT_STEADY")
    guest.enter()
    for text, words in [
        ("", "8 Latin letters and digits"),
        ("ㅁㅊㅇㄷ 3479", "8 Latin letters and digits"),
        ("OOOO 0000", "No table has this code"),
        (full_code, "The table is full"),
        (own_code, "You have a seat there already"),
    ]:
        type_code(guest, text)
        guest.screen.wait_for(".complaint", words)
        guest.screen.keys("x")
        assert guest.screen.texts(".complaint") == [""]
    assert all(re.search("40[49]", error) for error in guest.page.takeErrors())
