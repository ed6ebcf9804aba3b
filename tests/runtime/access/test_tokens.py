"""Player tokens: what they last for, what they may do, and what passes for one."""

import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.errors import invalid, refused
from tests.support.positions import king_lead
from tests.support.replica import TOKEN_SECRET
from tests.support.tables import KING, STEADY, new_table, seconds, stack
from tests.support.waiting import wait_until

HOUR = 3600


def claims_of(caller):
    return jwt.decode(caller.credential, options={"verify_signature": False})


@pytest.mark.parametrize(
    ("fields", "lifetime"), [({}, 4 * HOUR), ({"ttl": "60s"}, 60), ({"ttl": "604800s"}, 168 * HOUR)]
)
def test_a_token_lasts_as_long_as_asked(portal, fields, lifetime):
    before = time.time()
    reply = portal.call("IssueToken", playerId="ann", **fields)
    expiry = seconds(reply["expireTime"])
    assert before - 1 <= expiry - lifetime <= time.time() + 1
    assert claims_of(portal.using(reply["token"]))["exp"] == expiry


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("ttl", "604801s"),
        ("ttl", "-1s"),
        ("ttl", "0s"),
        ("playerId", ""),
        ("playerId", " ann"),
        ("playerId", "p" * 129),
        ("playerId", "Rıfkı"),
        ("displayName", "a\nb"),
    ],
)
def test_a_bad_request_for_a_token_names_its_field(portal, field, value):
    with invalid(field):
        portal.call("IssueToken", **{"playerId": "ann", field: value})


def test_a_token_expires(portal):
    ann = portal.with_token("ann", ttl="1s")
    wait_until(lambda: ann.attempt("ListTables", pageSize=1) == "TOKEN_EXPIRED", interval=0.1)
    assert time.time() >= claims_of(ann)["exp"] - 0.1


FORGERIES = {
    "unsigned": lambda claims: jwt.encode(claims, None, "none"),
    "HS384": lambda claims: jwt.encode(claims, TOKEN_SECRET, "HS384"),
    "HS512": lambda claims: jwt.encode(claims, TOKEN_SECRET, "HS512"),
    "ES256": lambda claims: jwt.encode(claims, ec.generate_private_key(ec.SECP256R1()), "ES256"),
    "another secret": lambda claims: jwt.encode(claims, "x" * 64, "HS256"),
    "expired, another secret": lambda claims: jwt.encode(claims | {"exp": 1}, "x" * 64, "HS256"),
    "no expiry": lambda claims: jwt.encode(
        {name: value for name, value in claims.items() if name != "exp"}, TOKEN_SECRET, "HS256"
    ),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_only_the_pinned_algorithm_and_secret_make_a_token(portal, forgery):
    claims = claims_of(portal.with_token("ann"))
    assert portal.using(jwt.encode(claims, TOKEN_SECRET, "HS256")).call("ListTables", pageSize=1)
    with refused("BAD_CREDENTIAL"):
        portal.using(FORGERIES[forgery](claims)).call("ListTables")


def test_one_tokens_signature_does_not_fit_another(portal):
    ann, bob = portal.with_token("ann"), portal.with_token("bob")
    bob.call("ListTables", pageSize=1)
    spliced = ann.credential.rpartition(".")[0] + "." + bob.credential.rpartition(".")[2]
    with refused("BAD_CREDENTIAL"):
        portal.using(spliced).call("ListTables")


def test_a_token_cannot_act_as_someone_else(portal):
    table = king_lead(portal)
    with refused("PORTAL_ONLY"):
        portal.with_token("bob").acting_as("ann").call("GetTable", tableId=table.id)


def test_a_token_cannot_do_the_portals_work(portal):
    table = new_table(portal)
    ann = portal.with_token("ann")
    for rpc, fields in [
        ("IssueToken", {"playerId": "ann"}),
        ("Deal", {"tableId": table.id, "hands": stack(KING)}),
        ("Deal", {"tableId": table.id, "firstSeat": 0}),
        ("CloseTable", {"tableId": table.id}),
        ("DeleteTable", {"tableId": table.id}),
    ]:
        with refused("PORTAL_ONLY"):
            ann.call(rpc, **fields)
    assert ann.call("Deal", tableId=table.id)["table"]["dealNumber"] == 1


@pytest.mark.parametrize(
    "fields",
    [
        {"seats": [{"playerId": "ann"}, {"playerId": "bob"}]},
        {"labels": {"stake": "5"}},
        {"managed": True},
        {"hideProofs": True},
        {"timing": {"botDelay": "0.299s"}},
        {"timing": {"botDelay": "0s"}},
    ],
    ids=str,
)
def test_a_token_cannot_choose_the_portals_settings(portal, fields):
    with refused("PORTAL_ONLY"):
        portal.with_token("ann").call("CreateTable", game=KING, **fields)


@pytest.mark.parametrize(
    ("seats", "own_seat"), [([], 0), ([STEADY, {}], 1), ([{}, STEADY, {"playerId": "ann"}], 2)]
)
def test_a_token_that_creates_a_table_sits_at_it(portal, seats, own_seat):
    ann = portal.with_token("ann", displayName="Ann")
    table = ann.call("CreateTable", game=KING, seats=seats, timing={"botDelay": "0.3s"})["table"]
    assert table["you"]["seat"] == own_seat
    people = [
        (seat["playerId"], seat["displayName"]) for seat in table["seats"] if seat["playerId"]
    ]
    assert people == [("ann", "Ann")]


def test_a_token_cannot_create_a_table_with_no_room_for_itself(portal):
    outcome = portal.with_token("ann").attempt("CreateTable", game=KING, seats=[STEADY] * 4)
    assert outcome in {"INVALID_REQUEST", "PORTAL_ONLY"}


def test_a_token_for_one_table_works_only_there(portal):
    own, other = new_table(portal), new_table(portal, visibility="VISIBILITY_PUBLIC")
    ann = portal.with_token("ann", tableId=own.id)
    assert ann.call("Deal", tableId=own.id)["table"]["you"]["seat"] == 0
    for rpc in ["GetTable", "ListEvents", "Deal"]:
        with refused("TABLE_NOT_FOUND"):
            ann.call(rpc, tableId=other.id)
    with refused("TABLE_NOT_FOUND"):
        ann.watch(other.id)
    for rpc in ["CreateTable", "QuickJoin"]:
        with refused("PORTAL_ONLY"):
            ann.call(rpc, game=KING)
    assert [table["id"] for table in ann.call("ListTables")["tables"]] == [own.id]


def test_a_token_for_a_private_table_is_no_invitation(portal):
    table = new_table(portal, seats=["ann"])
    with refused("TABLE_NOT_FOUND"):
        portal.with_token("eve", tableId=table.id).call("JoinTable", tableId=table.id)
