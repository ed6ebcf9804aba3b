"""Real streams, a real Redis with the documented rights, and a real kill."""

import time

from tests.store.test_access import documented_rules
from tests.support.tables import STEADY, new_table
from tests.support.waiting import wait_until


def test_a_killed_replicas_player_goes_and_the_one_who_reconnects_stays(servers):
    redis = servers.redis()
    redis.client.execute_command("ACL SETUSER cardtable on >pw", *documented_rules()[0].split())
    doomed, survivor = servers.replicas(redis.url.replace("//", "//cardtable:pw@"))
    timing = {"autoDeal": "0s", "waitForPlayers": "60s"}
    portal = survivor.caller()
    seats = ["ann", "bob", STEADY, STEADY]
    table = new_table(portal, seats=seats, timing=timing, trackPresence=True)

    def connected():
        view = portal.call("GetTable", tableId=table.id)["table"]
        return [seat.get("connected") for seat in view["seats"][:2]]

    with (
        doomed.caller("rest").acting_as("ann").watch(table.id) as ann,
        doomed.caller("grpc").acting_as("bob").watch(table.id),
    ):
        ann.until(lambda view: view["dealNumber"] == 1)
        doomed.kill()
        killed = time.monotonic()
    with survivor.caller("grpc").acting_as("bob").watch(table.id):
        wait_until(lambda: connected() == [False, True], timeout=60, interval=0.5)
        print(f"Disconnected {time.monotonic() - killed:.1f} s after the kill")
    wait_until(lambda: connected() == [False, False], interval=0.5)
    wait_until(lambda: not redis.client.keys("*:lease*"))
