"""HTTP's side of a call: bodies, paths, headers, routes and the order of checks."""

import codecs

import pytest

from tests.api import raw
from tests.support.positions import king_lead
from tests.support.replica import api_key

KING = b'{"game":"king"}'


def outcome(reply):
    if reply.status_code == 200:
        return "OK"
    assert reply.headers["content-type"] == "application/problem+json"
    problem = reply.json()
    assert problem["status"] == reply.status_code
    return " ".join(filter(None, [problem["reason"], problem["metadata"].get("field")]))


@pytest.fixture
def send(replica, rest):
    def send(method, path, content=None, headers=None):
        headers = rest.headers | (headers or {})
        return replica.http.request(method, path, content=content, headers=headers)

    return send


@pytest.mark.parametrize("content_type", ["text/plain", "application/x-www-form-urlencoded"])
def test_a_body_is_json_whatever_its_type(send, content_type):
    reply = send("POST", "/v1/tables", codecs.BOM_UTF8 + KING, {"content-type": content_type})
    assert reply.json()["table"]["game"] == "GAME_KING"
    assert reply.headers["content-type"] == "application/json"
    assert reply.headers["cache-control"] == "no-store"


def test_a_field_has_one_value_wherever_it_is_given(send, rest):
    table = king_lead(rest)
    path = f"/v1/tables/{table.id}"
    for method, suffix, body, expected in [
        ("POST", "/close", b'{"tableId":"other"}', "INVALID_REQUEST tableId"),
        ("POST", "/close?requestId=a", None, "INVALID_REQUEST requestId"),
        ("GET", "?table_id=other", None, "INVALID_REQUEST tableId"),
        ("GET", "/events?after=3", None, "INVALID_REQUEST after"),
        ("GET", "/events?pageSize=1", b'{"page_size":2}', "INVALID_REQUEST pageSize"),
        ("POST", "/close", b'{"table_id":"%b"}' % table.id.encode(), "OK"),
        ("POST", "/close", None, "OK"),
        ("DELETE", "?requestId=a", None, "OK"),
    ]:
        assert outcome(send(method, path + suffix, body)) == expected, suffix


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_is_at_most_64_kib(send, chunked):
    for size, expected in [(65_536, "OK"), (65_537, "TOO_LARGE"), (5_000_000, "TOO_LARGE")]:
        body = KING.ljust(size)
        content = iter([body[:9], body[9:]]) if chunked else body
        assert outcome(send("POST", "/v1/tables", content)).endswith(expected)


@pytest.mark.parametrize("expect", [(), ("expect: 100-continue",)])
def test_a_declared_size_is_refused_before_the_body_is_sent(replica, expect):
    with raw.connect(replica) as sock:
        sock.sendall(raw.head("POST /v1/tables", "content-length: 99999999999", *expect))
        assert raw.read_reply(sock)[0] == 413


def test_size_comes_before_the_credential_and_the_credential_before_form(send):
    for body, expected in [
        (b"x" * 70_000, "REQUEST_TOO_LARGE"),
        (b"[" * 33, "REQUEST_TOO_LARGE"),
        (b"\xff{", "BAD_CREDENTIAL"),
    ]:
        assert outcome(send("POST", "/v1/tables", body, {"authorization": "Bearer x"})) == expected


def test_the_authorization_header(send):
    def sent(value):
        return send("GET", "/v1/tables?pageSize=1", headers={"authorization": value})

    assert outcome(sent(f"bearer  {api_key()}")) == "OK"
    for value in [api_key(), f"Basic {api_key()}", "Bearer", "", b"Bearer \xff"]:
        reply = sent(value)
        assert outcome(reply) == "BAD_CREDENTIAL"
        assert reply.headers["www-authenticate"] == "Bearer"
        assert api_key() not in reply.text


def test_an_identity_is_given_once(replica, rest):
    for more, expected in [
        (list(rest.headers.items()), "BAD_CREDENTIAL"),
        ([("cardtable-player", name) for name in "ab"], "INVALID_REQUEST cardtable-player"),
        ([("cookie", name) for name in "ab"], "OK"),
    ]:
        reply = replica.http.get("/v1/tables?pageSize=1", headers=[*rest.headers.items(), *more])
        assert outcome(reply) == expected


