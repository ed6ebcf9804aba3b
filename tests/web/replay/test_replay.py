"""`<cardtable-replay>`, held to what GetReplay sent it."""

from uuid import uuid4

import pytest

from tests.games.void_deals import NO_HONOURS
from tests.support.positions import king_lead
from tests.support.tables import KING, SASAKKI, new_table
from tests.support.waiting import wait_until
from tests.web.browser import SIZES

ROOT = """document.querySelector("cardtable-page").shadowRoot
  .querySelector("cardtable-replay").shadowRoot"""
SHOWN = f"""(() => {{
  const root = {ROOT};
  const cards = (within, selector) => [...within.querySelectorAll(selector)]
    .map((card) => card.dataset.card);
  return {{
    hands: [...root.querySelectorAll(".seat")].map((seat) => cards(seat, ".card")),
    felt: cards(root, ".centre .card"),
    suggested: cards(root, ".suggested"),
    advice: root.querySelector(".suggestion") !== null,
    moves: root.querySelector("input").valueAsNumber,
  }};
}})()"""
HIDDEN_OR_OUTSIDE = f"""[...{ROOT}.querySelectorAll(".card, .buttons .button")].filter((it) => {{
  const {{ left, top, right, bottom, width }} = it.getBoundingClientRect();
  const outside = left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
  return outside || !it.contains({ROOT}.elementFromPoint(left + width * 0.15, (top + bottom) / 2));
}}).map((it) => it.dataset.card ?? it.title)"""


@pytest.fixture(scope="module")
def played(server):
    """For each game, a table with one deal of random moves, and that deal's replay."""
    tables = {game: new_table(server.caller(), game) for game in (KING, SASAKKI)}
    tables[KING].deal("2C 2D 10H QS", firstSeat=0)
    tables[SASAKKI].deal("8C 3C 5C 5D", "KC KD KH 10H", "8D 8H", "8S 10D", firstSeat=0)
    for table in tables.values():
        table.play_deal()
    return {game: (it, it.call(None, "GetReplay", dealNumber=1)) for game, it in tables.items()}


def show(screen, table, more=""):
    """To a new spectator each time, since a replay takes most of one person's rate."""
    token = table.portal.with_token(uuid4().hex, tableId=table.id, spectate=True).credential
    screen.page.goto(f"{table.portal.server.http_url}/#replay={table.id}&token={token}{more}")
    return screen


def shown(screen):
    screen.wait_for(".track")
    return screen.page.evaluate(SHOWN)


def hands(position):
    return [hand["cards"] for hand in position["hands"]]


def differs(step):
    return "suggestion" in step or step.get("suggestsNoMove", False)


@pytest.mark.parametrize("game", [KING, SASAKKI])
def test_the_keys_step_through_every_position_with_the_strong_bots_choices(played, screen, game):
    table, replay = played[game]
    steps = replay["steps"]
    assert {differs(step) for step in steps} == {True, False}
    assert shown(show(screen, table))["hands"] == hands(replay)
    for step in steps:
        screen.keys("ArrowRight")
        now = screen.page.evaluate(SHOWN)
        assert now["hands"] == hands(step)
        assert set(step["moved"]["move"]["cards"]) <= set(now["felt"])
        assert now["advice"] == differs(step)
        still_held = set(now["hands"][step["moved"]["seat"]])
        assert set(now["suggested"]) == still_held & {*step.get("suggestion", {}).get("cards", ())}
    scores = [int(text.split()[1].replace("−", "-")) for text in screen.texts(".chip.score")]
    assert scores == replay["result"]["scores"]

    first_difference = next(n for n, step in enumerate(steps, 1) if differs(step))
    last = len(steps)
    for key, moves in [
        ("ArrowRight", last),
        ("ArrowLeft", last - 1),
        ("Home", 0),
        ("ArrowLeft", 0),
        ("d", first_difference),
        ("End", last),
    ]:
        screen.keys(key)
        assert shown(screen)["moves"] == moves


def test_the_buttons_and_the_slider_move_and_it_plays_to_the_end(played, screen):
    table, replay = played[KING]
    steps = replay["steps"]
    show(screen, table).set_pace(1000)
    screen.page.getByRole("slider").fill("5")
    assert shown(screen)["hands"] == hands(steps[4])
    assert screen.texts(".said")[0].endswith("takes it.")
    for name, moves in [("Next move", 6), ("Previous move", 5), ("Play", 6), ("Pause", 6)]:
        screen.press(name)
        assert shown(screen)["moves"] == moves
    screen.set_pace(0.001).keys("Space")
    wait_until(lambda: shown(screen)["moves"] == len(steps))
    screen.button("Play").waitFor()


def test_void_deals_and_one_cut_short_can_be_chosen_and_linked_to(portal, screen):
    table = new_table(portal, KING, kingRules={"redealWithoutHonours": True})
    table.deal("AC", NO_HONOURS, firstSeat=0)
    table.call(0, "DeclareContract", contract="CONTRACT_TRUMP", trumpSuit="SUIT_SPADES")
    table.play(0, "AC")
    table.call(1, "ClaimRedeal")
    show(screen, table).wait_for("option", "Deal 1: void")
    table.deal()
    table.call(None, "CloseTable")
    screen.page.reload()
    assert shown(screen)["hands"] == hands(table.call(None, "GetReplay", dealNumber=1))
    assert screen.texts("option") == ["Deal 1: void", "Deal 1: cut short"]
    screen.wait_for(".said", "The table ended here.")

    screen.page.getByLabel("Deal", exact=True).selectOption("Deal 1: void")
    wait_until(lambda: screen.page.url().endswith("&deal=1&attempt=1"))
    screen.page.reload()
    screen.press("To the end")
    screen.wait_for(".said", "claims a redeal. Deal 1 is void. A hand had no card above a ten.")
    assert set(shown(screen)["hands"][1]) == set(NO_HONOURS.split())


def test_what_cannot_be_replayed_says_why(portal, played, screen):
    in_play, hidden = king_lead(portal), king_lead(portal, hideProofs=True)
    hidden.call(None, "CloseTable")
    for table, more, words in [
        (hidden, "", "The deals at this table cannot be replayed."),
        (played[KING][0], "&deal=2", "That deal has not been finished."),
        (in_play, "", "No deal has been finished at this table yet."),
    ]:
        show(screen, table, more).wait_for(".message", words)
        assert screen.count(".card") == 0
    assert screen.page.axeFindings() == []
    in_play.call(None, "CloseTable")
    screen.press("Try again")
    screen.wait_for(".hand .card")
    assert all("403" in error for error in screen.page.takeErrors())


def test_every_card_and_button_is_in_view_at_each_size(played, new_screen):
    screen = new_screen(locale="tr-TR")
    sizes = [size["viewport"] for size in SIZES.values()]
    others = [{"width": 740, "height": 360}, {"width": 700, "height": 560}]
    for game, (table, _) in played.items():
        show(screen, table).wait_for(f".felt.{game.removeprefix('GAME_').lower()}")
        for size in sizes + others:
            screen.page.setViewportSize(size)
            for keys in (["Home"], ["ArrowRight"] * 5, ["d"]):
                screen.keys(*keys)
                assert screen.page.evaluate(HIDDEN_OR_OUTSIDE) == [], (game, size)
            if game == KING and size in sizes:
                assert screen.page.axeFindings() == [], size
