"""Redis's time, and the replicas' agreement on how it relates to the service's time."""

import asyncio
import struct
from typing import NamedTuple

from cardtable.store.connection.client import Client
from cardtable.store.keys import SHARDS, key

CLOCK_KEYS = [key(shard, "clock") for shard in SHARDS]
_FIELD = b"agreement"
_PACKED = struct.Struct(">5q")


class Agreement(NamedTuple):
    """All in milliseconds. The service's time is Redis's plus `correction`."""

    redis_time: int
    """What Redis's clock showed when a replica last confirmed the rest."""
    correction: int = 0
    correction_time: int = 0
    """The service's time when this correction began."""
    step: int = 0
    """How far the service's time itself last jumped."""
    step_time: int = 0
    """Where that jump landed."""

    @property
    def time(self) -> int:
        return self.redis_time + self.correction


async def read_clock(client: Client, shard: int) -> tuple[Agreement | None, float]:
    """The agreement kept in this shard, and the time of the node that has it."""
    # In this order, so that the agreement is never newer than the time.
    kept, time = await asyncio.gather(
        client.call(shard, ("HGET", CLOCK_KEYS[shard], _FIELD)), client.time(shard)
    )
    return Agreement(*_PACKED.unpack_from(kept)) if kept else None, time


async def write_agreement(client: Client, shard: int, agreement: Agreement) -> None:
    """The last writer wins. An outdated agreement shows its age, and its next reader mends it."""
    await client.call(shard, ("HSET", CLOCK_KEYS[shard], _FIELD, _PACKED.pack(*agreement)))
