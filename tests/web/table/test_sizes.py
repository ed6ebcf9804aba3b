"""Every screen at every size, in every language and with the longest names."""

import json

import pytest

from tests.support.positions import A_SUIT_EACH
from tests.support.tables import KING, new_table
from tests.web.browser import ROOT, SIZES
from tests.web.screen import TABLE, Screen
from tests.web.table.screens import SCREENS, seats_named

NAME = '<script>alert("&amp;")</script><b onclick=f()>{name}\u202e'.ljust(64, "W")
SEATS = seats_named([NAME] * 4)
LAYOUTS = {
    "wide": SIZES["desktop"]["viewport"],
    "tall": SIZES["phone"]["viewport"],
    "short": {"width": 740, "height": 360},
    "watch": SIZES["watch"]["viewport"],
}
STRINGS = json.loads((ROOT / "clients/web/src/text/strings/table.json").read_text("utf-8"))


def longest(*prefixes):
    texts = [texts for key, texts in STRINGS.items() if key.startswith(prefixes)]
    return {code: max((each[code] for each in texts), key=len) for code in texts[0]}


# Painting without a graphics card is most of the cost, and only axe needs the colours.
_PAINT = "document.body.style.opacity = %d"
# A notice can come on any screen, so the longest one is put where the element would put it.
# Advice about selected cards comes only while there is no sheet.
_FAULTS = """(async ([notices, advice]) => {
  const table = %s, root = table.shadowRoot, faults = [];
  const shown = (selector) => [...root.querySelectorAll(selector)].filter(
    (it) => it.checkVisibility({ visibilityProperty: true })
      && getComputedStyle(it).clipPath === "none" && !it.closest("[inert]"));
  const overlap = (one, other) => {
    const [a, b] = [one, other].map((it) => it.getBoundingClientRect());
    return Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
      && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  };
  for (const language of Object.keys(notices).reverse()) {
    table.lang = language;
    await table.updateComplete;
    const fault = (it, what) => faults.push(`${language}: ${it.className} ${what}`);
    const notice = Object.assign(document.createElement("p"), { className: "notice" });
    notice.textContent = (root.querySelector(".sheet") ? notices : advice)[language];
    root.querySelector(".notices").prepend(notice);
    for (const it of shown("button, .avatar, .plate, .chip, .sheet, .panel, .caption, .notice")) {
      const { left, right, top } = it.getBoundingClientRect();
      if (left < -1 || right > innerWidth + 1 || top < -1) fault(it, "is off the screen");
    }
    for (const it of shown(".sheet, .panel .content, .button, .plate")) {
      if (it.scrollWidth > it.clientWidth + 1) fault(it, "is too narrow");
    }
    for (const it of shown(".chooser .sheet, .standings .sheet")) {
      if (it.scrollHeight > it.clientHeight + 1) fault(it, "has to scroll");
    }
    // Only a watch, or the many choices of a contract, can leave no room for the other seats.
    const seats = root.querySelector(".watch, .chooser") ? ".dock" : ".seat";
    const needed = `.card:not(.back), button, ${seats} :is(.avatar, cardtable-countdown, .place)`;
    for (const overlay of shown(".notice, .sheet, .caption, .last")) {
      for (const it of shown(needed)) {
        const isItsLabel = overlay.matches(".caption") && it.closest(".centre");
        if (!overlay.contains(it) && !isItsLabel && overlap(overlay, it)) {
          fault(overlay, `hides ${it.className || it.localName}`);
        }
      }
    }
    notice.remove();
  }
  return faults;
})(%s)"""


def check_each_layout(screen, with_axe):
    texts = json.dumps([longest("notice."), longest("notice.", "advice.")])
    faults = {}
    for layout, viewport in LAYOUTS.items():
        screen.page.setViewportSize(viewport)
        screen.wait_for(f".root.{layout}")
        faults[layout] = screen.page.evaluate(_FAULTS % (TABLE, texts))
        if layout in with_axe:
            screen.page.evaluate(_PAINT % 1)
            screen.check_accessible()
            screen.page.evaluate(_PAINT % 0)
    assert {layout: found for layout, found in faults.items() if found} == {}


@pytest.fixture
def screen(shared_page):
    """The page stays loaded from one test to the next, with axe in it."""
    yield Screen(shared_page)
    assert shared_page.takeErrors() == []


@pytest.fixture
def show(server, screen):
    def show(table, player):
        screen.show(server, table, player).hurry().page.evaluate(_PAINT % 0)
        screen.wait_for(f"cardtable-table[table-id='{table.id}'] .dock")
        return screen

    return show


@pytest.mark.parametrize("name", SCREENS)
def test_everything_fits_and_no_overlay_hides_what_is_needed(name, show, portal, screen):
    SCREENS[name](show, portal, SEATS)
    assert NAME.replace("\u202e", "") in screen.texts(".plate bdi")
    assert screen.count("cardtable-table script, cardtable-table [onclick]") == 0
    # An upright phone has a desktop's markup with less on it, and a watch has its own.
    check_each_layout(screen, with_axe={"wide", "watch"})


@pytest.mark.parametrize("player", ["ann", "dua"], ids=["own seat", "side seat"])
def test_a_total_of_four_digits_fits_its_plate(player, show, portal, screen):
    table = new_table(portal, KING, SEATS)
    for declarer in (0, 1):
        table.deal(*A_SUIT_EACH, firstSeat=declarer)
        table.call(declarer, "DeclareContract", contract="CONTRACT_TRUMP", trumpSuit="SUIT_HEARTS")
        table.play_deal()
    table.deal(*A_SUIT_EACH, firstSeat=2)
    show(table, player).wait_for(".plate", "+1300")
    check_each_layout(screen, with_axe=())


def test_a_phone_shows_the_number_that_tells_nameless_players_apart(show, portal, screen):
    screen.page.setViewportSize(LAYOUTS["tall"])
    SCREENS["choosing_a_contract"](show, portal, seats_named([""] * 4))
    for language, name in (("tr", "Oyuncu 1"), ("en", "Player 1")):
        screen.page.evaluate(f"{TABLE}.lang = '{language}'")
        screen.wait_for(".tall .plate bdi", name)
        names = f"[...{TABLE}.shadowRoot.querySelectorAll('.plate bdi')]"
        assert not screen.page.evaluate(f"{names}.some((it) => it.scrollWidth > it.clientWidth)")


def test_each_panel_fits_and_closes(show, portal, screen):
    SCREENS["after_a_deal_of_sasakki"](show, portal, SEATS)
    for panel in ("Score sheet", "Rules", "Change your name", "Leave"):
        screen.page.setViewportSize(LAYOUTS["watch"])
        screen.wait_for(".root.watch")
        screen.press("Menu")
        screen.press(panel)
        screen.wait_for(".panel:not(.menu)")
        check_each_layout(screen, with_axe={"tall"})
        screen.keys("Escape")
        screen.wait_gone(".panel")
