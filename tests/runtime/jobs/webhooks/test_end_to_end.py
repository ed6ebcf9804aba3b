"""Webhooks, checked with the Standard Webhooks library."""

import base64
import json
import threading

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from cardtable.runtime.jobs.webhooks.deliveries import BUSY
from cardtable.store.keys import outbox_key, shard_of, webhook_key
from tests.support.ports import free_port
from tests.support.positions import king_lead, without
from tests.support.probes import log_lines
from tests.support.replica import api_key
from tests.support.tables import SASAKKI, new_table, seconds
from tests.support.waiting import PATIENCE, wait_until
from tests.support.web_server import WebServer

REPLY_LIMIT = 10
MORE_THAN_BUSY = 2 * BUSY + 16
# Each tenant's receiver is at the path of its name.
TENANTS = ["good", "flaky", "slow", "moved", "dead", "orphan"]


def secret(tenant):
    return "whsec_" + base64.b64encode(tenant.ljust(32, "s").encode()).decode()


def settings(receiver):
    urls = {tenant: f"{receiver.url}/{tenant}" for tenant in TENANTS}
    urls["dead"] = f"http://127.0.0.1:{free_port()}/"
    return {
        "API_KEYS": ",".join(f"{tenant}:{api_key(tenant)}" for tenant in [*TENANTS, "plain"]),
        "WEBHOOKS": ",".join(f"{tenant}={url}" for tenant, url in urls.items()),
        "WEBHOOK_SECRETS": ",".join(f"{tenant}:{secret(tenant)}" for tenant in TENANTS),
    }


@pytest.fixture(scope="module")
def receiver(module_servers):
    return module_servers.add(WebServer())


@pytest.fixture(scope="module")
def redis(module_servers):
    return module_servers.redis()


@pytest.fixture(scope="module")
def replicas(module_servers, redis, receiver):
    return module_servers.replicas(redis, **settings(receiver))


@pytest.fixture(scope="module", autouse=True)
def undeliverable(replicas, receiver):
    """Made first, so that their retries come while the other tests run."""
    receiver.routes["/flaky"] = lambda _: (500, {}, b"")
    receiver.routes["/moved"] = lambda _: (307, {"location": f"{receiver.url}/elsewhere"}, b"")
    tables = {tenant: closed_table(replicas[0], tenant) for tenant in ["flaky", "moved"]}
    tables["flaky"].call(None, "DeleteTable")  # What is still owed outlives the table.
    return tables


def sent(receiver, table):
    return [request for request in receiver.requests if table.id.encode() in request.body]


def deliveries(receiver, table, count=1):
    return wait_until(lambda: len(found := sent(receiver, table)) >= count and found)


def closed_table(replica, tenant):
    table = new_table(replica.caller(tenant=tenant))
    table.call(None, "CloseTable")
    return table


def test_the_end_of_a_match_is_signed_and_holds_the_portals_view(replicas, receiver):
    table = new_table(
        replicas[0].caller(tenant="good"), SASAKKI, dealCount=1, labels={"stake": "5 ₺"}
    )
    table.play_out()
    (request,) = deliveries(receiver, table)
    payload = Webhook(secret("good")).verify(request.body, request.headers)
    view = table.view()
    assert (request.path, request.headers["content-type"]) == ("/good", "application/json")
    assert payload.keys() == {"type", "timestamp", "data"}
    assert payload["type"] == "table.ended"
    assert seconds(payload["timestamp"]) == seconds(view["result"]["endTime"])
    assert without(payload["data"]["table"]) == without(view)
    with pytest.raises(WebhookVerificationError):
        Webhook(secret("flaky")).verify(request.body, request.headers)


def test_each_ending_is_sent_once_under_its_own_id_and_then_forgotten(replicas, receiver, redis):
    tables = [closed_table(replicas[number % 2], "good") for number in range(20)]
    left = new_table(replicas[0].caller(tenant="good"), seats=["ann"])
    left.call(0, "LeaveTable")
    tables.append(left)
    plain = closed_table(replicas[0], "plain")
    ids = {deliveries(receiver, table)[0].headers["webhook-id"] for table in tables}
    assert len(ids) == len(tables)
    for table in [*tables, plain]:
        table.call(None, "CloseTable")
        table.call(None, "DeleteTable")

    def traces():
        redis.client.config_set("rdbcompression", "no")
        keys = redis.client.keys()
        stored = b"".join(key + (redis.client.dump(key) or b"") for key in keys)
        return [table for table in [*tables, plain] if table.id[-16:].encode() in stored]

    wait_until(lambda: not traces(), interval=0.1)
    assert [len(sent(receiver, table)) for table in [*tables, plain]] == [1] * len(tables) + [0]


