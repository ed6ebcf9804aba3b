"""Calls made inside this process, with a tenant's own authority."""

from typing import Any, NamedTuple

from google.protobuf.message import Message

from cardtable.runtime.service import Service
from cardtable.runtime.support.tracing import Trace
from cardtable.tables.callers import Caller
from cardtable.wire.encoding.pieces import BINARY
from cardtable.wire.gen import service_pb2


class Portal(NamedTuple):
    service: Service
    tenant: str
    request_id: str

    async def call(self, rpc: str, request: Message, player_id: str | None = None) -> Any:
        caller = Caller(self.tenant, is_portal=True, player_id=player_id)
        self.service.admit(caller, 0)
        reply = await self.service.call(rpc, caller, request, Trace(self.request_id), BINARY)
        return getattr(service_pb2, f"{rpc}Response").FromString(reply)
