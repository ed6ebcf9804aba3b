"""Several batches on one connection. The test plays Redis, so it decides when each is answered."""

import asyncio
import contextlib

import hiredis
import pytest
from redis.exceptions import ConnectionError, ReadOnlyError, TimeoutError

from cardtable.store.connection import pipeline
from cardtable.store.connection.pipeline import CommitWait, NotSafeYet, Pipeline
from cardtable.store.connection.urls import read_redis_url
from tests.support.waiting import PATIENCE

ROOM = 3


class Line:
    """A pipeline, and the far end of its connection."""

    def __init__(self):
        self.pipeline = None
        self.writers = []
        self._commands = asyncio.Queue()

    async def serve(self, reader, writer):
        self.writers.append(writer)
        parser = hiredis.Reader(encoding="utf-8")
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while data := await reader.read(1 << 16):
                parser.feed(data)
                while command := parser.gets():
                    if command[0] == "CLIENT":
                        writer.write(b"+OK\r\n")
                    else:
                        self._commands.put_nowait(command[0])

    async def hears(self, *names):
        heard = [await asyncio.wait_for(self._commands.get(), PATIENCE) for _ in names]
        assert heard == list(names)

    async def sends(self, name, **options):
        reply = self.pipeline.call((name,), **options)
        await self.hears(*["ASKING"] * options.get("asking", False), name)
        return reply

    async def holds_back(self, name, **options):
        """A call that is given up while it is still held back is never sent."""
        reply = self.pipeline.call((name,), **options)
        for _ in range(10):
            await asyncio.sleep(0)
        reply.cancel()

    def answers(self, *replies):
        self.writers[-1].write("".join(f"{reply}\r\n" for reply in replies).encode())


@pytest.fixture
async def connect(monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH_SPACING", 1e-9)  # So any Redis counts as distant.
    monkeypatch.setattr(pipeline, "MOST_IN_FLIGHT", ROOM)
    monkeypatch.setattr(pipeline, "REPLY_LIMIT", PATIENCE)
    async with contextlib.AsyncExitStack() as stack:

        async def connect(wait=CommitWait.NONE):
            line = Line()
            server = await asyncio.start_server(line.serve, "127.0.0.1")
            stack.callback(server.close)
            url = read_redis_url(f"redis://127.0.0.1:{server.sockets[0].getsockname()[1]}")
            line.pipeline = Pipeline(url.connection(url.seeds[0]), wait)
            stack.push_async_callback(line.pipeline.close)
            first = await line.sends("FIRST")
            line.answers("+OK")
            await first
            return line

        yield connect


async def test_batches_leave_without_waiting_and_each_call_gets_its_own_reply(connect):
    line = await connect()
    one, given_up = await line.sends("ONE"), await line.sends("TWO")
    three = await line.sends("THREE", asking=True)
    given_up.cancel()
    await line.holds_back("NO-ROOM")
    four = line.pipeline.call(("FOUR",))
    line.answers(":1")
    await line.hears("FOUR")
    line.answers(":2", "+OK", ":3", ":4")
    assert await asyncio.gather(one, three, four) == [1, 3, 4]


async def test_a_near_redis_gets_one_batch_at_a_time(connect, monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH_SPACING", PATIENCE)
    line = await connect()
    one = await line.sends("ONE")
    await line.holds_back("NO-ROOM")
    line.answers(":1")
    assert await one == 1
    await line.sends("TWO")
    line.answers(":2")


async def test_a_lost_connection_fails_what_is_unanswered_and_sends_none_of_it_again(connect):
    line = await connect()
    answered, *lost = [await line.sends(name) for name in ("ONE", "TWO", "THREE")]
    line.answers(":1")
    line.writers[0].close()
    assert await answered == 1
    for reply in lost:
        with pytest.raises(ConnectionError):
            await reply
    after = await line.sends("AFTER")
    line.answers(":4")
    assert (await after, len(line.writers)) == (4, 2)


async def test_a_late_batch_fails_those_behind_it_and_ends_the_connection(connect):
    line = await connect()
    line.pipeline._reply_limit = 0.2
    late = line.pipeline.call(("LATE",))
    await asyncio.sleep(0)
    line.pipeline._reply_limit = PATIENCE
    behind = line.pipeline.call(("BEHIND",))
    await line.hears("LATE", "BEHIND")
    for reply in (late, behind):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(reply, PATIENCE / 2)
    after = await line.sends("AFTER")
    line.answers(":3")
    assert (await after, len(line.writers)) == (3, 2)


@pytest.mark.parametrize("replicas", [0, 1])
async def test_nothing_follows_a_wait_until_it_is_answered(connect, replicas):
    line = await connect(CommitWait.REPLICA)
    read, commit = await line.sends("READ"), await line.sends("COMMIT", confirmed_in=0)
    await line.hears("EVAL", "WAIT")
    await line.holds_back("BEHIND-THE-WAIT")
    after = line.pipeline.call(("AFTER",))
    line.answers(":1", ":2", ":1")
    assert await read == 1
    assert not commit.done()
    line.answers(f":{replicas}")
    await line.hears("AFTER")
    line.answers(":3")
    assert await after == 3
    assert commit.result() == 2 if replicas else isinstance(commit.exception(), NotSafeYet)


async def test_a_demoted_master_is_left_once_it_has_answered_all_that_it_was_sent(connect):
    line = await connect()
    write, read = await line.sends("WRITE"), await line.sends("READ")
    line.answers("-READONLY You can't write against a read only replica.")
    with pytest.raises(ReadOnlyError):
        await write
    again = line.pipeline.call(("AGAIN",))
    await line.holds_back("NOT-TO-THE-REPLICA")
    line.answers(":2")
    await line.hears("AGAIN")
    assert len(line.writers) == 2
    line.answers(":3")
    assert await asyncio.gather(read, again) == [2, 3]


async def test_closing_fails_every_batch(connect):
    line = await connect()
    replies = [await line.sends(name) for name in ("ONE", "TWO")]
    await line.pipeline.close()
    assert all(isinstance(reply.exception(), ConnectionError) for reply in replies)
