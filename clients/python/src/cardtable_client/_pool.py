"""The connection that a client's calls share."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from ._channels import Address, Channel, Metadata
from ._errors import CardTableError


class Pool:
    """Opens a channel when first needed, and another when that one seems dead."""

    def __init__(self, address: Address, stack: Callable[[Address], Channel]) -> None:
        self.address = address
        self.stack = stack
        self._current: Channel | None = None
        self._calls = Counter[Channel]()

    def open(self) -> Channel:
        return self.stack(self.address)

    async def call(self, rpc: str, request: Message, metadata: Metadata, timeout: float) -> Any:
        channel = self._current = self._current or self.open()
        self._calls[channel] += 1
        try:
            return await channel.call(rpc, request, metadata, timeout)
        except CardTableError as error:
            # gRPC would keep to a silent connection, or to a replica that is stopping.
            if error.reason in ("UNREACHABLE", "SHUTTING_DOWN") and channel is self._current:
                self._current = None
            raise
        finally:
            self._calls[channel] -= 1
            await self._close_if_unused(channel)

    async def close(self) -> None:
        channel, self._current = self._current, None
        if channel:
            await self._close_if_unused(channel)

    async def _close_if_unused(self, channel: Channel) -> None:
        if channel is not self._current and not self._calls[channel]:
            del self._calls[channel]
            await channel.close()
