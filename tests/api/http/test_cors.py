"""Which pages a browser lets call the service."""

import pytest
from websockets.exceptions import InvalidStatus

from tests.api.sessions import WebSocketSession
from tests.support.tables import new_table

PAGE, STRANGER = "https://play.example", "https://play.example.evil.example"
ALLOWED = "access-control-allow-origin"


@pytest.fixture(scope="module")
def server(module_servers, shared_redis):
    return module_servers.replica(shared_redis, ALLOWED_ORIGINS=f"http://localhost:3000,{PAGE}")


def preflight(server, origin):
    headers = {
        "origin": origin,
        "access-control-request-method": "DELETE",
        "access-control-request-headers": "authorization,last-event-id",
    }
    return server.http.options("/v1/tables/a", headers=headers)


def test_no_page_is_allowed_by_default(replica):
    assert ALLOWED not in preflight(replica, PAGE).headers
    assert ALLOWED not in replica.http.get("/healthz", headers={"origin": PAGE}).headers


def test_a_preflight_needs_no_credential(server):
    reply = preflight(server, PAGE)
    assert (reply.status_code, reply.headers[ALLOWED]) == (200, PAGE)
    assert "authorization" in reply.headers["access-control-allow-headers"]
    assert "PATCH" in reply.headers["access-control-allow-methods"]
    assert "access-control-allow-credentials" not in reply.headers
    assert ALLOWED not in preflight(server, STRANGER).headers


def test_an_allowed_page_can_read_replies_streams_and_problems(server, rest):
    table = f"/v1/tables/{new_table(rest).id}"
    for path in [table, f"{table}/watch", "/v1/tables/none", "/nowhere"]:
        for origin, expected in [(PAGE, PAGE), (STRANGER, None)]:
            with server.http.stream(
                "GET", path, headers=rest.headers | {"origin": origin}
            ) as reply:
                assert reply.headers.get(ALLOWED) == expected
                assert "x-request-id" in reply.headers["access-control-expose-headers"]


def test_the_same_pages_may_open_a_websocket(server):
    WebSocketSession(server, origin=PAGE).close()
    with pytest.raises(InvalidStatus, match="403"):
        WebSocketSession(server, origin=STRANGER)
