"""Deliveries to receivers that misbehave, on a real Redis and a clock that the tests move."""

import asyncio
import contextlib
import re
import ssl
from email.utils import formatdate

import pytest

from cardtable.runtime.jobs.webhooks.deliveries import FORGET_TENANT_AFTER, Deliveries
from cardtable.runtime.jobs.webhooks.pacing import GIVE_UP_AFTER, HOUR, LONGEST_PAUSE, MINUTE
from cardtable.runtime.jobs.webhooks.sender import Sender
from cardtable.runtime.jobs.webhooks.tenants import ANNOUNCEMENT_LASTS, WebhookTenants
from cardtable.runtime.support.http_clients import HttpClients
from cardtable.store.keys import outbox_key
from cardtable.store.tables import Webhook
from tests.api.test_listening import write_certificate
from tests.store.stores import connected, contents, creation
from tests.support.topologies import Single

START = 1_800_000_000_000
SHARD = 3


def reply(status=200, body=b"thanks", **headers):
    fields = {"content_length": len(body)} | headers
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items())
    return f"HTTP/1.1 {status} Whatever\r\n{lines}\r\n".encode() + body


class Receiver:
    """Keeps connections open. `answer` is a reply's bytes, or a function of the stream's writer."""

    def __init__(self):
        self.answer = reply()
        self.requests = 0
        self.writers = []

    async def serve(self, reader, writer):
        self.writers.append(writer)
        with contextlib.suppress(OSError, EOFError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                self.requests += 1
                self.answer(writer) if callable(self.answer) else writer.write(self.answer)


class Bench:
    """The clock and the background tasks of one replica, which has the address of acme."""

    is_set = True
    steps_back = unsettled = 0

    def __init__(self, store, redis, sender):
        self.store, self.redis, self.time, self._started = store, redis, START, []
        self.deliveries = Deliveries(["acme"], sender, store.outbox, self, self)

    def now(self):
        return self.time

    def settled_now(self):
        return self.time - self.unsettled

    def start(self, work):
        self._started.append(asyncio.create_task(work))

    async def sweep(self, *, after=0):
        self.time += after
        await self.deliveries.sweep(SHARD)
        await asyncio.gather(*self._started)

    async def end_table(self, tenant="acme"):
        made = await self.store.made(creation(SHARD, webhook=Webhook(tenant, b"{}", self.time)))
        await self.store.tables.erase(made.table_id, made.revision)

    def pauses(self, tenant="acme"):
        """How far off each pending webhook's next attempt is."""
        queue = self.redis.master().client.zrange(outbox_key(SHARD, tenant), 0, -1, withscores=True)
        return [time - self.time for _, time in queue]

    def tenants(self, *own):
        return WebhookTenants(own, self.store.outbox, self)


@pytest.fixture(scope="module")
def redis(module_servers):
    return Single(module_servers)


@pytest.fixture
def receiver():
    return Receiver()


@pytest.fixture
async def bench(request, redis, receiver, tmp_path, monkeypatch):
    tls, scheme = None, getattr(request, "param", "http")
    monkeypatch.setenv("no_proxy", "*")
    if scheme == "https":
        certificate, key = write_certificate(tmp_path)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    redis.master().client.flushall()
    server = await asyncio.start_server(receiver.serve, "127.0.0.1", ssl=tls)
    url = f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    sender = Sender({"acme": url}, [("acme", b"secret")], HttpClients())
    async with server, connected(redis.url) as store:
        yield Bench(store, redis, sender)
        await sender.close()
        for writer in receiver.writers:
            writer.transport.abort()
        await asyncio.sleep(0)


@pytest.mark.parametrize("bench", ["http", "https"], indirect=True)
async def test_one_connection_serves_for_successes_and_failures(bench, receiver):
    for status in (200, 500, 200, 200):
        receiver.answer = reply(status)
        await bench.end_table()
        await bench.sweep()
    assert (receiver.requests, len(receiver.writers), len(bench.pauses())) == (4, 1, 1)


@pytest.mark.parametrize(
    "answer",
    [
        reply(body=bytes(1 << 17), content_length=1 << 40),
        reply(body=b"the rest never comes", content_length=100),
        reply(content_encoding="gzip"),
    ],
    ids=["endless", "stalled", "undecodable"],
)
async def test_a_success_stands_whatever_its_body(bench, receiver, answer):
    receiver.answer = answer
    await bench.end_table()
    await bench.sweep()
    assert contents(bench.redis) == {}


@pytest.mark.parametrize("bench", ["https"], indirect=True)
async def test_an_error_of_tls_after_the_handshake_is_a_failure_like_any_other(
    bench, receiver, caplog
):
    def answer_in_plain_text(writer):
        with writer.get_extra_info("socket").dup() as raw:
            raw.send(reply())

    receiver.answer = answer_in_plain_text
    await bench.end_table()
    await bench.sweep()
    assert [record.fields["error"] for record in caplog.records] == ["SSLError"]
    assert 2_000 <= bench.pauses()[0] <= 2_500


async def test_retries_are_spread_out_and_double(bench, receiver):
    receiver.answer = reply(500)
    for _ in range(20):
        await bench.end_table()
    for least in (2_000, 4_000, 8_000):
        await bench.sweep(after=least)
        pauses = bench.pauses()
        assert least <= min(pauses) <= max(pauses) <= least * 1.25
        assert len(set(pauses)) > 10


@pytest.mark.parametrize(
    ("header", "least"),
    [
        ("120", 120_000),
        ("120.5", 120_500),
        (formatdate(START / 1000 + 300, usegmt=True), 300_000),
        ("9" * 30, LONGEST_PAUSE),
        *((no_wait, 2_000) for no_wait in ["0", "-5", "soon", "inf", "nan", formatdate(0)]),
    ],
)
async def test_retry_after_puts_off_the_next_attempt(bench, receiver, header, least):
    receiver.answer = reply(503, retry_after=header)
    await bench.end_table()
    await bench.sweep()
    assert least <= bench.pauses()[0] <= least * 1.25


@pytest.mark.parametrize(
    ("answer", "hold"),
    [
        (reply(500), 0),
        (reply(503), 0),
        (reply(503, retry_after=90), 90_000),
        *((reply(status), 1_000) for status in (429, 502, 504)),
        (reply(410), MINUTE),
    ],
)
async def test_some_answers_hold_back_the_tenants_other_webhooks(bench, receiver, answer, hold):
    receiver.answer = answer
    await bench.end_table()
    await bench.sweep()
    receiver.answer = reply()
    await bench.end_table()
    if hold:
        await bench.sweep(after=hold - 1)
        assert receiver.requests == 1
    await bench.sweep(after=1)
    assert receiver.requests >= 2


async def test_an_address_that_is_gone_is_left_alone_and_loses_nothing(bench, receiver, caplog):
    receiver.answer, minutes_with_attempts = reply(410), []
    for minute in range(130):
        before = receiver.requests
        await bench.end_table()
        await bench.sweep()
        minutes_with_attempts += [minute] * (receiver.requests > before)
        bench.time += MINUTE
    assert minutes_with_attempts == [0, 1, 3, 7, 15, 31, 63, 123]
    assert {(record.levelname, record.fields["tenant"]) for record in caplog.records} == {
        ("ERROR", "acme")
    }
    await bench.deliveries.expire([])
    assert len(bench.pauses()) == 130

    receiver.answer, receiver.requests = reply(), 0
    bench.time += 2 * HOUR
    while bench.pauses():
        await bench.sweep()
    assert receiver.requests == 130


async def test_what_is_held_back_for_three_days_is_given_up_aloud(bench, receiver, caplog):
    receiver.answer = reply(410)
    await bench.end_table()
    await bench.sweep()
    await bench.end_table()
    bench.time += GIVE_UP_AFTER
    await bench.deliveries.expire([])
    assert len(bench.pauses()) == 1
    assert caplog.messages.count("Gave up on a webhook") == 1


async def test_a_replica_knows_of_another_replicas_webhook_until_it_is_withdrawn(bench):
    with_it, without = bench.tenants("globex"), bench.tenants()
    assert "globex" in without, "it has not heard from Redis, so it must assume so"
    await without.visit(SHARD)
    assert "globex" not in without
    for _ in range(3):
        await with_it.visit(SHARD)
        await without.visit(SHARD)
        bench.time += ANNOUNCEMENT_LASTS - 1
        assert "globex" in without
        assert "initech" not in without
    bench.time += 1
    assert "globex" not in without


async def test_webhooks_that_no_replica_can_send_wait_three_days_and_leave_nothing(bench):
    await bench.tenants("removed").visit(SHARD)
    for tenant in ["removed", "guessed", "elsewhere"] * 110:
        await bench.end_table(tenant)

    async def pending_after(time):
        bench.time = START + time
        await bench.tenants("elsewhere").visit(SHARD)
        await bench.deliveries.expire(["guessed", "elsewhere"])
        return [len(bench.pauses(tenant)) for tenant in ("removed", "guessed", "elsewhere")]

    assert await pending_after(GIVE_UP_AFTER - 1) == [110, 110, 110]
    assert await pending_after(GIVE_UP_AFTER + 1) == [0, 0, 110]
    bench.time += FORGET_TENANT_AFTER + 1
    await bench.deliveries.expire([])
    assert contents(bench.redis) == {}


async def test_a_step_forward_that_has_not_lasted_gives_nothing_up(bench, receiver):
    receiver.answer = reply(500)
    await bench.end_table()
    await bench.end_table("globex")
    bench.unsettled = 2 * GIVE_UP_AFTER
    await bench.sweep(after=bench.unsettled)
    await bench.deliveries.expire(["globex"])
    assert (receiver.requests, len(bench.pauses()), len(bench.pauses("globex"))) == (1, 1, 1)


async def test_a_step_back_delays_no_webhook(bench, receiver):
    receiver.answer = reply(429, retry_after=60)
    await bench.end_table()
    await bench.sweep()
    receiver.answer = reply()
    bench.steps_back += 1
    await bench.sweep(after=-8 * 24 * HOUR)
    assert (receiver.requests, bench.pauses()) == (2, [])
