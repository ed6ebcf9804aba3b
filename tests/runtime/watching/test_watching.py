"""WatchTable and ListEvents."""

import time

import pytest

from tests.support.errors import invalid, refused
from tests.support.positions import king_lead, without
from tests.support.tables import LARGEST_LABELS, STEADY, Table, kinds, new_table, seconds
from tests.support.watch import Watch, sse_stream


@pytest.fixture(scope="module")
def long_match(replicas):
    """A finished match of over 1,000 events, and a cursor from before its first deal."""
    table = new_table(replicas[0].caller(), seats=[STEADY] * 3, timing={"autoDeal": "0s"})
    start = table.view()["cursor"]
    table.call(None, "JoinTable", **STEADY)
    view = table.wait_for(lambda view: "result" in view)
    assert view["version"] > 1004
    return view, start


def test_a_watch_starts_from_now_and_then_sends_each_change(portal):
    table = king_lead(portal)
    with table.watch(1) as watch:
        assert (watch.first["events"], watch.first["reset"]) == ([], False)
        assert without(watch.table) == without(table.view(1))
        reply = table.play(0, "2C")
        message = watch.next()
    assert (message["events"], message["reset"]) == (reply["events"], False)
    assert without(message["table"]) == without(table.view(1))


def test_a_cursor_gives_the_events_since(portal):
    table = king_lead(portal)
    cursor = table.view()["cursor"]
    missed = table.play(0, "2C")["events"] + table.play(1, "3C")["events"]
    with table.watch(cursor=cursor) as watch:
        assert (watch.first["events"], watch.first["reset"]) == (missed, False)
    with table.watch(cursor=watch.table["cursor"]) as current:
        assert (current.first["events"], current.first["reset"]) == ([], False)


def test_last_event_id_resumes_an_event_stream(replicas):
    table = king_lead(replicas[0].caller())
    # A browser that reconnects keeps the address, and so the cursor, that it started with.
    query = {"cursor": table.view()["cursor"]}
    headers = table.portal.headers | {"Last-Event-ID": table.play(0, "2C")["table"]["cursor"]}
    missed = table.play(1, "3C")["events"]
    path = f"/v1/tables/{table.id}/watch"
    with Watch(*sse_stream(replicas[1].http_port, path, query, headers)) as watch:
        assert watch.events == missed


def test_a_cursor_from_no_point_in_the_history_resets(portal):
    table, other = king_lead(portal), king_lead(portal)
    same_version = other.view()["cursor"]
    ahead = other.play(0, "2C")["table"]["cursor"]
    for cursor in [same_version, ahead, "nonsense", "-1", "ı", "9" * 5000, same_version[:-1]]:
        with table.watch(cursor=cursor) as watch:
            assert (watch.first["reset"], watch.first["events"]) == (True, []), cursor
            assert without(watch.table) == without(table.view())


def test_a_watch_goes_on_after_a_reset(portal):
    table = king_lead(portal)
    with table.watch(cursor="nonsense") as watch:
        reply = table.play(0, "2C")
        message = watch.next()
    assert (message["events"], message["reset"]) == (reply["events"], False)


def test_a_cursor_over_1000_events_behind_resets(portal, long_match):
    view, start = long_match
    with portal.watch(view["id"], start) as watch:
        assert (watch.first["reset"], watch.first["events"]) == (True, [])
        assert without(watch.table) == without(view)


def test_a_slow_reader_gets_fewer_messages_and_holds_nobody_up(portal):
    timing = {"autoDeal": "0s"}
    table = new_table(
        portal, seats=[STEADY] * 3, timing=timing, labels=LARGEST_LABELS, dealCount=14
    )
    with table.watch() as watch:
        watch.pause()
        table.call(None, "JoinTable", **STEADY)
        view = table.wait_for(lambda view: "result" in view)
        watch.resume()
        watch.until_end()
    assert watch.events == table.events()[watch.first["table"]["version"] :]
    assert max(len(message["events"]) for message in watch.messages) > view["version"] / 10
    for message in watch.messages[1:]:
        assert message["table"]["version"] == message["events"][-1]["version"]


def test_the_stream_ends_after_the_table(portal):
    table = king_lead(portal)
    with table.watch() as watch:
        table.call(None, "CloseTable")
        assert watch.until_end()["status"] == "TABLE_STATUS_ABANDONED"
    assert kinds(watch.events) == ["tableEnded"]
    with table.watch() as late:
        assert late.next() is None
        assert without(late.table) == without(watch.table)


def test_who_the_watcher_is_is_decided_for_each_message(portal):
    table = new_table(portal, seats=["ann"], visibility="VISIBILITY_UNLISTED")
    bob = portal.with_token("bob")
    with bob.watch(table.id) as watch:
        bob.call("JoinTable", tableId=table.id)
        assert watch.next()["table"]["you"]["seat"] == 1
        bob.call("LeaveTable", tableId=table.id)
        for player in ["eve", "cem", "dua"]:
            portal.acting_as(player).call("JoinTable", tableId=table.id)
        watch.until_version(table.deal()["table"]["version"])
    assert ["you" in message["table"] for message in watch.messages].count(True) == 1


def test_a_watcher_who_gives_up_a_private_seat_sees_no_more(portal):
    table = new_table(portal)
    with portal.with_token("bob").watch(table.id) as watch:
        table.call(1, "LeaveTable")
        portal.acting_as("eve").call("JoinTable", tableId=table.id)
        with refused("TABLE_NOT_FOUND"):
            watch.until_end()
    assert "playerJoined" not in kinds(watch.events)


def test_a_watch_ends_when_its_token_expires(portal):
    table = king_lead(portal)
    issued = portal.call("IssueToken", playerId="ann", ttl="2s")
    with portal.using(issued["token"]).watch(table.id) as watch, refused("TOKEN_EXPIRED"):
        watch.next()
    assert time.time() >= seconds(issued["expireTime"]) - 0.1


def test_events_come_in_pages(portal, long_match):
    table = Table.of(portal, long_match[0])
    total = long_match[0]["version"]

    def versions(**fields):
        page = table.call(None, "ListEvents", **fields)
        assert page["tableVersion"] == total
        return [event["version"] for event in page["events"]]

    assert versions() == list(range(1, 51))
    assert versions(afterVersion=7, pageSize=3) == [8, 9, 10]
    assert versions(pageSize=5000) == list(range(1, 1001))
    assert versions(afterVersion=total - 1) == [total]
    assert versions(afterVersion=total) == versions(afterVersion=2**31 - 1) == []


@pytest.mark.parametrize("field", ["afterVersion", "pageSize"])
def test_a_negative_page_is_refused(portal, field):
    with invalid(field):
        new_table(portal).call(None, "ListEvents", **{field: -1})
