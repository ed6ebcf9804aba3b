"""One gRPC connection, as the rest of the client sees it, on either of gRPC's two stacks.

grpc.aio works on only one event loop in a process, and that loop is the user's. So the blocking
client, which has a loop of its own, uses gRPC's threaded stack.
"""

import asyncio
import contextlib
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import urlsplit

import grpc
from google.protobuf.message import Message

from ._errors import CardTableError, from_rpc, invalid, unreachable
from .gen.service_pb2_grpc import CardTableServiceStub
from .gen.session_pb2 import SessionRequest, SessionResponse

Metadata = tuple[tuple[str, str], ...]
Receive = Callable[[SessionResponse | CardTableError], None]
Send = Callable[[SessionRequest], None]

# Without this a new channel takes over the old one's connection, even if that has gone silent.
OPTIONS = [("grpc.use_local_subchannel_pool", 1)]


@dataclass(frozen=True)
class Address:
    target: str
    tls: grpc.ChannelCredentials | None

    @classmethod
    def parse(cls, server: str, tls: grpc.ChannelCredentials | None) -> "Address":
        try:
            url = urlsplit(server)
            port = url.port or {"http": 80, "https": 443}[url.scheme]
            usable = url.scheme in ("http", "https") and url.hostname and url.path in ("", "/")
        except (ValueError, KeyError, AttributeError):
            usable = False
        if not usable or "@" in url.netloc:
            raise invalid(
                "server",
                "server must be the gRPC address with no user or path: https://HOST:PORT, "
                "or without TLS, http://HOST:PORT",
            )
        target = url.netloc if url.port else f"{url.netloc}:{port}"
        if url.scheme == "https":
            return cls(target, tls or grpc.ssl_channel_credentials())
        if tls:
            raise invalid("tls", "tls needs an https:// server")
        return cls(target, None)

    def open(self, stack: Any) -> Any:
        if self.tls:
            return stack.secure_channel(self.target, self.tls, OPTIONS)
        return stack.insecure_channel(self.target, OPTIONS)


class Channel(Protocol):
    async def call(self, rpc: str, request: Message, metadata: Metadata, timeout: float) -> Any: ...

    def open_session(self, metadata: Metadata, receive: Receive) -> Send:
        """Start the channel's one stream. The last thing received is why it ended."""

    async def close(self) -> None: ...


class AioChannel:
    def __init__(self, address: Address) -> None:
        self._server = address.target
        self._channel = address.open(grpc.aio)
        self._stub: Any = CardTableServiceStub(self._channel)
        self._tasks: list[asyncio.Task[None]] = []

    async def call(self, rpc: str, request: Message, metadata: Metadata, timeout: float) -> Any:
        try:
            return await getattr(self._stub, rpc)(request, metadata=metadata, timeout=timeout)
        except grpc.RpcError as failure:
            raise from_rpc(self._server, failure) from None

    def open_session(self, metadata: Metadata, receive: Receive) -> Send:
        outgoing = asyncio.Queue[SessionRequest]()
        call = self._stub.Session(metadata=metadata)

        # Given an iterator of requests instead, gRPC leaves its own task waiting on it for ever.
        async def write() -> None:
            with contextlib.suppress(grpc.RpcError, asyncio.InvalidStateError):
                while True:
                    await call.write(await outgoing.get())

        async def read() -> None:
            try:
                async for response in call:
                    receive(response)
            except grpc.RpcError as failure:
                receive(from_rpc(self._server, failure))
            else:
                receive(unreachable(self._server, "the stream ended early"))

        self._tasks = [asyncio.create_task(read()), asyncio.create_task(write())]
        return outgoing.put_nowait

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self._channel.close()


class ThreadedChannel:
    def __init__(self, address: Address) -> None:
        self._server = address.target
        self._channel = address.open(grpc)
        self._stub: Any = CardTableServiceStub(self._channel)
        self._outgoing = queue.SimpleQueue[SessionRequest | None]()
        self._loop = asyncio.get_running_loop()

    async def call(self, rpc: str, request: Message, metadata: Metadata, timeout: float) -> Any:
        finished = asyncio.Event()
        call = getattr(self._stub, rpc).future(request, metadata=metadata, timeout=timeout)
        call.add_done_callback(lambda _: self._loop.call_soon_threadsafe(finished.set))
        try:
            await finished.wait()
            return call.result()
        except grpc.RpcError as failure:
            raise from_rpc(self._server, failure) from None
        finally:
            call.cancel()

    def open_session(self, metadata: Metadata, receive: Receive) -> Send:
        responses = self._stub.Session(iter(self._outgoing.get, None), metadata=metadata)

        def read() -> None:
            error = unreachable(self._server, "the stream ended early")
            try:
                for response in responses:
                    self._loop.call_soon_threadsafe(receive, response)
            except grpc.RpcError as failure:
                error = from_rpc(self._server, failure)
            self._loop.call_soon_threadsafe(receive, error)

        threading.Thread(target=read, name="cardtable-session", daemon=True).start()
        return self._outgoing.put

    async def close(self) -> None:
        self._channel.close()
        self._outgoing.put(None)
