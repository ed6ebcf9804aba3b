"""A portal whose token route fails, and one whose origin the server does not allow."""

from tests.support.positions import king_lead
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer
from tests.web.screen import PLAYABLE, TABLE

ERROR_PAGE = "'<html>\\n<h1>502 Bad Gateway</h1>'"
FAILURES = ["Promise.reject(new Error('502'))", ERROR_PAGE, "'Bad Gateway'", "''"]


def test_a_token_function_that_fails_is_called_again(server, portal, screen):
    table = king_lead(portal)
    token = portal.with_token("ann").credential
    screen.show(server, table, "bob")
    answers = ", ".join(f"() => {each}" for each in FAILURES)
    screen.page.evaluate(f"""{{
      globalThis.answers = [{answers}];
      {TABLE}.token = () => answers.length ? answers.shift()() : "{token}";
    }}""")
    screen.wait_for(PLAYABLE)
    assert screen.page.evaluate("answers.length") == 0


def test_an_origin_that_is_not_allowed_is_told_which_setting(server, servers, portal, screen):
    site = servers.add(WebServer())
    table = king_lead(portal)
    markup = f"""<!doctype html>
      <script>addEventListener("cardtable-error", (it) => {{ heard = it.detail; }})</script>
      <script type="module" src="{server.http_url}/cardtable-table.js"></script>
      <cardtable-table table-id="{table.id}" token="{portal.with_token("ann").credential}">"""
    site.routes["/"] = lambda _: (200, {"content-type": "text/html"}, markup.encode())
    screen.page.goto(site.url)
    screen.wait_for_text(".sheet", f"add {site.url} to the server's CARDTABLE_ALLOWED_ORIGINS")
    heard = screen.page.evaluate("heard")
    assert heard["reason"] == "UNREACHABLE"
    assert f"add {site.url} to CARDTABLE_ALLOWED_ORIGINS" in heard["message"]
    wait_until(lambda: heard["message"] in screen.page.takeErrors(), "the hint in the console")
    # The browser itself reports each call that it blocked.
    screen.page.goto("about:blank")
    screen.page.takeErrors()
