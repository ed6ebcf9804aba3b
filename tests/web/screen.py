"""The table in one browser, as a player meets it."""

from tests.support.waiting import wait_until

TABLE = """(document.querySelector("cardtable-page")?.shadowRoot ?? document)
  .querySelector("cardtable-table")"""
PLAYABLE = ".hand [aria-disabled='false']"
_SETTLED = f"""!{TABLE}?.shadowRoot.getAnimations()
  .some(({{ effect }}) => effect.getTiming().iterations === 1)"""
# Cards overlap, so a click goes to a part of the card that shows, once the card has come to rest.
_VISIBLE_POINT = """(() => {
  const root = %s.shadowRoot;
  const card = root.querySelector(".hand [data-card='%s']");
  if (!card || root.querySelector(".shield:not(.small)")) return null;
  if (root.querySelector(".hand").getAnimations({ subtree: true })
    .some(({ effect }) => effect.target.matches(".card"))) return null;
  const { x, y, width, height } = card.getBoundingClientRect();
  const shows = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    .map((across) => [x + width * across, y + height * 0.35])
    .filter((point) => card.contains(root.elementFromPoint(...point)));
  return shows[Math.floor(shows.length / 2)];
})()"""


class Screen:
    def __init__(self, page):
        self.page = page

    def show(self, server, table, player, **token_fields):
        """Open a table as a portal's player, by a link that holds their token."""
        return self._show(server.http_url, table, player, **token_fields)

    def show_through(self, proxy, table, player):
        """The same, by way of a proxy in front of the server."""
        return self._show(f"http://127.0.0.1:{proxy.port}", table, player)

    def _show(self, url, table, player, **token_fields):
        token = table.portal.with_token(player, **token_fields).credential
        self.page.goto(f"{url}/#table={table.id}&token={token}")
        self.wait_for(".dock")
        return self

    def hurry(self):
        """Shorten the pauses in which a person would read the table."""
        return self.set_pace(0.05)

    def set_pace(self, pace):
        self.page.evaluate(f"document.body.style.setProperty('--cardtable-pace', {pace})")
        return self

    def wait_for(self, selector, text=None, state="attached"):
        self.page.locator(selector, hasText=text or "").first().waitFor(state=state)

    def wait_gone(self, selector):
        self.wait_for(selector, state="detached")

    def count(self, selector):
        return self.page.locator(selector).count()

    def texts(self, selector):
        texts = self.page.locator(selector).allTextContents()
        return [
            " ".join(text.replace("\u2068", "").replace("\u2069", "").split()) for text in texts
        ]

    def numbers(self, selector):
        return [int(text.replace("−", "-")) for text in self.texts(selector)]

    def wait_for_text(self, selector, wanted):
        wait_until(lambda: any(wanted in text for text in self.texts(selector)), repr(wanted))

    def cards(self, selector=".hand .card"):
        found = f"[...{TABLE}.shadowRoot.querySelectorAll({selector!r})]"
        return self.page.evaluate(f"{found}.map((card) => card.dataset.card)")

    def moving_cards(self):
        moving = f"{TABLE}.shadowRoot.getAnimations()"
        return self.page.evaluate(f"{moving}.flatMap((it) => it.effect.target.dataset.card ?? [])")

    def button(self, name):
        return self.page.getByRole("button", name=name, exact=True)

    def press(self, name):
        self.button(name).last().click()

    def point_on(self, card):
        return wait_until(lambda: self.page.evaluate(_VISIBLE_POINT % (TABLE, card)), card)

    def tap(self, *cards, touch=False):
        for card in cards:
            x, y = self.point_on(card)
            if touch:
                self.page.touchscreen().tap(x, y)
            else:
                self.page.mouse().click(x, y)

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard().press(key)

    def check_accessible(self):
        wait_until(lambda: self.page.evaluate(_SETTLED), "the cards to come to rest")
        assert self.page.axeFindings() == []