def test_a_slow_or_dead_receiver_delays_neither_play_nor_another_tenant(replicas, receiver):
    release = threading.Event()
    receiver.routes["/slow"] = lambda _: (release.wait(2 * PATIENCE), (200, {}, b""))[1]
    slow = [
        new_table(replicas[number % 2].caller("grpc", "slow")) for number in range(MORE_THAN_BUSY)
    ]
    for number in range(10):
        closed_table(replicas[number % 2], "dead")
    try:
        for table in slow:
            table.call(None, "CloseTable")
        # By then, one replica at least has taken on all that it will.
        wait_until(lambda: len(receiver.requests_to("/slow")) >= 2 * BUSY)
        first, *_ = receiver.requests_to("/slow")
        assert king_lead(replicas[0].caller(tenant="slow")).play(0, "2C")["events"]
        (other,) = deliveries(receiver, closed_table(replicas[0], "good"))
        assert other.time < first.time + REPLY_LIMIT - 0.5, "it waited for a slow one to time out"
    finally:
        release.set()
    for table in slow:
        deliveries(receiver, table)


def test_a_webhook_outlives_the_replica_that_ended_the_table(servers, receiver):
    redis = servers.redis()
    victim = servers.replica(redis, **settings(receiver))
    receiver.routes["/orphan"] = lambda _: (503, {}, b"")
    table = closed_table(victim, "orphan")
    deliveries(receiver, table)
    # Until it has stored the retry, the wait would be for its 15 s lease.
    wait_until(lambda: redis.client.hget(webhook_key(table.id), "attempts"))
    victim.kill()
    tried = len(sent(receiver, table))
    del receiver.routes["/orphan"]
    servers.replica(redis, **settings(receiver))
    requests = deliveries(receiver, table, tried + 1)
    assert len({request.headers["webhook-id"] for request in requests}) == 1


def test_a_replica_without_the_setting_ends_tables_with_their_webhooks(
    servers, replicas, receiver, redis
):
    outdated = servers.replica(redis, API_KEYS=settings(receiver)["API_KEYS"])
    (request,) = deliveries(receiver, closed_table(outdated, "good"))
    assert Webhook(secret("good")).verify(request.body, request.headers)
    assert not redis.client.exists(webhook_key(closed_table(outdated, "plain").id))


@pytest.mark.parametrize("tenant", ["flaky", "moved"])
def test_a_failure_or_a_redirect_is_tried_again_ever_later(
    replicas, receiver, undeliverable, tenant
):
    first, second, third, *_ = deliveries(receiver, undeliverable[tenant], 3)
    for again in (second, third):
        assert again.headers["webhook-id"] == first.headers["webhook-id"]
        assert Webhook(secret(tenant)).verify(again.body, again.headers) == json.loads(first.body)
    assert third.time - second.time > 3, "the first pause is about 2 s, and each is twice the last"
    assert receiver.requests_to("/elsewhere") == []
    for replica in replicas:
        assert secret(tenant).removeprefix("whsec_") not in replica.logs()


def test_a_webhook_is_given_up_after_three_days_and_no_sooner(replicas, redis):
    def aged(hours):
        table = closed_table(replicas[0], "dead")
        redis.client.hincrby(webhook_key(table.id), "time", -hours * 3_600_000)
        return table

    def said_of(table):
        lines = [line for replica in replicas for line in log_lines(replica)]
        return [line["message"] for line in lines if line.get("tableId") == table.id]

    def is_owed(table):
        queued = redis.client.zscore(outbox_key(shard_of(table.id), "dead"), table.id)
        return bool(queued or redis.client.exists(webhook_key(table.id)))

    younger, older = aged(71), aged(72)
    wait_until(lambda: not is_owed(older))
    assert said_of(older).count("Gave up on a webhook") == 1
    # The first attempt may have come before it was aged.
    wait_until(lambda: len(said_of(younger)) >= 2, interval=0.1)
    assert set(said_of(younger)) == {"A webhook was not delivered"}
    assert is_owed(younger)
