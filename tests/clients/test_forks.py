"""The Python client in a program that forks. Each scene of forking.py is a process of its own."""

import sys
from pathlib import Path

import pytest

from tests.clients.kit import run
from tests.support.replica import api_key

PROGRAM = Path(__file__).with_name("forking.py")
SCENES = ["used", "pool", "following", "busy", "fetching_a_token", "closed", "with_asyncio"]


def play(python, scene, replica, **env):
    settings = {"SERVER": f"http://{replica.grpc_address}", "API_KEY": api_key()}
    run(python, "-P", PROGRAM, scene, env=env, **settings)


@pytest.mark.parametrize("scene", [*SCENES, "at_rest"])
def test_parent_and_child_both_go_on(replicas, scene):
    play(sys.executable, scene, replicas[0])


def test_with_grpcs_own_fork_support_switched_on(replicas):
    play(sys.executable, "following", replicas[0], GRPC_ENABLE_FORK_SUPPORT="1")


@pytest.mark.parametrize("scene", ["busy", "at_rest"])
def test_with_the_oldest_grpc(lone_python, replicas, scene):
    play(lone_python, scene, replicas[0])
