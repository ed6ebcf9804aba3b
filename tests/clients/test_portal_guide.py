"""The portal's guide and its recipes, run against a real replica with the guide's own settings."""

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

from cardtable_client import EndReason
from cardtable_client import Table as View
from tests.support.errors import refused
from tests.support.replica import api_key
from tests.support.tables import PLAYERS, UNTIMED, Table, of_kind
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer

DOCS = Path(__file__).parents[2] / "docs"
GUIDE = "".join((DOCS / page).read_text(encoding="utf-8") for page in ("portal.md", "recipes.md"))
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
        "CARDTABLE_SERVER": f"http://{portal.server.grpc_address}",
        "CARDTABLE_API_KEY": api_key(),
        "PORTAL_DATABASE": ":memory:",
        "WEBHOOK_SECRET": SECRET,
        "no_proxy": "127.0.0.1",
    }
    names = {}
    with mock.patch.dict(os.environ, environment):
        exec(compile(blocks("python"), "docs/portal.md", "exec"), names)
        yield SimpleNamespace(**names)
    names["portal"].close()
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
    table_id = guide.invite("ann", "bob").id
    for token in [guide.sign_in("bob", "Bob"), provided]:
        assert portal.using(token).call("GetTable", tableId=table_id)["table"]["you"]["seat"] == 1


def table_of(portal, view):
    return Table.of(portal, portal.call("GetTable", tableId=view.id)["table"])


def webhooks(site, table_id, kind):
    """Waits for at least one."""
    wanted = (table_id.encode(), f'"type":"{kind}"'.encode())
    return wait_until(lambda: [r for r in site.requests if all(w in r.body for w in wanted)])


def seat_0_wins_a_deal(table):
    """It goes out alone in two plays, which spares the test the guide's windows."""
    run = "3H 4H 5H 6H 7H 8H 9H 10H JH QH KH"
    table.deal(f"{run} 10D", firstSeat=0)
    table.call(0, "Reveal")
    table.play(0, run)
    for seat in [1, 2, 3]:
        table.call(seat, "Pass")
    table.play(0, "10D")


def test_a_match_is_paid_once_however_often_the_portal_hears_of_it(guide, portal, site):
    start = datetime.now(UTC)
    table = table_of(portal, guide.start_match("match-1", PLAYERS, 10))
    assert guide.start_match("match-1", PLAYERS, 10).id == table.id
    assert balances(guide, "match-1") == dict.fromkeys(PLAYERS, -10)
    for _ in range(4):
        seat_0_wins_a_deal(table)

    (request,) = webhooks(site, table.id, "table.ended")
    assert guide.receive(request.body.replace(b"ann", b"eve"), request.headers) == 401
    assert balances(guide, "match-1") == dict.fromkeys(PLAYERS, -10)
    for _ in range(2):
        assert guide.receive(request.body, request.headers) == 204
        assert balances(guide, "match-1") == {"ann": 30, "bob": -10, "cem": -10, "dua": -10}
        guide.reconcile(start)


def test_a_player_who_left_is_not_paid_for_what_their_bot_won(guide, portal):
    table = table_of(portal, guide.start_match("match-3", PLAYERS, 12))
    for _ in range(3):
        seat_0_wins_a_deal(table)
    table.deal()
    table.call(0, "LeaveTable")
    table.call(None, "UpdateTable", timing=UNTIMED | {"botDelay": "0s"})
    for seat in [1, 2, 3]:
        table.call(seat, "SetAutopilot", enabled=True)
    wait_until(lambda: "result" in table.view())
    ended = guide.portal.get_table(table.id)
    assert ended.result.winners == [0]
    guide.settle(ended)
    paid = balances(guide, "match-3")
    assert (paid["ann"], sum(paid.values())) == (-12, 0)


@pytest.mark.parametrize(
    ("reason", "winners", "seats", "paid"),
    [
        ("COMPLETED", [0], "ann:left bob cem dua", ["cem"]),
        ("COMPLETED", [0, 1], "ann:left bob cem dua", ["bob"]),
        ("COMPLETED", [0], "substitute bob cem:left dua", ["bob", "dua"]),
        ("COMPLETED", [0], "erased-1:left bob cem dua", ["cem"]),
        ("COMPLETED", [0], "substitute bob:left cem:left dua:left", PLAYERS),
        ("CLOSED", [1, 3], "ann bob:left cem dua", ["bob", "dua"]),
        ("CLOSED", [], "erased-1:left bob cem dua", PLAYERS),
        ("NO_SHOW", [], "ann bob cem dua", PLAYERS),
    ],
)
def test_only_those_who_staked_are_paid(guide, reason, winners, seats, paid):
    view = View(
        seats=[{"player_id": s.split(":")[0], "left": ":" in s} for s in seats.split()],
        result={"winners": winners, "scores": [9, -4, -1, -4]},
    )
    view.result.end_reason = EndReason.Value(f"END_REASON_{reason}")
    assert guide.payees(view, set(PLAYERS)) == list(paid)


