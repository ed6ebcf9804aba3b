"""Every transport, and which one the next client gets."""

import random

from tests.chaos.transports.calls import Connect, GrpcCalls, GrpcWeb, Rest
from tests.chaos.transports.sessions import GrpcSession, JsonWebSocket, WebSocket

RELEASED = (WebSocket, GrpcSession, Rest, GrpcCalls)
TRANSPORTS = (*RELEASED, JsonWebSocket, Connect, GrpcWeb)


def mixture(kinds, websockets):
    """Endless shuffled rounds, each with so many WebSockets and one of every other kind.

    The others cost several times the CPU of a WebSocket.
    """
    each_round = [*kinds, *[WebSocket] * (websockets - 1)]
    while True:
        yield from random.sample(each_round, len(each_round))
