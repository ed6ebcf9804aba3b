from datetime import timedelta

from cardtable_client import EndReason, Game
from tests.support.waiting import wait_until


def test_presence_and_a_no_show(kit, new_tenant):
    portal = kit.portal(tenant=new_tenant())
    queued = portal.act_as("bob").quick_join(game=Game.GAME_KING, track_presence=True).table
    assert queued.track_presence
    assert any(seat.HasField("connected") for seat in queued.seats)
    timing = {"wait_for_players": timedelta(milliseconds=50)}
    table = portal.create_table(game=Game.GAME_KING, track_presence=True, timing=timing).table
    reason = wait_until(lambda: portal.get_table(table).result.end_reason)
    assert reason == EndReason.END_REASON_NO_SHOW
