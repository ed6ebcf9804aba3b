"""Connect and gRPC-Web have the credentials, limits and refusals of the other transports."""

import asyncio
import base64
import gc
import gzip
import json
import subprocess
import sys
import weakref

import pytest
from google.protobuf.json_format import ParseDict

from cardtable.api.http.connect.endpoint import connect_routes
from cardtable.wire.gen.table_pb2 import Table
from tests.api import raw
from tests.api.connect import FORMS, connect_refusal, envelope, portal_over
from tests.support.caller import ROUTES, SERVICE
from tests.support.compact import rebuilt_json
from tests.support.errors import Refused, invalid, refused
from tests.support.ports import free_port
from tests.support.positions import LONG, king_lead, sasakki_lead, without
from tests.support.probes import log_lines, metric
from tests.support.tables import KING, kinds, new_table, stack
from tests.support.waiting import wait_until

CALLS = ("GetTable", "WatchTable")
RATE = 1


@pytest.fixture(scope="module")
def server(module_servers, shared_redis):
    port = free_port()
    replica = module_servers.replica(shared_redis, METRICS_PORT=port, PLAYER_RATE=RATE)
    replica.metrics_port = port
    yield replica
    assert "Traceback" not in replica.logs()


@pytest.fixture(params=FORMS)
def portal(request, server):
    return portal_over(server, request.param)


def test_a_table_is_played_and_watched_as_over_rest(portal, rest):
    table = king_lead(portal, labels={"stake": "5 ₺"})
    over_rest = rest.acting_as("ann").call("GetTable", tableId=table.id)["table"]
    assert without(table.view(0)) == without(over_rest)
    with portal.watch(table.id) as watch:
        before = watch.table["cursor"]
        with refused("NOT_YOUR_TURN"):
            table.play(1, "3C")
        assert kinds(table.play(0, "2C")["events"]) == ["moved"]
        table.call(None, "CloseTable")
        assert without(watch.until_end()) == without(
            rest.call("GetTable", tableId=table.id)["table"]
        )
    with portal.watch(table.id, cursor=before) as resumed:
        resumed.until_end()
    assert kinds(watch.events) == kinds(resumed.events) == ["moved", "tableEnded"]


def test_every_call_but_the_session_is_there(server):
    nobody = portal_over(server, "connect").using(None)
    for rpc in ROUTES:
        with refused("BAD_CREDENTIAL"):
            nobody.call(rpc)
    assert server.http.post(f"/{SERVICE}/Session").status_code == 404


@pytest.mark.parametrize("rpc", CALLS)
def test_faults_are_reported_in_the_usual_order_and_counted_once(server, portal, rpc):
    def counts():
        port, name = server.metrics_port, "cardtable_calls_total"
        return [metric(port, name, rpc=rpc, result=reason) for reason in reasons]

    reasons = ["REQUEST_TOO_LARGE", "BAD_CREDENTIAL", "INVALID_REQUEST", "TABLE_NOT_FOUND"]
    stranger, before = portal.using("wrong"), counts()
    with refused("REQUEST_TOO_LARGE", limit="size"):
        stranger.post(rpc, b"x" * 3_000_000)
    with refused("BAD_CREDENTIAL"):
        stranger.post(rpc, portal.body(rpc, b"\xff"))
    with invalid("body"):
        portal.post(rpc, portal.body(rpc, b"\xff"))
    with refused("TABLE_NOT_FOUND"):
        portal.call(rpc, tableId="none")
    assert counts() == [count + 1 for count in before]


def test_a_players_rate_is_applied_before_parsing_and_counts_what_gzip_hid(portal):
    def inflating(player):
        packed = gzip.compress(portal.encode("GetTable", {"tableId": "x" * 60_000}))
        encodings = {"content-encoding": "gzip", "grpc-encoding": "gzip"}
        return player.post("GetTable", portal.body("GetTable", packed, 1), encodings)

    def garbage(player):
        return player.post("GetTable", b"\xff" * 60_000)

    for send in (garbage, inflating):
        player, reasons = portal.with_token(f"{portal.protocol}-{send.__name__}"), set()
        # Two ordinary calls are within the burst, so it is the size that counts.
        for _ in range(2):
            with pytest.raises(Refused) as caught:
                send(player)
            reasons.add(caught.value.reason)
        assert "RATE_LIMITED" in reasons


