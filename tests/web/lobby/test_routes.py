"""The page's own routes, without a browser."""

import hashlib

import pytest

from tests.support.replica import TENANT
from tests.support.tables import KING

ELSEWHERE = "https://portal.example"


def sign_in(server, headers=None, **fields):
    return server.http.post("/page/guest", json=fields, headers=headers)


def refusal(reply):
    return reply.status_code, reply.json()["reason"]


def test_serve_has_only_the_component_unless_asked(replicas):
    http = replicas[0].http
    script = http.get("/cardtable-table.js", headers={"origin": ELSEWHERE})
    assert "cardtable-table" in script.text
    assert script.headers["access-control-allow-origin"] == "*"
    assert script.headers["content-encoding"] == "gzip"
    again = http.get("/cardtable-table.js", headers={"if-none-match": script.headers["etag"]})
    assert again.status_code == 304
    for reply in (http.get("/"), http.get("/page/page.js"), http.post("/page/guest")):
        assert refusal(reply) == (404, "ROUTE_NOT_FOUND")


def test_the_page_alone_lets_no_guest_in(servers, shared_redis):
    replica = servers.replica(shared_redis, PAGE="true")
    page = replica.http.get("/")
    assert "<cardtable-page>" in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert refusal(sign_in(replica)) == (404, "ROUTE_NOT_FOUND")


def test_serve_never_stacks_a_deal_for_a_guest(server):
    headers = {"authorization": f"Bearer {sign_in(server).json()['token']}"}
    assert server.http.get("/page/seeds").status_code == 404
    assert server.http.post("/page/seeds/sasakki-pair", headers=headers).status_code == 404


def test_a_guest_is_a_player_who_keeps_their_id(server, portal):
    first = sign_in(server, displayName="Ada").json()
    again = sign_in(server, secret=first["secret"], displayName="Bea").json()
    assert again["playerId"] == first["playerId"] != sign_in(server).json()["playerId"]
    guest = portal.using(again["token"])
    seat = guest.call("CreateTable", game=KING)["table"]["seats"][0]
    assert (seat["playerId"], seat["displayName"]) == (first["playerId"], "Bea")
    assert guest.attempt("IssueToken", playerId="ann") == "PORTAL_ONLY"


def test_what_others_see_of_a_guest_does_not_sign_them_in(server):
    guest = sign_in(server).json()
    assert guest["secret"][:16] not in guest["playerId"]
    digest = hashlib.sha256(guest["secret"].encode()).hexdigest()
    assert sign_in(server, secret=digest).json()["playerId"] != guest["playerId"]
    for fields in ({"secret": guest["playerId"]}, {"playerId": guest["playerId"]}):
        assert refusal(sign_in(server, **fields)) == (400, "INVALID_REQUEST")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"{", "INVALID_REQUEST"),
        (b"[]", "INVALID_REQUEST"),
        (b"[" * 2000, "INVALID_REQUEST"),
        (b'{"displayName": "\xff"}', "INVALID_REQUEST"),
        (b'{"secret": 1}', "INVALID_REQUEST"),
        (b'{"displayName": "a\\nb"}', "INVALID_REQUEST"),
        (b'{"displayName": "\\ud800"}', "INVALID_REQUEST"),
        (b'{"displayName": "%s"}' % (b"a" * 65), "INVALID_REQUEST"),
        (b" " * 3000, "REQUEST_TOO_LARGE"),
    ],
    ids=range(9),
)
def test_a_bad_sign_in_is_refused(server, body, reason):
    assert server.http.post("/page/guest", content=body).json()["reason"] == reason


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": ELSEWHERE},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": ELSEWHERE, "sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
    ids=str,
)
def test_no_other_site_signs_a_guest_in_even_if_its_origin_is_allowed(dev, headers):
    assert refusal(sign_in(dev, headers)) == (403, "PORTAL_ONLY")
    assert refusal(dev.http.post("/page/seeds/sasakki-pair", headers=headers))[0] == 403


def test_dev_answers_only_to_loopback_names(dev, server):
    def as_page_at(host):
        return {"host": host, "origin": f"http://{host}", "sec-fetch-site": "same-origin"}

    for host in ("rebound.example:8080", "127.0.0.1.rebound.example", "localhost.example", "["):
        assert refusal(sign_in(dev, as_page_at(host))) == (403, "PORTAL_ONLY")
    for host in ("localhost:8080", "127.0.0.1:8080", "[::1]:8080"):
        assert sign_in(dev, as_page_at(host)).status_code == 200
    assert sign_in(server, as_page_at("cards.example")).status_code == 200


def test_sign_ins_are_limited_for_each_address(servers, shared_redis):
    replica = servers.replica(shared_redis, PAGE="true", GUEST_TENANT=TENANT)
    replies = [sign_in(replica) for _ in range(150)]
    assert {reply.status_code for reply in replies[:60]} == {200}
    refused = next(reply for reply in replies if reply.is_error)
    assert refusal(refused) == (429, "RATE_LIMITED")
    assert "retry-after" in refused.headers


def test_a_seed_seats_its_guest_and_closes_their_earlier_one(dev):
    http = dev.http
    assert refusal(http.post("/page/seeds/sasakki-pair")) == (401, "BAD_CREDENTIAL")
    headers = {"authorization": f"Bearer {sign_in(dev).json()['token']}"}
    assert refusal(http.post("/page/seeds/nothing", headers=headers)) == (400, "INVALID_REQUEST")
    names = ("king-follow-suit", "sasakki-interrupt-on-offer")
    assert set(names) < {seed["name"] for seed in http.get("/page/seeds").json()}
    ids = [http.post(f"/page/seeds/{name}", headers=headers).json()["tableId"] for name in names]
    first, second = (http.get(f"/v1/tables/{id_}", headers=headers).json()["table"] for id_ in ids)
    assert first["result"]["endReason"] == "END_REASON_CLOSED"
    assert second["you"]["seat"] == 2
    assert [seat["autopilot"] for seat in second["seats"]] == [True, True, False, True]
