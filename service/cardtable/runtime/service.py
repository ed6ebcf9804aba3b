"""All that the adapters see of the runtime."""

from collections.abc import Awaitable, Callable
from functools import partial

from google.protobuf.message import Message

from cardtable.errors import Refusal
from cardtable.runtime.access.credentials import Credentials
from cardtable.runtime.access.limits import Admission
from cardtable.runtime.calls import Calls
from cardtable.runtime.commands.moves import Moves
from cardtable.runtime.rpcs import Rpcs
from cardtable.runtime.support import metrics
from cardtable.runtime.support.store_health import StoreHealth
from cardtable.runtime.support.tracing import Trace
from cardtable.runtime.watching.session import Peer, Session
from cardtable.runtime.watching.streams import Streams
from cardtable.runtime.watching.watch import Watch
from cardtable.tables.callers import Caller
from cardtable.wire.encoding.pieces import Encoding
from cardtable.wire.gen.service_pb2 import WatchTableRequest


class Service:
    def __init__(
        self,
        rpcs: Rpcs,
        calls: Calls,
        moves: Moves,
        streams: Streams,
        new_session: Callable[[Peer, Caller | None], Session],
        credentials: Credentials,
        admission: Admission,
        health: StoreHealth,
    ) -> None:
        self.draining = False
        self.session = new_session
        self._rpcs = rpcs
        self._calls = calls
        self._moves = moves
        self._streams = streams
        self._credentials = credentials
        self._admission = admission
        self._health = health

    def authenticate(self, credential: str, player_id: str | None = None) -> Awaitable[Caller]:
        return self._credentials.identify(credential, player_id)

    def admit(self, caller: Caller, size: int) -> None:
        """Apply the limits to a call or a watch. It comes before parsing, which is work too."""
        self._admission.admit(caller, size)

    def call(
        self, rpc: str, caller: Caller, request: Message, trace: Trace, encoding: Encoding
    ) -> Awaitable[bytes]:
        """The reply to a unary RPC that has been admitted. Raises nothing but a Refusal."""
        answer = partial(self._rpcs.answer, rpc, encoding)
        return self._calls.run(rpc, caller, trace, answer, request)

    def count_refusal(self, rpc: str, refusal: Refusal) -> None:
        """For a request that an adapter refused before it became a call."""
        metrics.count_call(rpc, refusal)

    def watch(self, caller: Caller, request: WatchTableRequest) -> Watch:
        return Watch(self._streams, caller, request)

    async def ready(self) -> bool:
        return not self.draining and await self._health.check()

    def end_streams_and_holds(self) -> None:
        self._streams.shut_down()
        self._moves.shut_down()