@pytest.mark.parametrize("rpc", CALLS)
def test_gzip_is_read_up_to_the_size_limit(portal, rest, rpc):
    def send(packed, encoding="gzip"):
        names = ("content-encoding", "connect-content-encoding", "grpc-encoding")
        return portal.post(rpc, portal.body(rpc, packed, 1), dict.fromkeys(names, encoding))

    table = new_table(rest)
    table.call(None, "CloseTable")
    request = gzip.compress(portal.encode(rpc, {"tableId": table.id}))
    assert send(request)["table"]["id"] == table.id
    with refused("REQUEST_TOO_LARGE"):
        send(gzip.compress(bytes(65_537)))
    for packed, encoding in [(request[:-9], "gzip"), (request, "br"), (request, b"\xff")]:
        with invalid("body"):
            send(packed, encoding)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "INVALID_REQUEST"),
        (b"\0\0", "INVALID_REQUEST"),
        (envelope(b"") * 2, "INVALID_REQUEST"),
        (envelope(b"\n\1x")[:-1], "INVALID_REQUEST"),
        (envelope(b"", 0x80), "INVALID_REQUEST"),
        (envelope(b"", 1), "INVALID_REQUEST"),
        (b"\0\xff\xff\xff\xff", "REQUEST_TOO_LARGE"),
    ],
    ids=["none", "half a head", "two", "short", "trailers", "compressed by nothing", "4 GiB"],
)
def test_a_broken_envelope_has_a_reason(server, body, reason):
    for form, rpc in [("connect", "WatchTable"), ("grpc-web", "GetTable")]:
        with refused(reason):
            portal_over(server, form).post(rpc, body)


def test_base64_may_be_padded_in_the_middle(server, rest):
    portal, table = portal_over(server, "grpc-web-text"), new_table(rest)
    body = envelope(portal.encode("GetTable", {"tableId": table.id}))
    parts = base64.b64encode(body[:5]) + base64.b64encode(body[5:])
    assert portal.post("GetTable", parts)["table"]["id"] == table.id
    with invalid("body"):
        portal.post("GetTable", b"A")


def test_json_is_read_as_over_rest(server):
    portal = portal_over(server, "connect-json")
    boards = [{"hands": stack(KING), "firstSeat": number % 4} for number in range(20)]
    assert portal.call("CreateTable", game="king", deal_count=20, boards=boards)["table"]["id"]
    with invalid("tabel"):
        portal.call("GetTable", tabel="x")
    with refused("REQUEST_TOO_LARGE", limit="depth"):
        portal.post("GetTable", b"[" * 60_000)


@pytest.mark.parametrize(
    ("rpc", "kind", "words"),
    [
        ("GetTable", "application/x-www-form-urlencoded", "takes application/json"),
        ("WatchTable", "application/json", "takes application/connect+json"),
        ("GetTable", "application/grpc+proto", "port of its own"),
    ],
)
def test_a_wrong_content_type_is_explained(server, rest, rpc, kind, words):
    reply = server.http.post(f"/{SERVICE}/{rpc}", headers=rest.headers | {"content-type": kind})
    assert reply.status_code == 400
    assert words in reply.json()["detail"]


def test_a_call_that_only_reads_may_be_a_get(server, rest):
    def get(rpc, caller=rest, **query):
        return server.http.get(f"/{SERVICE}/{rpc}", params=query, headers=caller.headers)

    table = new_table(rest)
    message = json.dumps({"tableId": table.id})
    reply = get("GetTable", encoding="json", message=message)
    assert reply.json()["table"]["id"] == table.id
    assert (reply.headers["cache-control"], reply.headers["content-encoding"]) == (
        "no-store",
        "identity",
    )
    for reply, reason in [
        (get("GetTable", rest.using(None), encoding="json", message=message), "BAD_CREDENTIAL"),
        (get("GetTable", encoding="xml", message=message), "INVALID_REQUEST"),
        (get("GetTable", encoding=["proto", "json"], message=message), "INVALID_REQUEST"),
        (get("GetTable", encoding="json"), "INVALID_REQUEST"),
    ]:
        assert connect_refusal(reply.json()).reason == reason
    assert get("CloseTable", encoding="json", message=message).status_code == 405


