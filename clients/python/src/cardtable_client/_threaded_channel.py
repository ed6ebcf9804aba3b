"""The blocking classes' connection, which can live through a fork.

grpc.aio works on only one event loop in a process, and that loop is the user's. So the blocking
client, which has a loop of its own, uses gRPC's threaded stack.
"""

import asyncio
import queue
import threading
from typing import Any

import grpc
from google.protobuf.message import Message

from ._channels import Address, Metadata, Receive, Send
from ._errors import from_rpc, unreachable
from ._forks import hang_up_before_forks, no_fork
from .gen.service_pb2_grpc import CardTableServiceStub
from .gen.session_pb2 import SessionRequest


class ThreadedChannel:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._channel: grpc.Channel | None = None
        self._stub: Any = None
        self._outgoing = queue.SimpleQueue[SessionRequest | None]()

    async def call(self, rpc: str, request: Message, metadata: Metadata, timeout: float) -> Any:
        loop, finished = asyncio.get_running_loop(), asyncio.Event()
        with no_fork:
            call = getattr(self._connect(), rpc).future(request, metadata=metadata, timeout=timeout)
        call.add_done_callback(lambda _: loop.call_soon_threadsafe(finished.set))
        try:
            await finished.wait()
            return call.result()
        except grpc.RpcError as failure:
            raise from_rpc(self._address.target, failure) from None
        finally:
            call.cancel()

    def open_session(self, metadata: Metadata, receive: Receive) -> Send:
        loop, server = asyncio.get_running_loop(), self._address.target
        with no_fork:
            responses = self._connect().Session(iter(self._outgoing.get, None), metadata=metadata)

        def read() -> None:
            error = unreachable(server, "the stream ended early")
            try:
                for response in responses:
                    loop.call_soon_threadsafe(receive, response)
            except grpc.RpcError as failure:
                error = from_rpc(server, failure)
            loop.call_soon_threadsafe(receive, error)

        threading.Thread(target=read, name="cardtable-session", daemon=True).start()
        return self._outgoing.put

    async def close(self) -> None:
        self.hang_up()
        self._outgoing.put(None)

    def hang_up(self) -> None:
        """The next call connects again."""
        with no_fork:
            if self._channel:
                self._channel.close()
            self._channel = self._stub = None

    def _connect(self) -> Any:
        if self._channel is None:
            self._channel = self._address.open(grpc)
            self._stub = CardTableServiceStub(self._channel)
            hang_up_before_forks(self)
        return self._stub