@pytest.mark.parametrize(
    "path", ["/v2/tables", "/v1/tables/", "/v1/play", "/v1/tables/a/b", "/%ff"]
)
def test_an_unknown_route(send, path):
    assert outcome(send("GET", path)) == "ROUTE_NOT_FOUND"


@pytest.mark.parametrize(
    "table_id",
    ["watch", "tables", "a%2Fplay", "..%2Ftokens", "%ff%00", "x" * 5000],
    ids=lambda s: s[:6],
)
def test_any_table_id_reaches_its_call(send, table_id):
    assert outcome(send("GET", f"/v1/tables/{table_id}")) == "TABLE_NOT_FOUND"


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [
        ("PUT", "/v1/tables", "GET, HEAD, POST"),
        ("POST", "/v1/tables/a", "DELETE, GET, HEAD, PATCH"),
        ("GET", "/v1/tables/a/play", "POST"),
        ("OPTIONS", "/healthz", "GET, HEAD"),
    ],
)
def test_a_wrong_method(send, method, path, allowed):
    reply = send(method, path)
    assert (outcome(reply), reply.headers["allow"]) == ("METHOD_NOT_ALLOWED", allowed)


@pytest.mark.parametrize("path", ["/v1/tables/a", "/healthz", "/nowhere"])
def test_a_sane_request_id_comes_back_and_any_other_is_replaced(send, path):
    def returned(given):
        return send("GET", path, headers={"x-request-id": given}).headers["x-request-id"]

    assert returned("trace-1") == "trace-1"
    made = {returned(given) for given in ["", 'a "b"', "x" * 129, b"\xff"]}
    assert [len(each) for each in made] == [32] * 4


def test_an_offer_of_h2c_does_not_lose_the_body(replica):
    offer = ("connection: Upgrade, HTTP2-Settings", "upgrade: h2c", "http2-settings: AAMAAABk")
    request = raw.head("POST /v1/tables", raw.AUTHORIZATION, "content-length: 15", *offer)
    with raw.connect(replica) as sock:
        for _ in range(2):
            sock.sendall(request + KING)
            assert raw.read_reply(sock)[1]["table"]["game"] == "GAME_KING"


def test_a_trailer_is_no_header(replica):
    with raw.connect(replica) as sock:
        body = b"f\r\n%b\r\n0\r\n%b\r\n\r\n" % (KING, raw.AUTHORIZATION.encode())
        sock.sendall(raw.head("POST /v1/tables", "transfer-encoding: chunked") + body)
        assert raw.read_reply(sock)[0] == 401


def test_pipelined_requests_are_answered_in_order(replica):
    with raw.connect(replica) as sock:
        sock.sendall(raw.head("GET /readyz") + raw.head("GET /nowhere", "connection: close"))
        assert raw.read_to_end(sock).split(b"HTTP/1.1 ")[2].startswith(b"404")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"hello\r\n\r\n", "INVALID_REQUEST"),
        (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "INVALID_REQUEST"),
        (raw.head("CONNECT test:80"), "INVALID_REQUEST"),
        (raw.head("GET /ü"), "INVALID_REQUEST"),
        (raw.head("GET /healthz", "cookie: " + "c" * 65_536), "REQUEST_TOO_LARGE"),
        (b"GET /healthz HTTP/1.1\r\ncookie: " + b"c" * 65_536, "REQUEST_TOO_LARGE"),
    ],
    ids=["words", "HTTP/2", "CONNECT", "raw UTF-8", "long header", "endless header"],
)
def test_what_is_not_a_request_gets_a_problem_too(replica, data, reason):
    with raw.connect(replica) as sock:
        sock.sendall(data)
        assert raw.read_reply(sock)[1]["reason"] == reason


def test_a_long_pipeline_is_answered_whole(replica):
    request = raw.head("POST /v1/tables/none/deal", raw.AUTHORIZATION, "content-length: 2") + b"{}"
    with raw.connect(replica) as sock:
        sock.sendall(request * 300 + raw.head("GET /healthz", "connection: close"))
        statuses = [reply[:3] for reply in raw.read_to_end(sock).split(b"HTTP/1.1 ")[1:]]
    assert statuses == [b"404"] * 300 + [b"200"]
