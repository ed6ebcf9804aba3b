"""The paths that a move can take: the peers, and cardtable's transports and deployments."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path
from typing import NamedTuple

from bench.load.peers import PEER_NAMES, peer
from bench.load.tables import CardtableLoad, Load
from bench.rig.servers import balancer, cardtable


class Way(NamedTuple):
    """One way of playing on cardtable."""

    player: str = "websocket_compact"
    game: str = "king"
    replicas: int = 1
    spread: bool = False
    """Whether a table's players are on different replicas."""
    behind_haproxy: bool = False
    redis_delay: float = 0


BASELINE, STORING_PEER = "boardgame.io", "boardgame.io_postgresql"
COMPACT, ROUTED = "websocket_compact", "websocket_routed"
DISTANT, RECOMMENDED = "websocket_distant_redis", "websocket_haproxy"

# The machine's speed drifts, so paths that are compared run close together.
WAYS = {
    COMPACT: Way(),
    ROUTED: Way(replicas=2),
    DISTANT: Way(redis_delay=0.001),
    RECOMMENDED: Way(replicas=2, behind_haproxy=True),
    "websocket": Way("websocket"),
    "websocket_two_replicas": Way("websocket", replicas=2, spread=True),
    "websocket_sasakki": Way("websocket", game="sasakki"),
    "rest": Way("rest"),
    "grpc_session": Way("grpc_session"),
    "grpc_unary": Way("grpc_unary"),
}
PATHS = (*PEER_NAMES, *WAYS)
MAIN_PATHS = (BASELINE, COMPACT, ROUTED, DISTANT, RECOMMENDED)
"""Those that have a target, or are in the headline."""


def start(path: str, node: str) -> contextlib.AbstractAsyncContextManager[Load]:
    return start_ours(path) if path in WAYS else peer(path, node)


@contextlib.asynccontextmanager
async def start_ours(path: str, python: Path | None = None) -> AsyncIterator[CardtableLoad]:
    way = WAYS[path]
    async with contextlib.AsyncExitStack() as processes:
        stack = await processes.enter_async_context(
            cardtable(way.replicas, python, way.redis_delay)
        )
        if way.behind_haproxy:
            stack.balancer = await processes.enter_async_context(balancer(stack.replicas))
        yield CardtableLoad(stack, way.player, way.game, spread=way.spread)
