"""A Python session that a program walks away from gives its stream back."""

import asyncio
import contextlib
import gc
import sys

import pytest

from cardtable_client import AsyncPortal, Player, Portal
from tests.clients.kit import ROOT, create, run
from tests.support.replica import api_key
from tests.support.waiting import PATIENCE, wait_until


class States(list):
    def __call__(self, state, _):
        self.append(state)

    async def reach(self, state):
        async with asyncio.timeout(PATIENCE):
            while state not in self:  # noqa: ASYNC110 (a plain list, which threads also use)
                await asyncio.sleep(0.005)


async def breaks(client, table, states):
    async for _ in client.follow(table, on_state=states):
        break


async def raises(client, table, states):
    try:
        async for _ in client.follow(table, on_state=states):
            raise KeyError
    except KeyError as error:
        return error


async def times_out(client, table, states):
    try:
        async with asyncio.timeout(None) as limit:
            async for _ in client.follow(table, on_state=states):
                limit.reschedule(0)
    except TimeoutError as error:
        return error


async def reads_once(client, table, states):
    assert (await anext(client.follow(table, on_state=states))).table.id == table


async def is_cancelled(client, table, states):
    async def loop():
        session = client.follow(table, on_state=states)
        async for _ in session:
            pass

    task = asyncio.create_task(loop())
    await states.reach("live")
    task.cancel()
    return task


async def keeps_it(client, table, states):
    """A session that the program still holds outlives its loops."""
    session = client.follow(table, on_state=states)

    async def loop():
        async for _ in session:
            pass

    async for _ in session:
        break
    for wait in (loop(), anext(session)):
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(wait, 0.01)
    dealt = await client.deal(table)
    assert (await anext(session)).events == dealt.events
    assert states == ["live"]


async def main(server, table):
    """grpc.aio keeps to one event loop in a process, so these run in a process of their own."""
    gc.disable()
    async with AsyncPortal(server, api_key()) as client:
        for leave in (breaks, raises, times_out, reads_once, is_cancelled, keeps_it):
            print(leave.__name__, file=sys.stderr)
            # The error or the task is kept, as a log or a list of tasks would keep it.
            _kept = await leave(client, table, states := States())
            await states.reach("closed")


@pytest.fixture(scope="module")
def replica(module_servers, shared_redis):
    return module_servers.replica(shared_redis, PLAYER_STREAMS=1)


@pytest.fixture
def client(replica):
    with Portal(f"http://{replica.grpc_address}", api_key()) as portal:
        yield portal


def test_leaving_an_async_loop_in_any_way_closes_the_session(replica, client):
    call = f"main('http://{replica.grpc_address}', {create(client).id!r})"
    script = f"from tests.clients.faults.test_leaks import *; asyncio.run({call})"
    run(sys.executable, "-Werror", "-c", script, cwd=ROOT)


def test_leaving_a_blocking_loop_frees_the_players_only_stream(replica, client):
    table = create(client)
    gc.disable()
    try:
        with Player(f"http://{replica.grpc_address}", client.issue_token("ann")) as ann:
            for _ in range(3):
                for update in ann.follow(table):
                    assert update.table.id == table.id
                    break
    finally:
        gc.enable()


def test_a_session_that_is_opened_only_for_its_states_stays_open(client):
    table = create(client)
    client.follow(table, on_state=(states := States()))
    wait_until(lambda: states)
    assert states == ["live"]
