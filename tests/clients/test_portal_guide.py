"""The examples in docs/portal.md, run against a real replica with the guide's own settings."""

import base64
import os
import re
import shlex
import time
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.replica import api_key
from tests.support.tables import PLAYERS, Table, of_kind
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer

GUIDE = (Path(__file__).parents[2] / "docs" / "portal.md").read_text(encoding="utf-8")
SECRET = "whsec_" + base64.b64encode(b"s" * 32).decode()


def blocks(language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE))


@pytest.fixture(scope="module")
def site(module_servers):
    return module_servers.add(WebServer())


@pytest.fixture(scope="module")
def portal(module_servers, site):
    script = blocks("sh").replace("https://portal.acme.example", site.url)
    words = shlex.split(script.replace("$WEBHOOK_SECRET", SECRET))
    settings = dict(word.split("=", 1) for word in words if word != "export")
    return module_servers.replica(module_servers.redis(), **settings).caller()


@pytest.fixture
def guide(portal):
    environment = {
        "CARDTABLE_URL": portal.server.http_url,
        "CARDTABLE_API_KEY": api_key(),
        "PORTAL_DATABASE": ":memory:",
        "WEBHOOK_SECRET": SECRET,
        "no_proxy": "127.0.0.1",
    }
    names = {}
    with mock.patch.dict(os.environ, environment):
        exec(compile(blocks("python"), "docs/portal.md", "exec"), names)
        yield SimpleNamespace(**names)
    names["api"].close()
    names["db"].close()


def balances(guide, match):
    query = "SELECT player, sum(amount) FROM ledger WHERE match = ? GROUP BY player"
    return dict(guide.db.execute(query, [match]))


def test_both_kinds_of_sign_in_reach_an_invited_players_seat(guide, portal, site):
    key = ec.generate_private_key(ec.SECP256R1())
    public = jwt.algorithms.ECAlgorithm.to_jwk(key.public_key())
    site.routes["/jwks.json"] = lambda _: (200, {}, f'{{"keys": [{public}]}}'.encode())
    claims = {"iss": "https://login.acme.example", "aud": "cardtable", "sub": "bob"}
    provided = jwt.encode(claims | {"exp": int(time.time()) + 600}, key, "ES256")
    table_id = guide.invite("ann", "bob")["id"]
    for token in [guide.sign_in("bob", "Bob"), provided]:
        assert portal.using(token).call("GetTable", tableId=table_id)["table"]["you"]["seat"] == 1


def test_a_match_is_paid_once_however_often_the_portal_hears_of_it(guide, portal, site):
    start = datetime.now(UTC)
    table = Table.of(portal, guide.start_match("match-1", PLAYERS, 10))
    assert guide.start_match("match-1", PLAYERS, 10)["id"] == table.id
    assert balances(guide, "match-1") == dict.fromkeys(PLAYERS, -10)

    # Seat 0 goes out alone in two plays, which spares the test the guide's windows.
    run = "3H 4H 5H 6H 7H 8H 9H 10H JH QH KH"
    for _ in range(4):
        table.deal(f"{run} 10D", firstSeat=0)
        table.call(0, "Reveal")
        table.play(0, run)
        for seat in [1, 2, 3]:
            table.call(seat, "Pass")
        table.play(0, "10D")

    (request,) = wait_until(lambda: [r for r in site.requests if table.id.encode() in r.body])
    assert guide.receive(request.body.replace(b"ann", b"eve"), request.headers) == 401
    assert balances(guide, "match-1") == dict.fromkeys(PLAYERS, -10)
    for _ in range(2):
        assert guide.receive(request.body, request.headers) == 204
        assert balances(guide, "match-1") == {"ann": 30, "bob": -10, "cem": -10, "dua": -10}
        guide.reconcile(start)


def test_reconciling_alone_refunds_a_closed_match(guide, portal):
    start = datetime.now(UTC)
    table_id = guide.start_match("match-2", PLAYERS, 10)["id"]
    result = portal.call("CloseTable", tableId=table_id)["table"]["result"]
    latest = guide.reconcile(start)
    assert latest == guide.reconcile(latest) == datetime.fromisoformat(result["endTime"])
    assert balances(guide, "match-2") == dict.fromkeys(PLAYERS, 0)


def test_duplicate_tables_hold_the_same_cards_and_publish_none(guide, portal):
    views = guide.play_board([PLAYERS, ["eve", "fay", "gus", "hal"]])
    first, second = (Table.of(portal, view) for view in views)
    for seat in range(4):
        assert first.view(seat)["you"] == second.view(seat)["you"]
    first.play_out()
    events = portal.with_token("ann").call("ListEvents", tableId=first.id, pageSize=1000)["events"]
    assert [deal.keys() for deal in of_kind("dealFinished", events)] == [{"result"}]
