"""A guest at the page, whom a test can seat at tables before their browser opens it."""

import json

from tests.support.tables import KING, new_table

OTHERS = ("bob", "cem", "dua")


class Guest:
    def __init__(self, server, screen, name="Ada"):
        signed_in = server.http.post("/page/guest", json={}).json()
        self.id = signed_in["playerId"]
        self.seat = {"playerId": self.id, "displayName": name}
        self.screen = screen
        self.page = screen.page
        self._server = server
        kept = json.dumps({"cardtable.secret": signed_in["secret"], "cardtable.name": name})
        self.page.addInitScript(f"localStorage.length || Object.assign(localStorage, {kept})")

    def table(self, game=KING, others=OTHERS, **settings):
        """A table with this guest in seat 0."""
        return new_table(self._server.caller(), game, [self.seat, *others], **settings)

    def enter(self):
        """Open the lobby, and wait for its lists."""
        self.page.goto(self._server.http_url)
        self.screen.wait_for(".others")
        self.screen.wait_gone(".loading")
        return self

    def refresh(self):
        """Make the lobby read its lists, without waiting for its next turn to."""
        self.page.evaluate("dispatchEvent(new Event('online'))")

    def row(self, table):
        return self.page.locator(f".list li:has(a[href$='={table.id}'])")


def game(screen, name):
    return screen.page.getByRole("region", name=name, exact=True)


def button(scope, name):
    return scope.getByRole("button", name=name, exact=True)


def shown_table_id(screen):
    """The table that the page has gone to."""
    screen.wait_for(".dock")
    return screen.page.url().partition("#table=")[2]
