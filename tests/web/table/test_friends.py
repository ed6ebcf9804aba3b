"""What a group needs between the cards: seats, names, presence, a pause and another match."""

from uuid import uuid4

import pytest

from tests.support.positions import KING_HANDS, king_lead
from tests.support.tables import KING, STEADY, Table, new_table
from tests.support.waiting import wait_until
from tests.web.browser import PHONE
from tests.web.screen import PLAYABLE, TABLE

SLOW_BOTS = {"botDelay": "600s"}
# The server cleans the names that it is given, so an earlier release's are put in on arrival.
OLD_NAMES = r"""{
  const { get } = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data");
  Object.defineProperty(MessageEvent.prototype, "data", { get() {
    const bytes = new Uint8Array(get.call(this)), text = String.fromCharCode(...bytes);
    for (const [stand, name] of [["<turn>", "\u2069\u202e"], ["<none>", "\u200b\u200b"]]) {
      if (text.includes(stand)) bytes.set(new TextEncoder().encode(name), text.indexOf(stand));
    }
    return bytes.buffer;
  } });
}"""
NOT_MIGRATED = """{
  const call = fetch, problem = { reason: "MIGRATION_NEEDED", status: 409 };
  globalThis.fetch = async (url, init) =>
    url.endsWith("/rematch") ? Response.json(problem, { status: 409 }) : call(url, init);
}"""


def ended(portal, seats=("ann", "bob", STEADY, STEADY), **settings):
    table = new_table(portal, KING, seats, SLOW_BOTS, **settings)
    table.call(None, "CloseTable")
    return table


def shown_table(screen, portal):
    view = portal.call("GetTable", tableId=screen.page.evaluate(f"{TABLE}.tableId"))["table"]
    return Table.of(portal, view)


def test_two_friends_who_play_again_meet_at_a_table_like_the_last(server, portal, new_screen):
    old = ended(portal, dealCount=4, kingRules={"noEarlyTrumps": True})
    ann, bob = new_screen().show(server, old, "ann"), new_screen(**PHONE).show(server, old, "bob")
    ann.press("Play again")
    ann.wait_for_text(".sheet", "Yet to accept: Player 2")
    assert ann.button("A bot instead of Player 2").count() == 1
    bob.wait_for_text(".news", "Ready to play again: Player 1")
    bob.press("Play again")
    for screen in (ann, bob):
        screen.wait_for(".hand .card")
    assert shown_table(ann, portal).id == shown_table(bob, portal).id
    view = shown_table(ann, portal).view()
    assert (view["previousTableId"], view["dealCount"]) == (old.id, 4)
    assert view["kingRules"]["noEarlyTrumps"]


def test_a_friend_whose_seat_went_to_a_bot_is_told(server, portal, screen):
    old = ended(portal, visibility="VISIBILITY_UNLISTED")
    screen.show(server, old, "bob").wait_for(".standings .primary")
    new = Table.of(portal, old.call(0, "Rematch")["table"])
    new.call(0, "JoinTable", bot="BOT_STEADY")
    screen.wait_for_text(".news", "no longer has a seat for you")
    assert screen.button("Play again").count() == 0


def test_a_token_for_one_table_is_not_offered_another(server, portal, screen):
    table = ended(portal)
    screen.show(server, table, "ann", tableId=table.id).wait_for(".standings")
    assert screen.texts(".standings .button") == ["Score sheet"]


def test_play_again_works_before_the_store_is_migrated(server, portal, screen):
    old = ended(portal, ["ann", STEADY, STEADY, STEADY], dealCount=4)
    screen.show(server, old, "ann").page.evaluate(NOT_MIGRATED)
    screen.press("Play again")
    screen.wait_for_text(".title", "Deal 1 of 4")
    screen.wait_for(".hand .card")
    assert "previousTableId" not in shown_table(screen, portal).view()


def test_a_host_reads_out_the_code_sees_who_came_and_chooses_the_bots(server, portal, screen):
    table = new_table(portal, KING, ["ann", {}, {}, {}], withJoinCode=True, trackPresence=True)
    screen.show(server, table, "ann")
    bob = portal.with_token("bob")
    bob.call("JoinByCode", code=screen.texts(".join-code b")[0])
    screen.wait_for(".seat.right [aria-label='Not connected']")
    with bob.watch(table.id):
        screen.wait_for(".seat.right [aria-label='Connected']")
        screen.wait_for_text("[role=log]", "Player 2 is connected.")
    for level in ("Strong bot", "Random bot"):
        screen.page.getByLabel("Bot level").selectOption(level)
        screen.press("Add a bot")
        screen.wait_for(f".avatar[aria-label='{level}']")
    assert [seat["bot"] for seat in table.view()["seats"][2:]] == ["BOT_STRONG", "BOT_RANDOM"]
    assert screen.count(".join-code") == 0


