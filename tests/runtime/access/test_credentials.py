"""API keys, tenants, and what needs no credential."""

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support.caller import ROUTES
from tests.support.errors import invalid, refused
from tests.support.positions import KING_HANDS, king_lead, without
from tests.support.replica import OTHER_TENANT, TENANT, TOKEN_SECRET, api_key
from tests.support.tables import KING, new_table

# The least that makes each request well formed.
FIELDS = {
    "IssueToken": {"playerId": "ann"},
    "CreateTable": {"game": KING},
    "QuickJoin": {"game": KING},
    "DeclareContract": {"contract": "CONTRACT_NO_TRICKS"},
    "Play": {"cards": ["2C"]},
    "Interrupt": {"cards": ["8D", "8H"]},
    "SetAutopilot": {"enabled": True},
    "GetReplay": {"dealNumber": 1},
    "ReplacePlayer": {"seat": 0, "playerId": "eve"},
    "UpdateTable": {"labels": {"a": "b"}},
}
TABLE_CALLS = [rpc for rpc, (_, path) in ROUTES.items() if "{}" in path]


def make(caller, rpc, table_id):
    if rpc == "WatchTable":
        return caller.watch(table_id).close()
    table = {"tableId": table_id} if rpc in TABLE_CALLS else {}
    return caller.call(rpc, **table, **FIELDS.get(rpc, {}))


def test_every_call_needs_a_credential(portal):
    table = king_lead(portal)
    for rpc in ROUTES:
        with refused("BAD_CREDENTIAL"):
            make(portal.using(None).acting_as("ann"), rpc, table.id)


@pytest.mark.parametrize(
    "credential",
    [
        api_key()[:-1],
        api_key() + "k",
        api_key().upper(),
        TENANT,
        TOKEN_SECRET,
        "a.b.c",
        "..",
        "e30",
    ],
)
def test_a_wrong_key_is_refused_and_not_echoed(portal, credential):
    with refused("BAD_CREDENTIAL") as caught:
        portal.using(credential).call("ListTables")
    assert api_key()[:20] not in str(caught.value).lower()


def test_a_tenants_keys_are_one_portal(portal):
    created = portal.call("CreateTable", game=KING, requestId=f"two-keys-{portal.protocol}")
    again = portal.using(api_key(TENANT, 2)).call(
        "CreateTable", game=KING, requestId=f"two-keys-{portal.protocol}"
    )
    assert again["table"]["id"] == created["table"]["id"]


@pytest.mark.parametrize("visibility", ["VISIBILITY_PRIVATE", "VISIBILITY_PUBLIC"])
def test_no_call_reaches_another_tenants_table(portal, visibility):
    table = king_lead(portal, visibility=visibility)
    before = table.view()
    rival = portal.using(api_key(OTHER_TENANT))
    for rpc in TABLE_CALLS:
        with refused("TABLE_NOT_FOUND"):
            make(rival.acting_as("ann"), rpc, table.id)
    for rpc in ["GetTable", "ListEvents", "WatchTable", "Play", "JoinTable"]:
        with refused("TABLE_NOT_FOUND"):
            make(rival.with_token("ann"), rpc, table.id)
    assert without(table.view()) == without(before)


def test_no_call_makes_a_table_out_of_an_unknown_id(portal):
    real = new_table(portal).id
    unknown = real[:-6] + ("000000" if real[-6:] != "000000" else "111111")
    for rpc in [*TABLE_CALLS, "GetTable"]:
        with refused("TABLE_NOT_FOUND"):
            make(portal.acting_as("ann"), rpc, unknown)


@pytest.mark.parametrize("table_id", ["nonsense", "{0}:x", "*", "Rıfkı", "a b", "9" * 500])
def test_an_odd_table_id_is_not_found(portal, table_id):
    with refused("TABLE_NOT_FOUND"):
        portal.call("GetTable", tableId=table_id)


def test_a_key_sees_a_hand_only_as_its_player(portal):
    table = king_lead(portal)
    assert "you" not in table.view()
    assert "you" not in portal.acting_as("eve").call("GetTable", tableId=table.id)["table"]
    for seat, cards in enumerate(KING_HANDS):
        you = table.view(seat)["you"]
        assert you["seat"] == seat
        assert set(cards.split()) < set(you["hand"])


@pytest.mark.parametrize(
    "rpc",
    [
        "Play",
        "DeclareContract",
        "JoinTable",
        "QuickJoin",
        "LeaveTable",
        "SetAutopilot",
        "SuggestMove",
    ],
)
def test_a_key_that_names_no_player_has_no_seat(portal, rpc):
    with refused("NOT_SEATED"):
        make(portal, rpc, king_lead(portal).id)


def test_the_player_header_must_be_a_player_id(portal):
    with invalid("cardtable-player"):
        portal.acting_as("p" * 129).call("ListTables")


def test_a_move_says_whether_the_portal_sent_it(portal):
    table = king_lead(portal)
    by_key = table.play(0, "2C")["events"][0]["moved"]
    by_token = portal.with_token("bob").call("Play", tableId=table.id, cards=["3C"])
    assert (by_key["actor"], by_key["viaPortal"]) == ("ACTOR_PLAYER", True)
    assert by_token["events"][0]["moved"] == {
        "seat": 1,
        "move": {"kind": "MOVE_KIND_PLAY", "cards": ["3C"]},
        "actor": "ACTOR_PLAYER",
        "viaPortal": False,
    }


def test_health_needs_no_credential(replicas):
    for path in ["/healthz", "/readyz", "/openapi.json"]:
        assert replicas[0].http.get(path).status_code == 200
    reply = health_pb2_grpc.HealthStub(replicas[0].channel).Check(health_pb2.HealthCheckRequest())
    assert reply.status == reply.SERVING
