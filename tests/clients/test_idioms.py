"""What belongs to one language: subscriptions and signals in TypeScript, threads in Python."""

import pickle
import queue
import shutil
import sys
import threading
from pathlib import Path

import pytest

from cardtable_client import AsyncPlayer, AsyncPortal, Player, Portal
from tests.clients.kit import create, fails, run
from tests.support.replica import api_key
from tests.support.waiting import PATIENCE, wait_until


def test_typescript(node_project, replicas):
    script = shutil.copy(Path(__file__).with_name("subscription.test.mjs"), node_project)
    run("node", script, SERVER=replicas[0].http_url, API_KEY=api_key())


@pytest.fixture
def client(replicas):
    with Portal(f"http://{replicas[0].grpc_address}", api_key()) as portal:
        yield portal


@pytest.mark.parametrize("twins", [(Portal, AsyncPortal), (Player, AsyncPlayer)])
def test_the_blocking_and_async_classes_have_the_same_methods(twins):
    blocking, awaited = ([name for name in dir(twin) if name[0] != "_"] for twin in twins)
    assert blocking == awaited


def test_closing_a_client_closes_its_sessions_and_ends_their_threads(client):
    table = create(client)
    before = set(threading.enumerate())
    ann = client.act_as("ann")
    sessions = [client.follow(table), ann.follow(table)]
    for session in sessions:
        next(session)
    client.close()
    assert [session.state for session in sessions] == ["closed", "closed"]
    wait_until(lambda: set(threading.enumerate()) <= before)
    with fails("CLOSED"):
        ann.get_table(table)


def test_a_program_that_closes_nothing_still_exits(client, replicas):
    script = f"""
from cardtable_client import Player
token = lambda: {client.issue_token("ann")!r}
print(next(Player("http://{replicas[0].grpc_address}", token).follow({create(client).id!r})).reset)
"""
    assert run(sys.executable, "-c", script) == "False\n"


def test_on_state_cannot_deadlock_the_client(client):
    table = create(client)
    errors = queue.SimpleQueue()

    def call_the_client(*_):
        try:
            client.get_table(table)
        except RuntimeError as error:
            errors.put(error)

    client.follow(table, on_state=call_the_client)
    assert "on_state cannot call" in str(errors.get(timeout=PATIENCE))


def test_an_error_survives_pickling(client):
    with fails("INVALID_REQUEST") as caught:
        create(client, deal_count=99)
    assert vars(pickle.loads(pickle.dumps(caught.value))) == vars(caught.value)
