"""A tenant's own identity provider's tokens, as player tokens."""

import json
import threading
import time
from functools import partial

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from tests.support.errors import refused
from tests.support.positions import in_background
from tests.support.replica import TOKEN_SECRET, api_key
from tests.support.tables import KING, new_table
from tests.support.waiting import PATIENCE, at_once, wait_until
from tests.support.web_server import WebServer

TENANTS = ["main", "rival", "cached", "rotating", "ageing", "slow", "broken", "emptied"]
KEYS = {
    "rsa": ("RS256", rsa.generate_private_key(65537, 2048)),
    "ec": ("ES256", ec.generate_private_key(ec.SECP256R1())),
    "ed": ("EdDSA", ed25519.Ed25519PrivateKey.generate()),
    "next": ("ES256", ec.generate_private_key(ec.SECP256R1())),
}


def key_set(*names):
    def public(name):
        algorithm, key = KEYS[name]
        jwk = jwt.get_algorithm_by_name(algorithm).to_jwk(key.public_key(), as_dict=True)
        return jwk | {"kid": name, "use": "sig", "alg": algorithm}

    body = json.dumps({"keys": [public(name) for name in names]}).encode()
    return lambda _: (200, {"content-type": "application/json"}, body)


def claims(tenant, /, **changes):
    usual = {
        "iss": f"https://{tenant}.example",
        "aud": "cards",
        "sub": "ann",
        "exp": int(time.time()) + 600,
    }
    return {name: value for name, value in (usual | changes).items() if value is not None}


def token(tenant="main", /, key="ec", kid=None, **changes):
    algorithm, private = KEYS[key]
    return jwt.encode(claims(tenant, **changes), private, algorithm, {"kid": kid or key})


@pytest.fixture(scope="module")
def provider(module_servers):
    server = module_servers.add(WebServer())
    server.routes = {f"/{tenant}": key_set("ec") for tenant in TENANTS}
    server.routes |= {"/main": key_set("rsa", "ec", "ed"), "/rival": key_set("next")}
    server.routes["/broken"] = lambda _: (200, {}, b"<html>")
    return server


def settings(provider):
    providers = [
        {
            "tenant": tenant,
            "issuer": f"https://{tenant}.example",
            "audience": "cards",
            "jwksUrl": f"{provider.url}/{tenant}",
        }
        for tenant in TENANTS
    ]
    return {
        "API_KEYS": ",".join(f"{tenant}:{api_key(tenant)}" for tenant in TENANTS),
        "IDENTITY_PROVIDERS": json.dumps(providers),
    }


@pytest.fixture(scope="module")
def replica(module_servers, provider):
    return module_servers.replica(module_servers.redis(), **settings(provider))


@pytest.fixture
def portal(replica, protocol):
    return replica.caller(protocol, "main")


def outcome(replica, credential):
    reply = replica.caller().using(credential).attempt("ListTables", pageSize=1)
    return reply if isinstance(reply, str) else "OK"


@pytest.mark.parametrize("key", ["rsa", "ec", "ed"])
def test_the_subject_is_the_player_and_the_name_their_display_name(portal, key):
    ann = portal.using(token(key=key, sub="idp|42", name="Ayşe", aud=["other", "cards"]))
    table_id = ann.call("CreateTable", game=KING)["table"]["id"]
    view = portal.with_token("idp|42").call("GetTable", tableId=table_id)["table"]
    assert (view["you"]["seat"], view["seats"][0]["displayName"]) == (0, "Ayşe")
    with refused("PORTAL_ONLY"):
        ann.call("CloseTable", tableId=table_id)


@pytest.mark.parametrize("name", ["A\nB", "x" * 65, 7, ["Ann"]], ids=repr)
def test_a_name_that_does_not_fit_locks_nobody_out(portal, name):
    table = portal.using(token(name=name)).call("CreateTable", game=KING)["table"]
    shown = table["seats"][0]["displayName"]
    assert shown.isprintable()
    assert len(shown) <= 64


def test_a_provider_speaks_only_for_its_own_tenant(portal):
    table = new_table(portal, visibility="VISIBILITY_PUBLIC")
    issued = jwt.decode(portal.with_token("ann").credential, options={"verify_signature": False})
    with refused("TABLE_NOT_FOUND"):
        portal.using(token("rival", "next", **issued | claims("rival"))).call(
            "GetTable", tableId=table.id
        )


