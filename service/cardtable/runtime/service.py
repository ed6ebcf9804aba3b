"""All that the adapters see of the runtime."""

from collections.abc import Awaitable

from google.protobuf.message import Message

from cardtable.errors import Refusal
from cardtable.runtime.access.credentials import Credentials
from cardtable.runtime.rpcs import Rpcs
from cardtable.runtime.support import metrics
from cardtable.runtime.support.store_health import StoreHealth
from cardtable.runtime.support.tracing import Trace
from cardtable.runtime.watching.session import Peer, Session, SessionDeps
from cardtable.runtime.watching.watch import Watch
from cardtable.tables.callers import Caller
from cardtable.wire.gen.service_pb2 import WatchTableRequest
from cardtable.wire.outbound.replies import Reply


class Service:
    def __init__(
        self, rpcs: Rpcs, deps: SessionDeps, credentials: Credentials, health: StoreHealth
    ) -> None:
        self.draining = False
        self._handlers = rpcs.handlers
        self._deps = deps
        self._credentials = credentials
        self._health = health

    def authenticate(self, credential: str, player_id: str | None = None) -> Awaitable[Caller]:
        return self._credentials.identify(credential, player_id)

    def call(self, rpc: str, caller: Caller, request: Message, trace: Trace) -> Awaitable[Reply]:
        """Answer a unary RPC. Raises nothing but a Refusal."""
        return self._deps.calls.run(rpc, caller, trace, self._handlers[rpc], request)

    def count_refusal(self, rpc: str, refusal: Refusal) -> None:
        """For a request that an adapter refused before it became a call."""
        metrics.count_call(rpc, refusal)

    def watch(self, caller: Caller, request: WatchTableRequest) -> Watch:
        return Watch(self._deps.streams, caller, request.table_id, request.cursor)

    def session(self, peer: Peer, caller: Caller | None) -> Session:
        return Session(self._deps, peer, caller)

    async def ready(self) -> bool:
        return not self.draining and await self._health.check()

    def end_streams_and_holds(self) -> None:
        self._deps.streams.shut_down()
        self._deps.moves.shut_down()
