"""The page of `cardtable dev`, as a guest uses it."""

from tests.support.web_server import WebServer
from tests.web.browser import PHONE

MARKUP = "<img src=x onerror=f()>"


def game(screen, name):
    return screen.page.getByRole("region", name=name, exact=True)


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
    assert levels.locator("option").allTextContents() == ["Random bot", "Steady bot", "Expert bot"]
    levels.selectOption("Random bot")
    king.getByLabel("Deals", exact=False).first().selectOption("4")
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


def test_a_public_table_is_joined_from_the_list_and_quick_play_seats_a_guest(dev, new_screen):
    first, second = new_screen(), new_screen(locale="ko-KR")
    first.page.goto(dev.http_url)
    first.page.getByLabel("Your name").fill(MARKUP)
    sasakki = game(first, "Sasakki")
    sasakki.getByText("New table").click()
    sasakki.getByLabel("Seats for friends").selectOption("3")
    sasakki.getByLabel("List it among the public tables").check()
    sasakki.getByRole("button", name="Open the table").click()
    first.press("Add a bot")
    first.wait_for_text(".sheet", "Open seats: 2")
    second.page.goto(dev.http_url)
    second.wait_for_text("footer", "기계 번역")
    second.wait_for_text(".list li", MARKUP)
    second.press("참가")
    second.wait_for(".dock")
    assert second.page.url() == first.page.url()
    first.wait_for_text(".seat.top bdi", "손님")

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
