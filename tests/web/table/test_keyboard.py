from tests.support.positions import KING_HANDS, king_lead, sasakki_lead
from tests.support.tables import KING, new_table, of_kind
from tests.web.screen import PLAYABLE, TABLE

FOCUSED = ".hand .card:focus"


def last_move(table, turn_number):
    table.wait_for(lambda view: view["turnNumber"] > turn_number)
    return of_kind("moved", table.events())[-1]["move"]


def test_the_arrows_work_at_once_and_when_nothing_has_the_focus(server, portal, screen):
    screen.show(server, king_lead(portal), "ann").wait_for(PLAYABLE)
    hand = screen.cards()
    screen.keys("ArrowRight", "ArrowRight")
    assert screen.cards(FOCUSED) == [hand[1]]
    screen.page.evaluate(f"{TABLE}.shadowRoot.activeElement.blur()")
    screen.keys("ArrowLeft", "ArrowLeft")
    assert screen.cards(FOCUSED) == [hand[0]]


def test_enter_follows_a_hint_of_a_contract_and_of_a_card(server, servers, portal, screen):
    proxy = servers.proxy(server.http_port)
    table = new_table(portal, KING)
    turn = table.deal(*KING_HANDS, firstSeat=0)["table"]["turnNumber"]
    screen.show_through(proxy, table, "ann").hurry().wait_for(".chooser")
    screen.keys("ArrowRight", "ArrowRight")
    assert "No Hearts" in screen.texts(".choice:focus")[0]

    hint = table.call(0, "SuggestMove")["move"]
    screen.keys("h")
    screen.wait_for(".choice.hinted:focus")
    screen.keys("Enter")
    assert last_move(table, turn) == hint

    # This time the cursor is on another card, and Enter does not wait for the hint to come.
    screen.wait_for(PLAYABLE)
    hint = table.call(0, "SuggestMove")["move"]
    screen.page.locator(f"{PLAYABLE}:not([data-card='{hint['cards'][0]}'])").first().focus()
    proxy.stall()
    screen.keys("h", "Enter")
    proxy.mend()
    assert last_move(table, turn + 1) == hint


def test_a_hint_moves_the_cursor_to_its_card(server, portal, screen):
    table = king_lead(portal)
    screen.show(server, table, "ann").wait_for(PLAYABLE)
    screen.keys("h")
    screen.wait_for(".hand .hinted")
    assert screen.cards(FOCUSED) == table.call(0, "SuggestMove")["move"]["cards"]


def test_the_keyboard_alone_plays_and_every_move_is_announced(server, portal, screen):
    table = sasakki_lead(portal)
    screen.show(server, table, "cem").hurry()
    for _ in range(12):
        screen.keys("Tab")
        if screen.cards(".hand .card:focus"):
            break
    table.play(0, "8C")
    screen.wait_for_text("[role=log]", "Player 1 plays 8 of clubs.")
    screen.wait_for_text("[role=log]", "You can interrupt with 8 of diamonds, 8 of hearts")
    screen.keys("i")
    screen.wait_for_text("[role=log]", "Player 3 interrupts with")

    second = screen.cards()[1]
    screen.keys("Home", "ArrowRight", "Space", "Enter")
    screen.wait_for(f".centre [data-card='{second}']")
    assert len(screen.cards(".hand .card:focus")) == 1
    table.play(3, table.view(3)["you"]["hand"][-1])
    table.call(0, "Pass")
    table.call(1, "Pass")
    screen.wait_for(".seat.bottom.acting")
    screen.keys("p")
    screen.wait_for_text("[role=log]", "Player 4 takes the pile.")
