"""The example in docs/web.md, on a portal's own origin and under its strict policy."""

import json
import re

import pytest

from tests.support.positions import king_lead
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer
from tests.web.browser import ROOT
from tests.web.screen import TABLE

EVENTS = ("turn", "deal-end", "match-end", "leave", "play-again", "table-change", "error")
LISTEN = f"""heard = [];
for (const name of {list(EVENTS)}) {{
  addEventListener(`cardtable-${{name}}`, (event) => heard.push([name, event.detail]));
}}"""


@pytest.fixture(scope="module")
def site(module_servers):
    return module_servers.add(WebServer())


@pytest.fixture(scope="module")
def server(module_servers, shared_redis, site):
    return module_servers.replica(shared_redis, ALLOWED_ORIGINS=site.url)


@pytest.fixture
def embed(site, server, portal, screen):
    def example(language):
        text = (ROOT / "docs/web.md").read_text()
        return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]

    def serve(path, media_type, make):
        policy = (
            f"default-src 'self'; script-src 'self' {server.http_url}; "
            f"connect-src 'self' {server.http_url} {server.http_url.replace('http', 'ws')}; "
            "require-trusted-types-for 'script'; trusted-types lit-html"
        )
        headers = {"content-type": media_type, "content-security-policy": policy}
        site.routes[path] = lambda _: (200, headers, make().encode())

    def show(table_id, player="ann", ttl="600s"):
        markup = example("html").replace("https://cards.example.com", server.http_url)
        serve("/", "text/html", lambda: "<!doctype html>" + markup.replace("TABLE_ID", table_id))
        serve("/portal.js", "text/javascript", lambda: example("js"))
        serve("/portal.css", "text/css", lambda: example("css"))
        serve("/card-token", "text/plain", lambda: portal.with_token(player, ttl=ttl).credential)
        screen.page.addInitScript(LISTEN)
        screen.page.goto(site.url)
        return screen.hurry()

    return show


def heard(screen, name):
    return [detail for kind, detail in screen.page.evaluate("heard") if kind == name]


def test_a_portal_embeds_themes_and_hears_the_table(site, server, portal, embed):
    table = king_lead(portal, dealCount=1)
    screen = embed(table.id)
    screen.tap("2C")
    table.wait_for(lambda view: view["toAct"] == 1)
    assert heard(screen, "turn") == [{"tableId": table.id}]
    felt = f"getComputedStyle({TABLE}.shadowRoot.querySelector('.felt')).backgroundColor"
    assert screen.page.evaluate(felt) == "rgb(29, 79, 124)"

    result = table.play_out()["result"]
    screen.wait_for(".standings")
    common = {"tableId": table.id, "scores": result["scores"]}
    assert heard(screen, "deal-end") == [common | {"dealNumber": 1}]
    assert heard(screen, "match-end") == [
        common | {"completed": True, "winners": result["winners"]}
    ]

    screen.page.evaluate("addEventListener('cardtable-play-again', (it) => it.preventDefault())")
    screen.press("Play again")
    screen.press("Leave")
    wait_until(lambda: heard(screen, "leave"))
    assert heard(screen, "play-again") == [{"tableId": table.id}]
    assert heard(screen, "table-change") == []
    assert set(screen.page.origins()) == {site.url, server.http_url}


def test_an_expired_token_is_replaced_and_the_attributes_are_live(site, portal, embed):
    table, other = king_lead(portal), king_lead(portal)
    screen = embed(table.id, ttl="5s")
    screen.wait_for(".hand")
    asked = len(site.requests_to("/card-token"))
    wait_until(lambda: len(site.requests_to("/card-token")) >= asked + 2)
    screen.tap("2C")
    table.wait_for(lambda view: view["toAct"] == 1)

    screen.page.evaluate(f"{TABLE}.lang = 'ko-KR'")
    screen.wait_for_text(".stakes", "트릭 금지")
    screen.page.evaluate(f"{TABLE}.setAttribute('table-id', {json.dumps(other.id)})")
    screen.wait_for(".hand [data-card='2C']")


def test_a_table_that_cannot_be_shown_says_why(portal, embed):
    screen = embed(king_lead(portal).id, player="stranger")
    screen.wait_for_text(".sheet", "There is no such table, or it is private.")
    assert [detail["reason"] for detail in heard(screen, "error")] == ["TABLE_NOT_FOUND"]
    screen.page.evaluate(f"{TABLE}.server = 'ftp://nowhere'")
    wait_until(lambda: heard(screen, "error")[-1]["reason"] == "INVALID_REQUEST")
