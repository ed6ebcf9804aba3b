"""One gRPC connection, as the rest of the client sees it, and the async classes' kind."""

import asyncio
import contextlib
import os
import re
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


def routing_hint(table_id: str) -> Metadata:
    """Lets a balancer keep a table's calls on one replica. gRPC would refuse other text."""
    return (("cardtable-table", table_id),) if re.fullmatch("[!-~]{1,64}", table_id) else ()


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
        self._process = os.getpid()

    async def call(self, rpc: str, request: Message, metadata: Metadata, timeout: float) -> Any:
        if self._process != os.getpid():
            raise CardTableError(
                "CLOSED", "This async client was used before a fork: make a new one in the child"
            )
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
