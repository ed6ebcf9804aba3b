"""Faults of a replica. Each takes the next one in turn."""

import asyncio
import random
import time
from datetime import datetime
from pathlib import Path

import psutil
import pytest

from tests.chaos.faults.effects import await_sign, growth, require
from tests.chaos.play.crowd import PATIENCE
from tests.chaos.stage import log_lines


def faketime_library():
    places = ("lib/*/faketime", "lib*/faketime", "local/lib/faketime")
    for place in places:
        for path in Path("/usr").glob(f"{place}/libfaketime.so.1"):
            return str(path)
    return pytest.skip("needs libfaketime, which is not under /usr/lib")


def faked_time(**variables):
    """The environment in which libfaketime moves a process's time of day, and no other clock."""
    return variables | {
        "LD_PRELOAD": faketime_library(),
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }


async def kill_replica(stage):
    """A replica is killed"""
    replica = await make_busy(stage, stage.next_replica())
    broken = growth(stage.crowd.stream_ends, "BROKEN")
    replica.kill()
    await stage.crowd.play_resumes()
    require(broken(), "of a broken stream")
    await asyncio.to_thread(replica.start)


async def pause_replica(stage):
    """A replica is paused and resumed"""
    replica = await make_busy(stage, stage.next_replica())
    replica.pause()
    # Some pauses outlast a lease on a timer, and some a client's patience.
    await asyncio.sleep(stage.plan.some_time(2.5, 6))
    is_stopped = psutil.Process(replica.pid).status() == psutil.STATUS_STOPPED
    replica.resume()
    require(is_stopped, "that the process stopped")


async def restart_replica(stage):
    """A replica is restarted"""
    await restart(stage, stage.next_replica())


async def skew_clock(stage):
    """A replica's clock is a minute off"""
    replica = stage.replicas[1]
    skew = -60 if replica.env.get("FAKETIME") == "+60" else 60
    replica.env |= faked_time(FAKETIME=f"{skew:+}")
    await restart(stage, replica)
    request = {"game": "GAME_KING"}
    match = await stage.crowd.create(request, at=replica)
    logged = datetime.fromisoformat(log_lines(replica)[-1]["time"]).timestamp()
    require(abs(logged - time.time() - skew) < 20, "of the wrong time in its log")
    await stage.crowd.close_table(match)
    await make_busy(stage, replica)


async def restart(stage, replica):
    await make_busy(stage, replica)
    # A table of its own, since those in play may all end while the replica drains.
    match = await stage.crowd.create({"game": "GAME_KING"})
    watcher = match.add(route=match.route_to(replica))
    await await_sign(lambda: watcher.is_connected, "of a stream")
    told = growth(stage.crowd.stream_ends, "SHUTTING_DOWN")
    status = await asyncio.to_thread(replica.stop)
    if status != 0:
        stage.crowd.surprise("", f"a replica exited with {status}")
    await await_sign(told, "of SHUTTING_DOWN")
    await stage.crowd.close_table(match)
    await asyncio.to_thread(replica.start)


async def make_busy(stage, replica):
    """Wait until the replica has its share of streams, and is taking moves."""

    async def has_work():
        moves = await stage.metric(replica, "cardtable_calls_total", rpc="SessionMove", result="OK")
        return moves and await stage.metric(replica, "cardtable_streams") >= 4

    deadline = time.monotonic() + PATIENCE
    while not await has_work():
        require(time.monotonic() < deadline, "that the replica has clients")
        clients = [client for match in stage.crowd.in_play for client in match.tasks]
        for client in random.sample(clients, len(clients) // 4):
            client.hang_up()
        await asyncio.sleep(0.2)
    await stage.crowd.rush()
    return replica