WRONG = {
    "issuer": partial(token, iss="https://unknown.example"),
    "issuer's type": lambda: jwt.PyJWS().encode(
        json.dumps(claims("main", iss=[])).encode(), KEYS["ec"][1], "ES256"
    ),
    "audience": partial(token, aud="another-app"),
    "no audience": partial(token, aud=None),
    "no expiry": partial(token, exp=None),
    "not yet valid": lambda: token(nbf=int(time.time()) + 3600),
    "no subject": partial(token, sub=None),
    "long subject": partial(token, sub="s" * 129),
    "unprintable subject": partial(token, sub="a\nb"),
    "another tenant's key": partial(token, key="next"),
    "another key under a known id": partial(token, key="next", kid="ec"),
    "another algorithm": partial(token, key="ec", kid="rsa"),
    "unsigned": lambda: jwt.encode(claims("main"), None, "none", {"kid": "rsa"}),
    "shared secret": lambda: jwt.encode(claims("main"), TOKEN_SECRET, "HS256", {"kid": "rsa"}),
}


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_token_is_refused(replica, fault):
    assert outcome(replica, WRONG[fault]()) == "BAD_CREDENTIAL"


def test_an_expired_token_says_so(portal):
    with refused("TOKEN_EXPIRED"):
        portal.using(token(exp=int(time.time()) - 3600)).call("ListTables")


def test_keys_are_cached_and_unknown_ones_do_not_flood_the_provider(replica, provider):
    good = [token("cached", sub=f"p{number}") for number in range(20)]
    assert set(at_once(partial(outcome, replica, one) for one in good)) == {"OK"}
    assert len(provider.requests_to("/cached")) == 1
    provider.routes["/cached"] = lambda _: (503, {}, b"")
    start = time.monotonic()
    unknown = [token("cached", kid=f"unknown{number}") for number in range(50)]
    assert "OK" not in at_once(partial(outcome, replica, one) for one in unknown)
    assert len(provider.requests_to("/cached")) <= 2 + time.monotonic() - start
    assert outcome(replica, token("cached", sub="newcomer")) == "OK"


def test_a_new_key_is_picked_up_and_a_withdrawn_one_dropped(replica, provider):
    old = token("rotating")
    assert outcome(replica, old) == "OK"
    provider.routes["/rotating"] = key_set("next")
    wait_until(lambda: outcome(replica, token("rotating", "next")) == "OK", interval=0.1)
    assert outcome(replica, token("rotating", sub="bob")) == "BAD_CREDENTIAL"


@pytest.mark.parametrize(
    ("body", "after"),
    [
        (b'{"keys": []}', "BAD_CREDENTIAL"),
        (b'{"keys": [{"kty": "unheard of"}]}', "BAD_CREDENTIAL"),
        (b'{"error": "try later"}', "OK"),
    ],
)
def test_a_set_with_no_key_withdraws_them_all_and_an_error_none(replica, provider, body, after):
    provider.routes["/emptied"] = key_set("ec")
    assert outcome(replica, token("emptied")) == "OK"
    provider.routes["/emptied"] = lambda _: (200, {}, body)
    assert outcome(replica, token("emptied", kid="makes it fetch")) != "OK"
    assert outcome(replica, token("emptied")) == after


def test_a_token_with_no_audience_is_told_so(replica):
    headers = {"authorization": f"Bearer {token(aud=None, client_id='cards')}"}
    assert "no aud claim" in replica.http.get("/v1/tables", headers=headers).json()["detail"]


def test_old_keys_are_fetched_again_and_stay_in_use_until_that_works(servers, provider):
    replica = servers.impatient_replica(servers.redis(), **settings(provider))
    old = token("ageing")
    assert outcome(replica, old) == "OK"
    provider.routes["/ageing"] = lambda _: (503, {}, b"")

    def has_failed_to_fetch():
        failed = "Could not fetch" in replica.logs()
        assert outcome(replica, old) == "OK"
        return failed

    wait_until(has_failed_to_fetch, interval=0.1)
    provider.routes["/ageing"] = key_set("next")
    wait_until(lambda: outcome(replica, old) == "BAD_CREDENTIAL", interval=0.1)


def test_a_slow_provider_blocks_nobody_else(replica, provider):
    release, answer = threading.Event(), key_set("ec")
    provider.routes["/slow"] = lambda request: (release.wait(PATIENCE), answer(request))[1]
    try:
        waiting = [in_background(partial(outcome, replica, token("slow"))) for _ in range(40)]
        wait_until(lambda: provider.requests_to("/slow"))
        issued = replica.caller(tenant="slow").with_token("ann").credential
        assert outcome(replica, issued) == outcome(replica, token("main")) == "OK"
        assert not any(future.done() for future in waiting)
    finally:
        release.set()
    assert {future.result() for future in waiting} == {"OK"}


def test_a_provider_that_sends_no_keys_is_not_the_tokens_fault(portal):
    with refused("IDENTITY_PROVIDER_UNAVAILABLE"):
        portal.using(token("broken")).call("ListTables")
