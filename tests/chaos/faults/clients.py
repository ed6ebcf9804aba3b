"""What clients and their networks do wrong."""

import asyncio

from tests.chaos.faults.effects import await_sign, growth, require
from tests.chaos.play.crowd import until
from tests.chaos.play.tables import BOTS
from tests.chaos.transports.kinds import TRANSPORTS
from tests.support.tables import LARGEST_LABELS

STREAMS_A_TABLE = 10
STALLED_MOVES = 400


async def reconnect_storm(stage):
    """HAProxy is killed, and every stream reconnects at once"""
    crowd, count = stage.crowd, stage.plan.storm
    matches, watchers = [], []
    while len(watchers) < count:
        creating = [crowd.create({"game": "GAME_KING"}) for _ in range(10)]
        for match in await asyncio.gather(*creating):
            matches.append(match)
            watchers += [match.add() for _ in range(STREAMS_A_TABLE)]
    await until(lambda: all(watcher.is_connected for watcher in watchers), "the streams to open")

    await crowd.rush()
    broken = growth(crowd.stream_ends, "BROKEN")
    crowd.may_connect.clear()
    stage.balancer.kill()
    await await_sign(lambda: not any(w.is_connected for w in watchers), "that every stream broke")
    require(broken() >= count, "of so many broken streams")
    # Each stream will have missed an event.
    join, replica = BOTS[0] | {"requestId": "first seat"}, stage.next_replica()
    await asyncio.gather(
        *(crowd.call(f"/v1/tables/{match.table_id}/join", join, at=replica) for match in matches)
    )
    await asyncio.to_thread(stage.balancer.start)
    crowd.may_connect.set()
    await until(lambda: all(watcher.is_connected for watcher in watchers), "the streams to resume")
    await asyncio.gather(*map(crowd.close_table, matches))
    await until(lambda: all(match.is_over for match in matches), "the streams to end")


async def stall_readers(stage):
    """Readers stall, on each transport"""
    crowd = stage.crowd
    timing = {"autoDeal": "0s", "botDelay": "0s"}
    # A busy replica merges moves into fewer updates, which must still fill the buffers.
    match = await crowd.create(
        {"game": "GAME_KING", "seats": [BOTS[1]] * 3, "timing": timing, "labels": LARGEST_LABELS}
    )
    # Straight to a replica: the kernel would buffer a whole match between it and HAProxy.
    route = match.route_to(stage.next_replica(), narrow=True)
    stalled, go_on = [match.add(kind=kind, route=route) for kind in TRANSPORTS], asyncio.Event()
    for client in stalled:
        client.stall = go_on
    match.add(kind=TRANSPORTS[0])
    await until(lambda: all(client.is_connected for client in match.tasks), "the streams to open")
    await crowd.call(f"/v1/tables/{match.table_id}/join", BOTS[1] | {"requestId": "last seat"})
    await until(lambda: match.turn_number >= STALLED_MOVES, "a reader that keeps up")
    await crowd.close_table(match)
    go_on.set()
    await until(lambda: match.is_over, "the stalled readers to catch up")
    for client in stalled:
        merged = any(update.reset or len(update.events) > 50 for update in client.stream.updates)
        require(merged, f"that the replica held back updates from {client.stream.name}")


async def cancel_calls(stage):
    """Calls are cancelled at random, and sessions cut with a move under way"""
    crowd = stage.crowd
    cancelled = growth(crowd.cancelled)
    crowd.share_cancelled = 0.3
    await asyncio.sleep(stage.plan.some_time(0.5, 3))
    await await_sign(lambda: cancelled() >= 50, "of 50 cancelled calls")
    crowd.share_cancelled = 0