def test_two_credentials_are_refused(server, rest):
    headers = [*rest.headers.items()] * 2 + [("content-type", "application/json")]
    reply = server.http.post(f"/{SERVICE}/ListTables", headers=headers, content=b"{}")
    assert connect_refusal(reply.json()).reason == "BAD_CREDENTIAL"


def test_a_call_is_logged_under_its_request_id(server):
    portal = portal_over(server, "connect-json")
    portal.post("CreateTable", b'{"game": "king"}', {"x-request-id": "by-connect"})
    (line,) = wait_until(lambda: [each for each in log_lines(server) if "by-connect" in str(each)])
    assert (line["rpc"], line["result"]) == ("CreateTable", "OK")


def test_a_deadline_ends_a_held_move_and_a_watch(server, rest):
    table = sasakki_lead(rest, timing={"revealWindow": LONG})
    ann = portal_over(server, "connect").acting_as("ann")
    for rpc, fields in [("Play", {"cards": ["8C"]}), ("WatchTable", {})]:
        body = ann.body(rpc, ann.encode(rpc, {"tableId": table.id} | fields))
        with pytest.raises(Refused, match="DEADLINE_EXCEEDED"):
            ann.post(rpc, body, {"connect-timeout-ms": "100"})


def test_a_reader_that_hangs_up_frees_its_stream(server, rest, shared_redis):
    table = new_table(rest)
    with portal_over(server, "grpc-web").watch(table.id):
        wait_until(lambda: raw.is_watched(shared_redis, table))
    wait_until(lambda: metric(server.metrics_port, "cardtable_streams") == 0)


def test_a_stream_is_not_chunked_for_an_http_1_0_proxy(server, rest):
    table = new_table(rest)
    table.call(None, "CloseTable")
    body = envelope(json.dumps({"tableId": table.id}).encode())
    lines = ["content-type: application/connect+json", f"content-length: {len(body)}"]
    head = raw.head(f"POST /{SERVICE}/WatchTable", raw.AUTHORIZATION, *lines)
    with raw.connect(server) as sock:
        sock.sendall(head.replace(b"HTTP/1.1", b"HTTP/1.0") + body)
        head, _, reply = raw.read_to_end(sock).partition(b"\r\n\r\n")
    assert b"x-accel-buffering: no" in head
    assert reply == envelope(reply[5:-7]) + envelope(b"{}", 2)


@pytest.mark.parametrize("rpc", CALLS)
@pytest.mark.parametrize("length", [b"0", b"99999"], ids=["no credential", "too large"])
async def test_a_refused_stranger_is_freed_without_the_garbage_collector(memory, rpc, length):
    """What a stranger holds is counted only until they are answered."""

    class Connection:
        async def receive(self):
            return {"type": "http.request", "body": b"", "more_body": False}

        async def send(self, message):
            sent.append(message)

    routes = connect_routes((await memory.replica()).portal.replica.service)
    (route,) = [route for route in routes if route.path.endswith(f"/{rpc}")]
    headers = [(b"content-type", b"application/grpc-web"), (b"content-length", length)]
    scope = {"method": "POST", "path": route.path, "headers": headers, "connection": Connection()}
    sent, connection = [], weakref.ref(scope["connection"])
    gc.disable()
    try:
        await route.app(scope, connection().receive, connection().send)
        del scope
        await asyncio.sleep(0)
        assert b"grpc-status-details-bin" in sent[1]["body"]
        assert connection() is None
    finally:
        gc.enable()


def test_a_replica_starts_without_loading_the_library():
    script = "import sys, cardtable.api.http.app; print('connectrpc' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_compact_updates_rebuild_the_table(portal, rest):
    table = king_lead(rest, timing={"turnTimeout": "3600s"})
    ann = portal.acting_as("ann")
    with ann.watch(table.id, compact=True) as watch:
        held = watch.table
        for _ in range(5):
            version = table.step()["table"]["version"]
            while held["version"] < version:
                update = watch.next()
                assert "table" not in update
                held = rebuilt_json(held, {"events": []} | update)
            assert ParseDict(without(held), Table()) == ParseDict(without(table.view(0)), Table())
