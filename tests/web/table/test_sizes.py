"""Both games at every size, with the longest names: axe finds nothing, and everything fits."""

import pytest

from tests.support.positions import KING_HANDS, SASAKKI_HANDS
from tests.support.tables import KING, PLAYERS, SASAKKI, new_table
from tests.web.browser import SIZES
from tests.web.screen import TABLE

NAME = '<script>alert("&amp;")</script><b onclick=f()>{name}\u202e'.ljust(64, "W")
SEATS = [{"playerId": player, "displayName": NAME} for player in PLAYERS]
_OUTSIDE = f"""[...{TABLE}.shadowRoot.querySelectorAll("button, .avatar, .sheet, .panel, .caption")]
  .filter((it) => {{
    const {{ left, right, top }} = it.getBoundingClientRect();
    return left < -1 || right > innerWidth + 1 || top < -1;
  }}).map((it) => it.className)"""


def check(screen):
    screen.check_accessible()
    assert screen.page.evaluate(_OUTSIDE) == []
    assert screen.count("cardtable-table script, cardtable-table [onclick]") == 0


@pytest.fixture(params=SIZES)
def screen(request, new_screen):
    return new_screen(**SIZES[request.param])


def test_king(server, portal, screen):
    table = new_table(portal, KING, SEATS, timing={"turnTimeout": "600s"}, dealCount=1)
    table.deal(*KING_HANDS, firstSeat=0)
    screen.show(server, table, "ann").hurry()
    assert screen.texts(".seat bdi") == [NAME.replace("\u202e", "")] * 4
    check(screen)
    screen.page.getByRole("button", name="No Tricks").click()
    screen.wait_gone(".chooser")
    screen.tap("2C")
    table.wait_for(lambda view: view["toAct"] == 1)
    table.play_until(lambda view: "lastTrick" in view["king"] and view["king"]["trick"])
    screen.wait_for(".last")
    check(screen)
    table.play_out()
    screen.wait_for(".standings")
    check(screen)
    screen.press("Score sheet")
    check(screen)


def test_sasakki(server, portal, screen):
    table = new_table(portal, SASAKKI, SEATS)
    table.deal(*SASAKKI_HANDS, firstSeat=0)
    table.call(1, "Reveal")
    table.play(0, "8C")
    table.call(1, "Pass")
    screen.show(server, table, "cem").tap("8D")
    screen.wait_for(".avatar.lit")
    check(screen)
    if screen.button("Menu").count():
        screen.press("Menu")
    screen.press("Rules")
    check(screen)
    screen.keys("Escape")
    screen.wait_gone(".panel")
