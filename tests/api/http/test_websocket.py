"""What only the WebSocket has: frames, close codes and the handshake."""

import pytest
from websockets.exceptions import InvalidStatus
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from tests.api import raw
from tests.api.sessions import WebSocketSession, encoded
from tests.support.errors import refused
from tests.support.positions import king_lead
from tests.support.replica import api_key
from tests.support.waiting import PATIENCE, wait_until

UPGRADE = (
    "connection: keep-alive, Upgrade",
    "upgrade: websocket",
    "sec-websocket-version: 13",
    "sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==",
)


def frame(opcode, data=b"", **bits):
    return Frame(opcode, data, **bits).serialize(mask=True)


@pytest.mark.parametrize(
    ("message", "reason", "code"),
    [
        ("{}", "INVALID_REQUEST", 1003),
        (b"x" * 65_537, "REQUEST_TOO_LARGE", 1009),
        ([b"x" * 40_000] * 2, "REQUEST_TOO_LARGE", 1009),
        (b"\xff", "INVALID_REQUEST", 4400),
        (encoded(start={"tableId": "x"}), "BAD_CREDENTIAL", 4401),
        (encoded(start={"tableId": "x", "credential": api_key()}), "TABLE_NOT_FOUND", 4404),
    ],
    ids=["text", "large", "large in fragments", "garbage", "no credential", "no table"],
)
def test_an_error_comes_before_the_close_frame(replica, message, reason, code):
    with WebSocketSession(replica) as session:
        session.send_bytes(message)
        with refused(reason):
            session.next()
        assert session.close_frame == (code, reason)


def test_a_large_message_is_refused_without_waiting_for_its_last_fragment(replica):
    with WebSocketSession(replica) as session:

        def fragments():
            yield from [b"x" * 40_000] * 2
            wait_until(lambda: session.socket.protocol.close_rcvd, "the close frame")

        session.send_bytes(fragments())
        with refused("REQUEST_TOO_LARGE"):
            session.next()
        assert session.close_frame == (1009, "REQUEST_TOO_LARGE")


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (frame(Opcode.CONT, b"x"), 1002),
        (frame(Opcode.BINARY, b"x", fin=False) + frame(Opcode.BINARY, b"x"), 1002),
        (b"\xc2\x80mask", 1002),
        (b"\x82\x00", 1002),
        (b"\x82\xff" + (2**40).to_bytes(8), 1009),
    ],
    ids=["stray continuation", "interleaved", "reserved bit", "unmasked", "a terabyte"],
)
def test_a_broken_frame_closes_the_socket(replica, data, code):
    with WebSocketSession(replica) as session:
        session.socket.socket.sendall(data)
        while session._receive():
            pass
        assert session.close_frame[0] == code


def test_fragments_pings_and_the_normal_end(replica, rest):
    table = king_lead(rest)
    start = encoded(start={"tableId": table.id, "credential": api_key()})
    with WebSocketSession(replica) as session:
        assert session.socket.ping().wait(PATIENCE)
        session.send_bytes([start[:5], start[5:9], start[9:]])
        assert session.next()["update"]["table"]["id"] == table.id
        table.call(None, "CloseTable")
        session.until_end()
        assert "result" in session.table
        assert session.close_frame == (1000, "")


def test_a_used_connection_with_long_headers_and_an_eager_first_frame(replica, rest):
    table = king_lead(rest)
    start = frame(Opcode.BINARY, encoded(start={"tableId": table.id, "credential": api_key()}))
    with raw.connect(replica) as sock:
        sock.sendall(raw.head("GET /healthz"))
        assert raw.read_reply(sock)[0] == 200
        sock.sendall(raw.head("GET /v1/session?a=b", "cookie: " + "c" * 8000, *UPGRADE) + start)
        received = b""
        while table.id.encode() not in received:
            received += (chunk := sock.recv(4096))
            assert chunk, received
        sock.sendall(frame(Opcode.CLOSE, (4321).to_bytes(2)))
        assert received.startswith(b"HTTP/1.1 101")
        assert raw.read_to_end(sock).endswith(b"\x88\x02\x03\xe8")


def test_only_the_servers_own_pages_may_connect_by_default(replica):
    WebSocketSession(replica, origin=replica.http_url).close()
    for origin in ["https://elsewhere.example", "http://127.0.0.1:1", "null", "http://["]:
        with pytest.raises(InvalidStatus, match="403"):
            WebSocketSession(replica, origin=origin)


def test_no_other_path_is_a_websocket_and_this_one_is_nothing_else(replica):
    url = f"ws://127.0.0.1:{replica.http_port}/v1/other"
    with pytest.raises(InvalidStatus, match="404"), connect(url, proxy=None):
        pass
    reply = replica.http.get("/v1/session")
    assert (reply.status_code, reply.json()["metadata"]) == (400, {"field": "upgrade"})
