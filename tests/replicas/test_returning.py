"""A player who comes back from autopilot, and players who queue while Redis hangs."""

from functools import partial

from tests.support.tables import KING, SASAKKI, new_table, of_kind
from tests.support.waiting import at_once


def test_a_held_move_comes_before_its_own_autopilot(replicas):
    def come_back():
        table = new_table(replicas[0].caller("grpc"), SASAKKI, timing={"interruptWindow": "2s"})
        table.deal("5C", "AS", firstSeat=0)
        table.call(1, "SetAutopilot", enabled=True)
        table.play(0, "5C")
        table.at(replicas[1]).attempt(1, "Play", cards=["AS"])
        return of_kind("moved", table.events())[1]["actor"], table.view()["seats"][1]["autopilot"]

    assert at_once([come_back] * 5) == [("ACTOR_PLAYER", False)] * 5


def test_quick_joins_behind_one_that_found_redis_hung_are_refused_with_it(servers):
    redis = servers.redis()
    portal = servers.replica(redis).caller("grpc")
    redis.pause()
    # One after another, these would take two minutes, and the callers would give up.
    players = [portal.acting_as(f"p{number}") for number in range(40)]
    outcomes = at_once(partial(player.attempt, "QuickJoin", game=KING) for player in players)
    assert set(outcomes) == {"STORE_UNAVAILABLE"}
