"""The framing of Server-Sent Events. `test_sessions.py` waits for their heartbeat."""

import asyncio
import json

from cardtable.api.http.server import Listener
from cardtable.api.options import ApiOptions
from tests.api import raw
from tests.support.positions import king_lead
from tests.support.tables import kinds, new_table
from tests.support.waiting import wait_until


def test_framing_and_last_event_id(replica, rest):
    table = new_table(rest, seats=[{"playerId": "ann", "displayName": "a\u2028data: b"}])
    old = table.view()["cursor"]
    newer = table.call(None, "JoinTable", bot="BOT_STEADY")["table"]["cursor"]
    last = table.call(None, "CloseTable")["table"]["cursor"]
    reply = replica.http.get(
        f"/v1/tables/{table.id}/watch",
        params={"cursor": old},
        headers=rest.headers | {"last-event-id": newer},
    )
    assert reply.headers["content-type"] == "text/event-stream"
    assert reply.headers["x-accel-buffering"] == "no"
    first_line, data, *rest_of_stream = reply.content.split(b"\n")
    assert (first_line.decode(), rest_of_stream) == (f"id: {last}", [b"", b""])
    assert kinds(json.loads(data.removeprefix(b"data: "))["events"]) == ["tableEnded"]


def test_a_cursor_that_is_nonsense_resets(replica, rest):
    table = new_table(rest)
    table.call(None, "CloseTable")
    headers = rest.headers | {"last-event-id": b"\xff?"}
    assert '"reset":true' in replica.http.get(f"/v1/tables/{table.id}/watch", headers=headers).text


def test_a_refusal_before_the_first_update_is_an_ordinary_reply(replica, rest):
    reply = replica.http.get("/v1/tables/none/watch", headers=rest.headers)
    assert (reply.status_code, reply.json()["reason"]) == (404, "TABLE_NOT_FOUND")


def test_a_later_refusal_is_an_error_event(replica, rest):
    table = new_table(rest)
    ann = rest.with_token("ann", ttl="2s")
    reply = replica.http.get(f"/v1/tables/{table.id}/watch", headers=ann.headers)
    name, data = reply.text.split("\n\n")[-2].split("\n")
    assert name == "event: error"
    assert json.loads(data.removeprefix("data: "))["reason"] == "TOKEN_EXPIRED"


def test_head_does_not_hold_the_connection(replica, rest):
    request = raw.head(f"HEAD /v1/tables/{king_lead(rest).id}/watch", raw.AUTHORIZATION)
    with raw.connect(replica) as sock:
        sock.sendall(request + raw.head("GET /healthz", "connection: close"))
        assert raw.read_to_end(sock).count(b"HTTP/1.1 200") == 2


def test_hanging_up_ends_the_watch(shared_redis, portal):
    table = king_lead(portal)
    with table.watch():
        wait_until(lambda: raw.is_watched(shared_redis, table))
    wait_until(lambda: not raw.is_watched(shared_redis, table))


def test_so_does_hanging_up_with_another_request_queued(shared_redis, replica, rest):
    table = new_table(rest)
    with raw.connect(replica) as sock:
        watch = raw.head(f"GET /v1/tables/{table.id}/watch", raw.AUTHORIZATION)
        sock.sendall(watch + raw.head("GET /healthz"))
        wait_until(lambda: raw.is_watched(shared_redis, table))
    wait_until(lambda: raw.churn(table, 2) and not raw.is_watched(shared_redis, table))
    assert "sse.py" not in replica.logs()


async def test_a_stream_may_begin_just_after_its_reader_has_gone():
    """Its first update can be ready before its task has heard of the hang-up."""
    outcome = asyncio.get_running_loop().create_future()

    async def app(scope, receive, send):
        connection = scope["connection"]
        connection.identified()
        client.close()
        while (await receive())["type"] != "http.disconnect":
            pass
        try:
            writer = connection.event_writer()
            writer.write(b"too late")
            await writer.drain()
            outcome.set_result(writer.writable)
        except Exception as error:
            outcome.set_exception(error)

    listener = Listener("test", app, ApiOptions("127.0.0.1", 0, 0), 0)
    _, client = await asyncio.open_connection("127.0.0.1", await listener.start())
    client.write(raw.head("GET /"))
    try:
        assert await outcome is False
    finally:
        await listener.stop(0)