def test_the_page_can_give_a_name_to_sit_down_with_and_a_level_for_bots(server, portal, screen):
    table = new_table(portal, KING, ["ann", {}, {}, {}], visibility="VISIBILITY_UNLISTED")
    screen.show(server, table, "bob")
    screen.page.evaluate(f"{TABLE}.setAttribute('player-name', 'Bora')")
    screen.page.evaluate(f"{TABLE}.setAttribute('bot-level', 'expert')")
    screen.press("Take a seat")
    screen.press("Add a bot")
    seats = table.wait_for(lambda view: "bot" in view["seats"][2])["seats"]
    assert (seats[1]["displayName"], seats[2]["bot"]) == ("Bora", "BOT_EXPERT")


def test_no_bot_is_offered_once_another_has_quick_joined(server, portal, screen):
    pool = uuid4().hex

    def quick_join(player):
        timing = {"botFill": "600s"}
        fields = {"game": KING, "pool": pool, "timing": timing}
        return portal.acting_as(player).call("QuickJoin", **fields)["table"]

    table = Table.of(portal, quick_join("ann"))
    screen.show(server, table, "ann").wait_for("button", "Add a bot")
    quick_join("bob")
    screen.wait_for_text(".sheet", "Open seats: 2")
    assert screen.button("Add a bot").count() == 0


def test_a_spectator_token_is_offered_no_seat(server, portal, screen):
    table = new_table(portal, KING, ["ann", {}, {}, {}])
    screen.show(server, table, "eve", tableId=table.id, spectate=True)
    assert screen.texts(".sheet h2, .sheet button") == ["Waiting for players"]


def test_a_player_changes_their_name_unless_the_token_has_one(server, portal, new_screen):
    table = new_table(portal, KING, ["namer", "bob", "cem", "dua"])
    bob = new_screen().show(server, table, "bob", displayName="Bob")
    assert bob.count("button.plate") == 0
    screen = new_screen().show(server, table, "namer")
    screen.page.evaluate("addEventListener('cardtable-rename', (it) => { heard = it.detail; })")
    screen.page.getByRole("button", name="Change your name").click()
    screen.page.getByLabel("Your name", exact=True).fill("\u200b ")
    screen.keys("Enter")
    screen.wait_for(".panel input:invalid")
    screen.page.keyboard().type("Pihi")  # The table's own shortcuts.
    screen.keys("Enter")
    screen.wait_gone(".panel")
    bob.wait_for_text(".seat.left", "Pihi")
    assert screen.page.evaluate("heard") == {"tableId": table.id, "displayName": "Pihi"}


def test_names_that_an_earlier_release_stored_turn_nothing_and_are_seen(server, portal, new_screen):
    names = {"ann": "Ann<turn>", "bob": "<none>", "cem": "", "dua": ""}
    table = king_lead(portal, seats=[{"playerId": p, "displayName": n} for p, n in names.items()])
    screen = new_screen()
    screen.page.addInitScript(OLD_NAMES)
    screen.show(server, table, "cem").hurry()
    table.play(0, "2C")
    screen.wait_for_text(".prompt", "Waiting for Player 2")
    screen.wait_for_text("[role=log]", "Ann plays 2 of clubs.")
    assert not {"\u202e", "\u200b"} & set(screen.page.locator(".root").innerHTML())


@pytest.mark.parametrize("managed", [False, True])
def test_a_leaver_takes_their_seat_back_where_they_may(managed, server, portal, screen):
    table = king_lead(portal, timing=SLOW_BOTS, managed=managed)
    screen.show(server, table, "bob").press("Leave")
    screen.wait_for_text(".panel", "cannot take it back" if managed else "You can come back")
    table.call(1, "LeaveTable")
    screen.keys("Escape")
    screen.wait_gone(".hand")
    assert screen.button("Take your seat back").count() == (not managed)
    if not managed:
        screen.press("Take your seat back")
        wait_until(lambda: len(screen.cards()) == 13)


def test_a_lone_player_pauses_and_resumes(server, portal, screen):
    table = new_table(portal, KING, ["ann", "bob", STEADY, STEADY], {"turnTimeout": "600s"})
    table.deal(*KING_HANDS, firstSeat=0)
    table.call(0, "DeclareContract", contract="CONTRACT_NO_TRICKS")
    screen.show(server, table, "ann").hurry()
    assert screen.button("Pause").count() == 0
    table.call(1, "LeaveTable")
    screen.press("Pause")
    screen.wait_for_text(".prompt", "Paused")
    assert screen.count("[role=timer], .thinking") == screen.count(PLAYABLE) == 0
    screen.press("Resume")
    screen.wait_for("[role=timer]")
    assert "paused" not in table.view()
