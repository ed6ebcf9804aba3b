"""Load is shed with OVERLOADED, never queued without bound."""

from concurrent.futures import ThreadPoolExecutor, as_completed

from tests.support.caller import PROTOCOLS
from tests.support.errors import Refused, refused
from tests.support.tables import new_table
from tests.support.waiting import wait_until


def test_calls_and_streams_past_the_limits_are_refused_and_room_comes_back(servers, shared_redis):
    proxy = servers.proxy(shared_redis)
    replica = servers.replica(proxy, MAX_CALLS=3, MAX_STREAMS=2)
    portals = [replica.caller(protocol) for protocol in PROTOCOLS]
    table = new_table(portals[0])

    for portal in portals:
        proxy.stall()
        with ThreadPoolExecutor(8) as pool:
            calls = [pool.submit(portal.attempt, "GetTable", tableId=table.id) for _ in range(8)]
            finishing = as_completed(calls)
            assert [next(finishing).result() for _ in range(5)] == ["OVERLOADED"] * 5
            assert replica.http.get("/healthz").status_code == 200
            proxy.mend()
            assert [call.result()["table"]["id"] for call in finishing] == [table.id] * 3

    with portals[0].watch(table.id), portals[1].watch(table.id):
        for portal in portals:
            with refused("OVERLOADED"):
                portal.watch(table.id)
        reply = replica.http.get(f"/v1/tables/{table.id}/watch", headers=portals[0].headers)
        assert int(reply.headers["retry-after"]) > 0
        assert table.deal()["events"]

    def has_room():
        try:
            with table.watch(), table.watch():
                return True
        except Refused:
            return False

    wait_until(has_room)
