"""Callers with no credential, who send one of the stage's own replicas a bounded flood."""

import asyncio
import contextlib

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest

from tests.api import floods
from tests.chaos.faults.effects import require, sparing_the_honest
from tests.chaos.faults.replicas import make_busy

MOST_GROWTH = 100 * floods.MB
PROBE = b"GET /healthz HTTP/1.1\r\nhost: cardtable\r\n\r\n"
UNFINISHED_HEAD = b"GET /docs HTTP/1.1\r\nhost: cardtable\r\nx-padding: " + b"x" * 60_000
WATCH = "/grpc.health.v1.Health/Watch"


async def flood_http(stage):
    """Strangers pipeline 17 MB of probes, and leave 2,000 requests and WebSockets unfinished"""

    def send(replica, stack):
        port = replica.http_port
        stack.enter_context(floods.flood(port, 1, PROBE * 400_000))
        stack.enter_context(floods.flood(port, 1_500, UNFINISHED_HEAD))
        frame = floods.websocket_frame(60_000, 59_000)
        stack.enter_context(floods.flood(port, 500, frame, first=floods.WEBSOCKET_UPGRADE))

    await _flood(stage, send)


async def flood_grpc(stage):
    """Strangers open 500 gRPC health watches, each with a name that unpacks to 1 MB"""

    def send(replica, stack):
        request = HealthCheckRequest(service="x" * 1_000_000).SerializeToString()
        gzip = grpc.Compression.Gzip
        stack.enter_context(floods.grpc_flood(replica, WATCH, 500, request, compression=gzip))

    await _flood(stage, send)


async def _flood(stage, send):
    replica = await make_busy(stage, stage.next_replica())
    async with sparing_the_honest(stage):
        with floods.Growth(replica) as memory, contextlib.ExitStack() as stack:
            await asyncio.to_thread(send, replica, stack)
            await asyncio.sleep(stage.plan.some_time(1, 3))
            await stage.crowd.play_resumes()
        if memory.peak > floods.MEMORY_CAP:
            await asyncio.to_thread(replica.start)  # It was killed, to spare the machine.
    require(memory.peak, "that the replica felt it")
    if memory.peak > MOST_GROWTH:
        stage.crowd.spoil(f"strangers cost a replica {memory.peak / floods.MB:.0f} MB")
