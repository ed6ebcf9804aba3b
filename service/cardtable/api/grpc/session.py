"""A live session on a two-way gRPC stream."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator

import grpc

from cardtable.api import calls
from cardtable.api.grpc.handlers import Context, GrpcCall, NewCall
from cardtable.api.grpc.stranger import StrangerCall
from cardtable.api.grpc.writer import StreamWriter
from cardtable.errors import Refusal
from cardtable.runtime.service import Service
from cardtable.runtime.support.error_reporting import as_refusal
from cardtable.runtime.watching.session import Session
from cardtable.wire.encoding.descriptors import Rpc
from cardtable.wire.encoding.pieces import BINARY
from cardtable.wire.outbound.problems import session_error

# With this many messages waiting, the session holds its updates back and merges them.
_BACKLOG = 8
# gRPC resets a stream that ends before its client has half-closed, and HAProxy then drops whatever
# came with the reset. This pause lets the last message through, and the client close its side.
_HALF_CLOSE_SECONDS = 0.25


class _Peer:
    """Queues what a session sends, since grpc.aio takes one write at a time."""

    def __init__(self, stranger: StrangerCall) -> None:
        self.writable = True
        self.encoding = BINARY
        self.started = asyncio.Event()
        self.stranger: StrangerCall | None = stranger
        self._waiting: deque[bytes] = deque()
        self._loop = asyncio.get_running_loop()
        self._changed = self._loop.create_future()
        self._ended = False
        self._refusal: Refusal | None = None

    def send(self, message: bytes) -> None:
        if self.stranger and not self._ended:  # Only a session that has started sends anything.
            self.stranger.identified()
            self.stranger = None
            self.started.set()
        self._waiting.append(message)
        if len(self._waiting) >= _BACKLOG:
            self.writable = False
        if not self._changed.done():
            self._changed.set_result(None)

    def end(self, refusal: Refusal | None) -> None:
        if not self._ended:
            self._ended, self._refusal = True, refusal
            if refusal:
                self.send(session_error(refusal).SerializeToString())
            elif not self._changed.done():
                self._changed.set_result(None)

    async def write_all(self, writer: StreamWriter, session: Session) -> Refusal | None:
        """Write until the session has ended, and return why, unless it ended well."""
        while True:
            if self._waiting:
                await writer.write(self._waiting.popleft())
            elif self._ended:
                return self._refusal
            elif not self.writable:
                self.writable = True
                session.drained()
            else:
                self._changed = self._loop.create_future()
                await self._changed


def session_handler(
    service: Service, rpc: Rpc, new_call: NewCall
) -> "grpc.RpcMethodHandler[bytes, bytes]":
    async def read_all(
        call: GrpcCall, peer: _Peer, session: Session, stranger: StrangerCall | None
    ) -> None:
        try:
            if stranger:
                if (data := await stranger.read()) is None:
                    return
                session.receive(data)
                await peer.started.wait()
            # A client that has no more to say still gets its updates.
            while (data := await call.read()) is not None:
                session.receive(data)
        except grpc.aio.BaseError:
            pass  # The call is over, and its handler is about to be cancelled.
        except Exception as error:
            session.close(refusal := as_refusal(error))
            peer.end(refusal)

    async def converse(call: GrpcCall, stranger: StrangerCall) -> Refusal | None:
        peer = _Peer(stranger)
        caller = refusal = None
        try:
            if calls.AUTHORIZATION in call.metadata:
                caller = await call.authenticate(service)
                stranger.identified()
        except Exception as error:
            refusal = as_refusal(error)
        session = service.session(peer, caller)
        if refusal:
            session.close(refusal)
            peer.end(refusal)
        reader = asyncio.create_task(read_all(call, peer, session, None if caller else stranger))
        try:
            async with call.writer() as writer:
                refusal = await peer.write_all(writer, session)
            await asyncio.wait([reader], timeout=_HALF_CLOSE_SECONDS)
        except Exception as error:
            refusal = as_refusal(error)
        finally:
            reader.cancel()
            peer.stranger = None  # Or the closed session would keep the call in memory.
            session.close(refusal)
        return refusal

    async def handle(_: AsyncIterator[bytes], context: Context) -> None:
        call = new_call(context)
        try:
            async with call.as_stranger() as stranger:
                refusal = await converse(call, stranger)
        except Refusal as turned_away:
            refusal = turned_away
        if refusal:
            await call.refuse(refusal)

    return grpc.stream_stream_rpc_method_handler(handle)
