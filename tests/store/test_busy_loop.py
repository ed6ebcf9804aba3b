"""Time in which this process could not have read a reply is not held against Redis."""

import asyncio
import time

import pytest
from redis.exceptions import TimeoutError

from cardtable.store.connection import pipeline, subscriber
from tests.store.stores import change, connected, creation

LIMIT = 0.5


@pytest.fixture
def proxy(servers, shared_redis, monkeypatch):
    monkeypatch.setattr(pipeline, "REPLY_LIMIT", LIMIT)
    monkeypatch.setattr(subscriber, "PING_INTERVAL", LIMIT)
    return servers.proxy(shared_redis)


def ping(store):
    nodes = store.client.nodes
    return nodes.pipeline(nodes.addresses[0]).call(("PING",))


async def hold_the_loop(times):
    for _ in range(times):
        await asyncio.sleep(0)
        time.sleep(LIMIT * 1.1)  # noqa: ASYNC251 (to block the loop is the point)


async def test_a_reply_that_waited_for_the_loop_is_in_time(proxy):
    async with connected(proxy.url) as store:
        await ping(store)
        reply = ping(store)
        await hold_the_loop(2)
        assert await reply == b"PONG"


async def test_a_silent_redis_is_still_noticed(proxy):
    async with connected(proxy.url) as store:
        await ping(store)
        proxy.stall()
        with pytest.raises(TimeoutError):
            await ping(store)


async def test_the_subscriber_keeps_its_connection(servers, monkeypatch):
    monkeypatch.setattr(subscriber, "PING_INTERVAL", LIMIT)
    redis = servers.redis()
    async with connected(redis.url) as store, connected(redis.url) as other:
        first = await other.made(creation())
        async with store.listening(first.table_id) as next_notice:
            await hold_the_loop(6)
            second = await other.made(change(first))
            _, notice = await next_notice()
            assert notice.revision == second.revision
