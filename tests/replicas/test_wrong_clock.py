"""Real replicas, while Redis's clock is wrong for a moment."""

import time

from tests.support.shifted_clock import ShiftedClock
from tests.support.tables import SASAKKI, STEADY, new_table, seconds
from tests.support.waiting import wait_until

DAY = 24 * 3600


def test_play_goes_on_and_nothing_expires(servers):
    redis = servers.add(ShiftedClock(servers.redis()))
    replicas = [servers.replica(redis)]
    portal = replicas[0].caller()
    ann = portal.with_token("ann")
    waiting, ended = new_table(portal, timing={"turnTimeout": "600s"}), new_table(portal)
    version = waiting.deal()["table"]["version"]
    ended.call(None, "CloseTable")
    playing = new_table(portal, SASAKKI, [STEADY] * 4, {"botDelay": "0.1s", "autoDeal": "0s"})

    for shift in (-120, 0, 8 * DAY, 0):
        redis.shift, enough = shift, redis.replies + 2 * len(replicas)
        if shift > 0:
            replicas.append(servers.replica(redis))
        wait_until(lambda n=enough: all(r.is_ready() for r in replicas) and redis.replies > n)
        turn = playing.view()["turnNumber"]
        playing.wait_for(lambda view, turn=turn: view["turnNumber"] > turn + 2)
        for replica in replicas:
            before = time.time()
            view = replica.caller().using(ann.credential).call("GetTable", tableId=waiting.id)
            assert before - 1.5 < seconds(view["table"]["serverTime"]) < time.time() + 1.5
            assert view["table"]["version"] == version
        assert ended.view()["result"]
    assert "Redis's clock has jumped by -120 s" in replicas[0].logs()
