"""One admitted call. Its messages are bytes, so that parsing them and its refusals are ours."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any, TypeAlias

from starlette.types import Receive, Scope, Send

from cardtable.api import calls
from cardtable.api.http.rest import json_fields
from cardtable.errors import Refusal
from cardtable.runtime.service import Service
from cardtable.runtime.support.tracing import Trace
from cardtable.tables.callers import Caller
from cardtable.wire.encoding.descriptors import Rpc
from cardtable.wire.encoding.json_in_text import check_depth
from cardtable.wire.encoding.pieces import BINARY, Encoding


class Call:
    def __init__(
        self,
        service: Service,
        rpc: Rpc,
        caller: Caller,
        trace: Trace,
        encoding: Encoding,
        admitted_bytes: int,
    ) -> None:
        self.has_begun = False
        """From then on, the service counts how the call ends."""
        self._service = service
        self._rpc = rpc
        self._caller = caller
        self._trace = trace
        self._encoding = encoding
        self._admitted_bytes = admitted_bytes

    async def answer(self, message: bytes) -> bytes:
        request, name = self._begin(message), self._rpc.name
        return await self._service.call(name, self._caller, request, self._trace, self._encoding)

    async def updates(self, message: bytes) -> AsyncGenerator[bytes]:
        with self._service.watch(self._caller, self._begin(message)) as watch:
            async for news in watch:
                # Neither protocol has a heartbeat, and a proxy cuts off a reply that is silent.
                if update := news or watch.unchanged():
                    yield update.binary() if self._encoding is BINARY else update.json()

    def refused(self, error: Exception) -> Refusal:
        return calls.refused(self._service, self._rpc.name, error)

    def _begin(self, message: bytes) -> Any:
        """The request."""
        if len(message) > self._admitted_bytes:  # It came compressed.
            self._service.admit(self._caller, len(message))
        if self._encoding is BINARY:
            request = calls.parse(self._rpc.request, message)
        else:
            check_depth(message)
            request = self._rpc.request(**json_fields(self._rpc, message, self._caller))
        self.has_begun = True
        return request


Protocols: TypeAlias = Callable[[Call | Refusal, Scope, Receive, Send], Awaitable[None]]
"""Speaks Connect and gRPC-Web for a call, or for one that was refused before it was read."""