def test_reconciling_alone_refunds_a_closed_match(guide, portal):
    start = datetime.now(UTC)
    table_id = guide.start_match("match-2", PLAYERS, 10).id
    result = portal.call("CloseTable", tableId=table_id)["table"]["result"]
    latest = guide.reconcile(start)
    assert latest == guide.reconcile(latest) == datetime.fromisoformat(result["endTime"])
    assert balances(guide, "match-2") == dict.fromkeys(PLAYERS, 0)


def test_equal_stakes_meet_and_are_taken_once(guide):
    presses = [(5, "ann", "a"), (5, "ann", "a"), (5, "ann", "b"), (5, "bob", "c"), (50, "cem", "d")]
    *low, high = (guide.play_for(*press).id for press in presses)
    assert set(low) == {low[0]} != {high}
    assert guide.db.execute("SELECT sum(amount) FROM ledger").fetchone() == (-60,)
    guide.settle(guide.forfeit(low[0], "bob"))
    assert balances(guide, low[0]) == {"ann": 5, "bob": -5}


def test_duplicate_tables_hold_the_same_cards_and_publish_none(guide, portal):
    groups, boards = [PLAYERS, ["eve", "fay", "gus", "hal"]], guide.shuffle_boards(1)
    views = guide.start_round("r1", groups, boards)
    assert [view.id for view in guide.start_round("r1", groups, boards)] == [v.id for v in views]
    first, second = (table_of(portal, view) for view in views)
    for table in (first, second):
        table.call(None, "UpdateTable", timing={"autoDeal": "0s"})
        wait_until(lambda: "toAct" in table.view())  # noqa: B023 (it is called at once)
    for seat in range(4):
        assert first.view(seat)["you"] == second.view(seat)["you"]
    assert guide.standings("r1") == {}
    first.play_out()
    second.play_out()
    events = portal.with_token("ann").call("ListEvents", tableId=first.id, pageSize=1000)["events"]
    assert [deal.keys() for deal in of_kind("dealFinished", events)] == [{"result"}]
    ours, theirs = (table.view()["result"]["scores"][0] for table in (first, second))
    standings = guide.standings("r1")
    assert (len(standings), standings["ann"]) == (8, (ours - theirs) / 2)


def test_a_turn_by_mail_gives_one_notification(guide, site):
    table_id = guide.start_by_mail(PLAYERS).id
    (request,) = webhooks(site, table_id, "turn.started")
    assert [guide.receive(request.body, request.headers) for _ in range(2)] == [204, 204]
    table = guide.portal.get_table(table_id)
    assert guide.db.execute("SELECT player, table_id, deadline FROM notifications").fetchall() == [
        (PLAYERS[table.to_act], table_id, table.deadline.ToJsonString())
    ]


def test_moderation(guide, portal):
    table_id = guide.start_match("match-4", ["rude", *PLAYERS[1:]], 9).id
    guide.portal.deal(table_id)
    guide.hide_name("rude")
    guide.suspend("rude", 7)
    seat = guide.portal.get_table(table_id).seats[0]
    assert (seat.display_name, seat.left) == ("Player", True)
    with pytest.raises(guide.CardTableError, match="PLAYER_BANNED"):
        guide.sign_in("rude", "Rude")
    guide.settle(guide.forfeit(table_id, "rude"))
    assert balances(guide, "match-4") == {"rude": -9, "bob": 3, "cem": 3, "dua": 3}

    stolen = portal.using(guide.sign_in("robbed", "Robbed"))
    guide.sign_out_everywhere("robbed")
    with refused("TOKEN_EXPIRED"):
        stolen.call("ListTables")
    assert "tables" in portal.using(guide.sign_in("robbed", "Robbed")).call("ListTables")


def test_erasure_leaves_the_ledger_whole(guide):
    table_id = guide.start_match("match-5", ["forgotten", *PLAYERS[1:]], 10).id
    guide.portal.deal(table_id)
    for _ in range(2):
        guide.forget("forgotten")
    ended = guide.portal.close_table(table_id).table
    guide.settle(ended)
    assert list(balances(guide, "match-5").values()) == [0] * 4
    assert "forgotten" not in str([ended, *guide.portal.list_events(ended), *guide.db.iterdump()])
