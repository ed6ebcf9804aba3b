"""Redis's clock jumps, for a moment or for good. Minutes pass here without being waited for."""

import time
from types import SimpleNamespace

import pytest

from cardtable.runtime.jobs import timers
from cardtable.runtime.support import clock
from cardtable.store.connection.client import Client
from cardtable.store.keys import SHARDS
from tests.support.in_memory import eventually
from tests.support.tables import SASAKKI, STEADY, kinds, seconds

MINUTE, HOUR, DAY = 60, 3600, 24 * 3600
LASTING = 5 * MINUTE
JUMPS = [-8 * DAY, -120, 120, 8 * DAY]


class World:
    """The true time, and how far Redis's clock and the replicas' machines' clocks are from it."""

    def __init__(self, memory, monkeypatch):
        self.redis_error = self.machine_error = self.skipped = 0
        self.replicas = []
        self._memory = memory

        async def redis_time(client, shard=0):
            await client.call(shard, ("PING",))
            return (self.now() + self.redis_error) * 1000

        machine = SimpleNamespace(
            time=lambda: self.now() + self.machine_error,
            monotonic=lambda: time.monotonic() + self.skipped,
        )
        monkeypatch.setattr(clock, "time", machine)
        monkeypatch.setattr(Client, "time", redis_time)
        monkeypatch.setattr(timers, "SWEEP_INTERVAL", 0.1)
        monkeypatch.setattr(timers, "PAUSE", 1000)

    def now(self):
        return time.time() + self.skipped

    async def start(self, **settings):
        self.replicas.append(await self._memory.replica(**settings))
        return self.replicas[-1]

    def stop_all(self, *, stopped_for):
        self.replicas.clear()
        self.skipped += stopped_for

    async def jump(self, redis_error):
        self.redis_error = redis_error
        await self.wait(0)

    async def wait(self, duration):
        """Have every replica check Redis, as often as matters, while this many seconds pass."""
        while True:
            step = min(duration, 20)
            self.skipped, duration = self.skipped + step, duration - step
            # Twice, since the first may only join a check that was under way.
            for replica in self.replicas * 2:
                assert await replica.service.ready()
            if not duration:
                return

    async def errors(self, table_id):
        """How far each replica's time is from the truth, in whole seconds."""
        views = [await view(replica, table_id) for replica in self.replicas]
        return [round(seconds(seen["serverTime"]) - self.now()) for seen in views]


@pytest.fixture
def world(memory, monkeypatch):
    return World(memory, monkeypatch)


async def view(replica, table_id):
    return (await replica.portal.call("GetTable", tableId=table_id))["table"]


async def events(replica, table_id):
    return (await replica.portal.call("ListEvents", tableId=table_id))["events"]


async def swept(replica):
    """Wait until sweeps that began after now have done their work."""
    enough = len(replica.client.sent) + 4 * len(SHARDS)

    async def is_done():
        return len(replica.client.sent) > enough

    await eventually(is_done)


def about(*errors):
    return pytest.approx(errors, abs=1)


@pytest.mark.parametrize("jump", JUMPS)
async def test_a_jump_is_ignored_by_every_replica_until_it_has_lasted(world, jump):
    table_id = await (await world.start()).portal.new_table()
    await world.start()
    await world.jump(jump)
    await world.wait(MINUTE)
    world.machine_error = jump  # Not even the newcomer's own clock is right.
    await world.start()
    await world.wait(LASTING - MINUTE - 30)
    assert await world.errors(table_id) == about(0, 0, 0)
    await world.wait(MINUTE)
    assert await world.errors(table_id) == about(jump, jump, jump)


async def test_each_jump_must_last_by_itself(world):
    table_id = await (await world.start()).portal.new_table()
    for jump in (8 * DAY, 0, 8 * DAY, -120, DAY):
        await world.jump(jump)
        await world.wait(LASTING - MINUTE)
        assert await world.errors(table_id) == about(0)


@pytest.mark.parametrize("jump", [-8 * DAY, -120, HOUR, 8 * DAY])
@pytest.mark.parametrize("noticed", [False, True], ids=["unnoticed", "noticed"])
async def test_a_replica_that_starts_alone_during_a_jump_keeps_its_tokens(world, jump, noticed):
    first = await world.start()
    table_id = await first.portal.new_table()
    ann = await first.portal.with_token("ann", ttl="600s")
    world.redis_error = jump
    if noticed:
        await world.wait(0)
    world.stop_all(stopped_for=30)
    second = await world.start()
    assert await world.errors(table_id) == about(0)
    assert await ann.at(second).call("GetTable", tableId=table_id)


@pytest.mark.parametrize("machine_error", [-MINUTE, MINUTE, 8 * DAY])
@pytest.mark.parametrize("stopped_for", [30, DAY])
async def test_a_wrong_machine_clock_does_not_set_the_time(world, machine_error, stopped_for):
    table_id = await (await world.start()).portal.new_table()
    world.stop_all(stopped_for=stopped_for)
    world.machine_error = machine_error
    await world.start()
    assert await world.errors(table_id) == about(0)


