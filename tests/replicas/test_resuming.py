"""Watches that move between replicas."""

from itertools import cycle

from tests.support.tables import SASAKKI, STEADY, new_table


def test_a_watch_cut_at_every_change_and_resumed_on_the_other_replica(portal, replicas):
    table = new_table(portal, SASAKKI, dealCount=1)
    view = start = table.view()
    seen, cursor = [], view["cursor"]
    for replica in cycle(replicas):
        # One move falls between two watches, and the next while one is open.
        view = table.step(view)["table"]
        with table.at(replica).watch(0, cursor) as watch:
            if "result" not in view:
                view = table.step(view)["table"]
            cursor = watch.until_version(view["version"])["cursor"]
        assert not any(message["reset"] for message in watch.messages)
        seen += watch.events
        if "result" in view:
            break
    assert seen == table.events()[start["version"] :]


def test_watches_that_start_while_bots_race_ahead_miss_and_repeat_nothing(portal, replicas):
    table = new_table(portal, SASAKKI, [STEADY] * 4, {"botDelay": "0.002s"}, dealCount=1)
    view = start = table.view()
    table.deal()
    seen = []
    for replica in cycle(replicas):
        with table.at(replica).watch(cursor=view["cursor"]) as watch:
            watch.next()
        for message in watch.messages:
            seen += message["events"]
            assert message["table"]["version"] == start["version"] + len(seen)
        if "result" in (view := watch.table):
            break
    assert seen == table.events()[start["version"] :]
