"""The examples in the docs, on a portal's own origin and under its strict policy."""

import json
import re

import pytest

from tests.support.positions import king_lead
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer
from tests.web.browser import ROOT
from tests.web.screen import TABLE

EVENTS = "turn deal-end match-end leave play-again table-change deal-change error"
LISTEN = f"""heard = [];
for (const name of {EVENTS.split()}) {{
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
    def example(language, page="web.md"):
        text = (ROOT / "docs" / page).read_text("utf-8")
        return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]

    def serve(path, media_type, make):
        policy = (
            f"default-src 'self'; script-src 'self' {server.http_url}; "
            f"connect-src 'self' {server.http_url} {server.http_url.replace('http', 'ws')}; "
            "require-trusted-types-for 'script'; trusted-types lit-html"
        )
        headers = {"content-type": media_type, "content-security-policy": policy}
        site.routes[path] = lambda _: (200, headers, make().encode())

    def show(table_id, player="ann", ttl="600s", page="web.md"):
        markup = example("html", page).replace("https://cards.example.com", server.http_url)
        serve("/", "text/html", lambda: "<!doctype html>" + markup.replace("TABLE_ID", table_id))
        serve("/portal.js", "text/javascript", lambda: example("js", page))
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


@pytest.mark.parametrize(("page", "element"), [("web.md", "table"), ("web-replay.md", "replay")])
def test_the_docs_token_function_throws_on_a_502_and_the_element_outlasts_it(
    site, portal, embed, page, element
):
    table = king_lead(portal)
    table.call(None, "CloseTable")
    screen = embed(table.id, page=page)
    screen.wait_for(".plate")
    working = site.routes["/card-token"]
    site.routes["/card-token"] = lambda _: (502, {}, b"Bad Gateway")
    call = f"document.querySelector('cardtable-{element}').token().catch((it) => it.message)"
    assert "502" in screen.page.evaluate(call)

    asked = len(site.requests_to("/card-token"))
    screen.page.reload()
    wait_until(lambda: len(site.requests_to("/card-token")) >= asked + 2)
    site.routes["/card-token"] = working
    screen.wait_for(".plate")
    assert heard(screen, "error") == []
    assert all("502" in error for error in screen.page.takeErrors())


def test_a_portal_embeds_themes_and_steers_a_replay(portal, embed):
    table = king_lead(portal)
    table.play_deal()
    screen = embed(table.id, page="web-replay.md")
    screen.wait_for(".hand .card")
    felt = "getComputedStyle(replay.shadowRoot.querySelector('.felt')).backgroundColor"
    screen.page.evaluate("void (window.replay = document.querySelector('cardtable-replay'))")
    assert screen.page.evaluate(felt) == "rgb(29, 79, 124)"

    table.deal()
    table.call(None, "CloseTable")
    screen.page.evaluate("replay.setAttribute('deal-number', 2); replay.lang = 'tr'")
    screen.wait_for(".said", "Masa burada kapandı.")
    screen.page.getByRole("combobox").selectOption({"index": 0})
    assert heard(screen, "deal-change") == [{"tableId": table.id, "dealNumber": 1, "attempt": 1}]
    assert heard(screen, "error") == []


def test_a_replay_at_an_origin_that_is_not_allowed_names_the_setting(site, replicas, screen):
    markup = f"""<script type="module" src="{replicas[0].http_url}/cardtable-table.js"></script>
      <cardtable-replay table-id="any" token="a.b.c">"""
    site.routes["/elsewhere"] = lambda _: (200, {"content-type": "text/html"}, markup.encode())
    screen.page.goto(f"{site.url}/elsewhere")
    screen.wait_for(".message", f"add {site.url} to the server's CARDTABLE_ALLOWED_ORIGINS")
    # The browser itself reports each call that it blocked.
    screen.page.goto("about:blank")
    screen.page.takeErrors()
