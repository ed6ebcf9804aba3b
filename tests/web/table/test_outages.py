from tests.support.positions import king_lead
from tests.support.waiting import wait_until
from tests.web.screen import PLAYABLE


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