async def test_a_replica_whose_machine_was_suspended_follows_the_others(world):
    table_id = await (await world.start()).portal.new_table()
    sleeper = await world.start()
    sleeper.service._health._clock._offset -= HOUR * 1000  # Its monotonic clock stood still.
    await world.wait(0)
    assert await world.errors(table_id) == about(0, 0)


async def live_and_ended_tables(replica):
    live, ended = [await replica.portal.new_table() for _ in range(2)]
    await replica.portal.call("CloseTable", tableId=ended)
    return live, ended


async def are_untouched(replica, live, ended):
    await swept(replica)
    statuses = [(await view(replica, table_id))["status"] for table_id in (live, ended)]
    return statuses == ["TABLE_STATUS_READY", "TABLE_STATUS_ABANDONED"]


async def test_nothing_is_abandoned_or_erased_until_a_step_forward_has_lasted(world):
    replica = await world.start(jobs=True)
    live, ended = await live_and_ended_tables(replica)
    played = await replica.portal.new_table(timing={"turnTimeout": "3600s"})
    await replica.portal.call("Deal", tableId=played)
    await world.jump(8 * DAY)
    await world.wait(LASTING - 30)
    assert await are_untouched(replica, live, ended)

    # The service's time steps. Those who are still playing have time to show it.
    await world.wait(MINUTE)
    assert await are_untouched(await world.start(jobs=True), live, ended)
    await world.wait(LASTING)

    async def has_expired():
        is_erased = await replica.portal.attempt("GetTable", tableId=ended) == "TABLE_NOT_FOUND"
        return is_erased and "result" in await view(replica, live)

    await eventually(has_expired)
    assert kinds(await events(replica, played))[-2:] == ["dealt", "clockRestarted"]


async def test_when_all_clocks_jump_and_all_replicas_restart_nothing_is_lost(world):
    tables = await live_and_ended_tables(await world.start())
    world.stop_all(stopped_for=10)
    world.redis_error = world.machine_error = 8 * DAY
    replica = await world.start(jobs=True)
    await world.wait(LASTING - MINUTE)
    assert await are_untouched(replica, *tables)
    await world.jump(0)
    assert await world.errors(tables[0]) == about(0)
    await world.wait(2 * LASTING)
    assert await are_untouched(replica, *tables)


@pytest.mark.parametrize("jump", [-120, -8 * DAY])
async def test_tables_go_on_when_the_time_has_stepped_back(world, jump):
    replica = await world.start(jobs=True)
    portal = replica.portal
    await world.jump(jump)
    await world.wait(LASTING - 10)
    bots = await portal.new_table(SASAKKI, [STEADY] * 4, {"botDelay": "30s"})
    person = await portal.new_table(timing={"turnTimeout": "30s"})
    dealing = await portal.new_table(timing={"autoDeal": "30s"})
    filling = await portal.new_table(seats=["ann"], timing={"botFill": "30s"})
    for table_id in (bots, person):
        await portal.call("Deal", tableId=table_id)
    await world.wait(15)
    assert await world.errors(bots) == about(jump)

    async def is_rewound():
        return kinds(await events(replica, person))[-1] == "clockRestarted"

    await eventually(is_rewound)
    await swept(replica)
    seen = await view(replica, person)
    assert seconds(seen["deadline"]) - seconds(seen["serverTime"]) <= 30
    await world.wait(35)

    async def have_moved_on():
        last = [kinds(await events(replica, table_id))[-1] for table_id in (bots, dealing)]
        is_full = (await view(replica, filling))["status"] == "TABLE_STATUS_READY"
        return last[0] != "dealt" and last[1] == "dealt" and is_full

    await eventually(have_moved_on)


async def test_a_clock_restarted_after_a_step_forward_comes_back_with_the_time(world):
    replica = await world.start(jobs=True)
    table_id = await replica.portal.new_table(timing={"turnTimeout": "3600s"})
    await replica.portal.call("Deal", tableId=table_id)
    await world.jump(8 * DAY)
    await world.wait(LASTING + 30)

    async def was_restarted(times):
        return kinds(await events(replica, table_id)).count("clockRestarted") == times

    await eventually(lambda: was_restarted(1))
    await world.jump(0)
    assert await world.errors(table_id) == about(0)
    await eventually(lambda: was_restarted(2))
    seen = await view(replica, table_id)
    assert seconds(seen["deadline"]) - seconds(seen["serverTime"]) <= HOUR


async def test_the_idle_limit_spares_a_table_whose_turn_clock_is_running(world):
    replica = await world.start(jobs=True, IDLE_LIMIT="60s")
    timed = await replica.portal.new_table(timing={"turnTimeout": "600s"})
    untimed = await replica.portal.new_table()
    for table_id in (timed, untimed):
        await replica.portal.call("Deal", tableId=table_id)
    await world.wait(120)

    async def has_ended():
        return "result" in await view(replica, untimed)

    await eventually(has_ended)
    await swept(replica)
    assert (await view(replica, timed))["status"] == "TABLE_STATUS_PLAYING"
