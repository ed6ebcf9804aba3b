"""Calls, with their retries. Every one is safe to repeat, because each change has a request id."""

import asyncio
import itertools
import time
import uuid
from collections.abc import Awaitable, Callable
from typing import Any

from google.protobuf.message import Message

from ._channels import routing_hint
from ._credential import Credential
from ._errors import CardTableError, closed, invalid, is_transient, unreachable
from ._pool import Pool
from ._retry import ATTEMPT, backoff
from .gen import service_pb2


class Transport:
    def __init__(
        self, pool: Pool, credential: Credential, timeout: float, parent: "Transport | None" = None
    ) -> None:
        if not timeout > 0:
            raise invalid("timeout", "timeout must be a number of seconds above zero")
        self.pool = pool
        self.credential = credential
        self.timeout = timeout
        self.server = pool.address.target
        # A player made by `act_as` borrows the portal's connection, and closes with the portal.
        self._lineage = [self, parent] if parent else [self]
        self._closers: set[Callable[[], Awaitable[None]]] = set()
        self.closed = False

    def check_open(self) -> None:
        if any(transport.closed for transport in self._lineage):
            raise closed("client")

    def adopt(self, close: Callable[[], Awaitable[None]]) -> None:
        for transport in self._lineage:
            transport._closers.add(close)

    def disown(self, close: Callable[[], Awaitable[None]]) -> None:
        for transport in self._lineage:
            transport._closers.discard(close)

    async def close(self) -> None:
        self.closed = True
        await asyncio.gather(*(close() for close in tuple(self._closers)))
        if self._lineage == [self]:
            await self.pool.close()

    async def call(self, rpc: str, **fields: Any) -> Any:
        request_type = getattr(service_pb2, f"{rpc}Request")
        if "request_id" in request_type.DESCRIPTOR.fields_by_name:
            fields["request_id"] = fields.get("request_id") or uuid.uuid4().hex
        try:
            return await self._retry(rpc, _build(request_type, fields))
        except CardTableError as error:
            error.request_id = fields.get("request_id")
            raise

    async def _retry(self, rpc: str, request: Message) -> Any:
        deadline = time.monotonic() + self.timeout
        renewed = may_have_landed = False
        hint = routing_hint(getattr(request, "table_id", ""))
        for failures in itertools.count():
            secret = ""
            try:
                secret = await self.secret(deadline)
                self.check_open()
                limit = min(ATTEMPT, deadline - time.monotonic())
                metadata = self.credential.metadata(secret) + hint
                return await self.pool.call(rpc, request, metadata, limit)
            except CardTableError as error:
                # A deletion erases its own receipt, so this is how a repeat of one succeeds.
                if may_have_landed and (rpc, error.reason) == ("DeleteTable", "TABLE_NOT_FOUND"):
                    return None
                if not renewed and self.credential.may_cure(error):
                    self.credential.discard(secret)
                    renewed = True
                    continue
                pause = backoff(failures)
                if not is_transient(error) or time.monotonic() + pause >= deadline:
                    raise
                may_have_landed = True
            await asyncio.sleep(pause)
        return None

    async def secret(self, deadline: float) -> str:
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                return await self.credential.get()
        except TimeoutError:
            raise CardTableError("TOKEN_UNAVAILABLE", "The token function took too long") from None

    def unreachable(self, why: str) -> CardTableError:
        return unreachable(self.server, why)


def _build(request_type: Callable[..., Message], fields: dict[str, Any]) -> Message:
    """One field at a time, because protobuf's own errors often leave out which it was."""
    request = request_type()
    for name, value in fields.items():
        try:
            request.MergeFrom(request_type(**{name: value}))
        except (TypeError, ValueError, AttributeError) as cause:
            raise invalid(name, f"Bad value for {name}: {cause}") from None
    return request
