from tests.support.positions import LONG, king_lead, sasakki_lead
from tests.support.tables import of_kind
from tests.support.waiting import wait_until
from tests.web.screen import PLAYABLE

SHORTEN_THE_30_SECONDS = """{
  const later = setTimeout;
  globalThis.setTimeout = (action, ms) => later(action, ms === 30000 ? 200 : ms);
  globalThis.restore = () => { globalThis.setTimeout = later; };
}"""


def test_a_replica_killed_in_mid_deal_loses_not_even_a_move_made_meanwhile(
    servers, shared_redis, portal, screen
):
    doomed = servers.replica(shared_redis, PAGE="true")
    table = king_lead(portal)
    table.play(0, "2C")
    screen.show(doomed, table, "bob").wait_for(PLAYABLE)

    doomed.kill()
    screen.wait_for_text(".notice", "Connection lost")
    screen.tap("3C")
    assert screen.cards(".hand .held") == ["3C"]
    doomed.start()
    screen.wait_for_text(".notice", "Connected again")
    wait_until(lambda: screen.cards(".centre .card") == ["2C", "3C"])
    table.play(2, "5C")
    screen.wait_for(".centre [data-card='5C']")
    # The browser itself reports each connection that failed.
    assert all("WebSocket connection" in error for error in screen.page.takeErrors())


def test_a_move_that_an_outage_outlasts_is_said_not_to_be_made(server, servers, portal, screen):
    proxy = servers.proxy(server.http_port)
    table = king_lead(portal)
    screen.show_through(proxy, table, "ann").wait_for(PLAYABLE)
    proxy.cut()
    screen.wait_for_text(".notice", "Connection lost")
    screen.page.evaluate(SHORTEN_THE_30_SECONDS)
    screen.tap("2C")
    screen.wait_for_text(".notice", "There is no connection, so your move was not made.")
    screen.page.evaluate("restore()")
    proxy.mend()
    screen.wait_for_text(".notice", "Your move was not made.")
    assert table.view()["toAct"] == 0
    screen.tap("2C")
    screen.wait_for(".centre [data-card='2C']")
    assert screen.count(".notice") == 0
    assert all("WebSocket connection" in error for error in screen.page.takeErrors())


def test_a_move_whose_answer_was_lost_is_not_said_to_be_unmade(server, servers, portal, screen):
    proxy = servers.proxy(server.http_port)
    table = king_lead(portal)
    screen.show_through(proxy, table, "ann").wait_for(PLAYABLE)
    screen.page.evaluate(SHORTEN_THE_30_SECONDS)
    proxy.stall()
    screen.tap("2C")
    screen.wait_for_text(".notice", "your move may not have been made")
    proxy.mend()
    screen.wait_for_text(".notice", "Your move was made.")


def test_a_reload_keeps_a_play_that_waits_for_a_window(server, portal, screen):
    table = sasakki_lead(portal, timing={"interruptWindow": LONG})
    screen.show(server, table, "bob").tap("9C")
    table.play(0, "8C")
    screen.press("Play")
    screen.wait_for(".held")
    screen.page.reload()
    screen.wait_for(".centre [data-card='9C']")
    assert [each["seat"] for each in of_kind("moved", table.events())] == [0, 1]


def test_a_play_that_is_overtaken_during_a_reload_is_explained(server, portal, screen):
    table = sasakki_lead(portal, timing={"interruptWindow": LONG})
    screen.show(server, table, "bob").tap("9C")
    table.play(0, "8C")
    screen.press("Play")
    screen.wait_for(".held")
    address = screen.page.url()
    screen.page.goto("about:blank")
    table.call(2, "Interrupt", cards=["8D", "8H"])
    screen.page.goto(address)
    screen.wait_for_text(".notice", "The game moved on before your move arrived.")
