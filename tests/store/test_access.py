"""Passwords, ACL users and TLS, with the ACL rule that docs/redis.md gives."""

import asyncio
import gc
import re
import warnings
from dataclasses import replace
from pathlib import Path

import pytest

from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.keys import webhook_key
from tests.api.test_listening import write_certificate
from tests.store.stores import change, connected, creation
from tests.support.tables import KING, STEADY, new_table
from tests.support.topologies import Access, Cluster, SentinelSet, Single, embedded_server
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer

PASSWORD = "p@ss/w:rd?#,%41"
DOCS = Path(__file__).parents[2] / "docs" / "redis.md"
STORE = Path(__file__).parents[2] / "service" / "cardtable" / "store"
RELEASED_COMMANDS = {
    *("eval", "evalsha", "time", "info", "ping", "select", "wait", "asking", "cluster"),
    *("ssubscribe", "sunsubscribe", "spublish", "pubsub", "exists", "set", "del", "unlink"),
    *("hget", "hmget", "hset", "hdel", "rpush", "lrange"),
    *("zadd", "zrem", "zrangebyscore", "zrangebylex", "zrevrangebylex"),
}


def documented_rules():
    """For Redis, and for the sentinels."""
    return re.findall(r"^user cardtable on >PASSWORD (.*)$", DOCS.read_text(), re.MULTILINE)


@pytest.fixture
def locked(tmp_path):
    rule, sentinel_rule = documented_rules()
    return Access(PASSWORD, "cardtable", rule, write_certificate(tmp_path), sentinel_rule)


def test_the_documented_rule_grants_no_command_that_the_store_lacks():
    files = [path for path in STORE.rglob("*") if path.suffix in (".py", ".lua")]
    words = set(re.findall("[A-Z]+", "".join(path.read_text() for path in files)))
    granted = set(re.findall(r"[+|](\S+?)\b", " ".join(documented_rules()).upper()))
    assert granted - words == {"SELECT"}  # redis-py sends it for a database number.


def test_an_acl_written_for_the_first_release_still_does():
    """A command beyond it must be optional, and named so in the docs."""
    scripts = "".join(path.read_text() for path in STORE.rglob("*.lua"))
    code = "".join(path.read_text() for path in STORE.rglob("*.py"))
    used = re.findall(r"call\('(\w+)'", scripts) + re.findall(r'\(\s*b?"([A-Z]{3,})",', code)
    optional = re.findall(r"^\| `\+(\w+)` \|", DOCS.read_text(), re.MULTILINE)
    for_sentinels = {"sentinel", "master"}
    assert {name.lower() for name in used} - RELEASED_COMMANDS == {*optional, *for_sentinels}
    assert set(re.findall(r"\+(\w+)", documented_rules()[0])) == RELEASED_COMMANDS


@pytest.mark.parametrize("kind", ["single", "sentinel", "cluster"])
def test_the_service_runs_as_the_documented_user(servers, locked, kind):
    redis, wait = _start(servers, kind, locked)
    receiver = servers.add(WebServer())
    receiver.routes["/"] = lambda _: (500, {}, b"")
    webhook = {"WEBHOOKS": f"acme={receiver.url}/", "WEBHOOK_SECRETS": "acme:whsec_" + "A" * 32}
    first, second = servers.replicas(redis, COMMIT_WAIT=wait, **webhook)

    portal = first.caller()
    portal.acting_as("eve").call("QuickJoin", game=KING, requestId="q")
    table = new_table(portal, seats=[STEADY] * 4, dealCount=1)
    with table.at(second).watch() as watch:
        table.deal()
        watch.until_end()
    assert len(portal.call("ListTables")["tables"]) == 2
    assert len(portal.call("ListTables", endedAfter="2001-01-01T00:00:00Z")["tables"]) == 1
    if kind == "cluster":
        with redis.migrating(table.id) as move:
            while move():
                pass
            assert table.events() == table.at(second).events()
    table.call(None, "DeleteTable")
    master = redis.master(table.id).client
    wait_until(lambda: master.hget(webhook_key(table.id), "attempts"))

    denied = {entry["object"] for node in redis.nodes for entry in node.client.acl_log()}
    assert denied <= {"client|setinfo"}  # redis-py introduces itself, and takes no for an answer.
    assert "p@ss" not in first.logs() + second.logs()
    assert '"level": "error"' not in first.logs() + second.logs()


def _start(servers, kind, access):
    if kind == "single":
        # This one has WAITAOF, but no TLS.
        access = replace(access, rule=access.rule + " +waitaof", tls=None)
        options = ["--appendfsync", "always"]
        return Single(servers, access, options, program=embedded_server()), "aof"
    if kind == "sentinel":
        return SentinelSet(servers, access, patience=30_000), "replica"
    return Cluster(servers, access, replicas=0, patience=30_000), "none"


async def test_a_password_alone_and_a_database_number(servers):
    redis = Single(servers, Access(PASSWORD))
    async with connected(redis.url + "/5") as store, connected(redis.url + "/5") as other:
        first = await store.made(creation())
        async with other.listening(first.table_id) as next_ring:
            second = await store.made(change(first))
            assert (await next_ring())[1].revision == second.revision
    assert list(redis.master().client.info("keyspace")) == ["db5"]


def _time_or_failure(url):
    async def ask():
        async with connected(url) as store:
            try:
                return await store.client.time()
            except StoreUnavailable as error:
                return str(error.cause)

    # Closing TLS takes a round trip, for which the store does not keep its event loop waiting.
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        outcome = asyncio.run(ask())
        gc.collect()
    return outcome


def test_a_redis_that_wants_a_client_certificate(servers, locked):
    redis = Single(servers, locked)
    redis.master().client.config_set("tls-auth-clients", "yes")
    assert isinstance(_time_or_failure(redis.url), str)
    certificate, key = locked.tls
    assert _time_or_failure(f"{redis.url}&ssl_certfile={certificate}&ssl_keyfile={key}") > 0


def test_a_certificate_that_is_not_trusted_or_not_the_hosts_is_refused(servers, locked, tmp_path):
    redis = Single(servers, locked)
    stranger = replace(locked, tls=write_certificate(tmp_path, "stranger"))
    for url in (stranger.url("", redis.nodes), redis.url.replace("127.0.0.1", "127.1")):
        assert "certificate verify failed" in _time_or_failure(url)


@pytest.mark.parametrize("lacking", ["&cardtable:*", "+spublish", "+ssubscribe", None])
async def test_a_user_without_the_channels_is_warned_of(servers, lacking):
    rule = " ".join(word for word in documented_rules()[0].split() if word != lacking)
    async with connected(Single(servers, Access(PASSWORD, "cardtable", rule)).url) as store:
        errors, warnings = await store.client.examine()
    assert errors == []
    assert ["&cardtable:*" in warning for warning in warnings] == ([True] if lacking else [])
