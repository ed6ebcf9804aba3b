"""A live session, whichever transport carries it."""

import asyncio
from functools import partial
from typing import Protocol

from google.protobuf.message import DecodeError
from msgspec import Struct

from cardtable.errors import Reason, Refusal, invalid
from cardtable.runtime.access.credentials import acting_as
from cardtable.runtime.calls import Calls
from cardtable.runtime.commands.moves import Moves
from cardtable.runtime.commit.loop import Repeat
from cardtable.runtime.commit.receipts import move_key
from cardtable.runtime.support import metrics
from cardtable.runtime.support.error_reporting import as_refusal
from cardtable.runtime.support.tasks import Tasks
from cardtable.runtime.support.tracing import Trace
from cardtable.runtime.watching.streams import Stream, Streams
from cardtable.tables.callers import Caller
from cardtable.wire.gen import session_pb2 as pb
from cardtable.wire.outbound.problems import problem
from cardtable.wire.values.moves import read_session_move
from cardtable.wire.values.text import LONGEST_ID
from cardtable.wire.values.times import timestamp

START_DEADLINE = 10.0
MOST_UNANSWERED = 64


class Peer(Protocol):
    @property
    def writable(self) -> bool:
        """False while the transport's buffer is full."""

    def send(self, message: bytes) -> None:
        """Send a serialized SessionResponse."""

    def end(self, refusal: Refusal | None) -> None:
        """Called once. None is a normal end."""


class SessionDeps(Struct, frozen=True):
    """The parts of the service that sessions use."""

    streams: Streams
    calls: Calls
    moves: Moves
    tasks: Tasks


class Session:
    def __init__(self, deps: SessionDeps, peer: Peer, caller: Caller | None) -> None:
        self._deps = deps
        self._peer = peer
        self._caller = caller
        self._stream: Stream | None = None
        self._started = self._closed = False
        # Messages are handled in order, except that a held move lets the next one through.
        self._waiting: list[pb.SessionRequest] = []
        self._ahead: object = None
        """The message that the waiting ones are behind."""
        self._in_hand = 0
        self._deciding = 0
        self._accepted: list[str] = []
        self._unseen: list[bytes] = []
        """Events of accepted moves, which the watcher did not have when they were made."""
        self._refusals: list[bytes] = []
        late = invalid("start", f"Send start within {START_DEADLINE:g} seconds of connecting")
        self._deadline = asyncio.get_running_loop().call_later(START_DEADLINE, self._end, late)

    def receive(self, data: bytes) -> None:
        """Take a serialized SessionRequest."""
        if self._closed:
            return
        try:
            self._waiting.append(self._read(data))
        except Refusal as refusal:
            self._end(refusal)
        else:
            self._in_hand += 1
            self._let_pass(None)

    def drained(self) -> None:
        """The peer is writable again."""
        self._flush()

    def close(self, refusal: Refusal | None = None) -> None:
        """The peer is gone, or its transport has refused it. Moves already sent are still made."""
        if not self._closed:
            self._closed = True
            self._deadline.cancel()
            if self._stream:
                self._stream.close()
            metrics.count_call("Session", refusal)

    def _read(self, data: bytes) -> pb.SessionRequest:
        try:
            request = pb.SessionRequest.FromString(data)
        except DecodeError:
            raise invalid("kind", "This message is not a SessionRequest in binary") from None
        kind = request.WhichOneof("kind")
        if self._started == (kind == "start"):
            raise invalid("start", "The first message of a session, and no other, must be start")
        if kind is None:
            raise invalid("kind", "This message has neither a move nor a renewal")
        if self._in_hand + len(self._accepted) + len(self._refusals) >= MOST_UNANSWERED:
            raise Refusal(
                Reason.RATE_LIMITED,
                f"A session may have {MOST_UNANSWERED} messages unanswered: read the answers",
                limit="unansweredMessages",
            )
        self._started = True
        return request

    def _let_pass(self, message: object) -> None:
        """Begin the next message, if this is the one that it is waiting for."""
        if self._ahead is not message:
            return
        self._ahead = None
        if self._waiting:
            request = self._waiting.pop(0)
            if request.HasField("move"):
                self._ahead = move = request.move
                self._deps.tasks.start(self._move(move))
            else:
                self._ahead = request
                self._deps.tasks.start(self._sign_in(request))

    async def _sign_in(self, request: pb.SessionRequest) -> None:
        try:
            if self._stream:
                await self._renew(self._stream, request.renewal.token)
            elif not self._closed:
                await self._start(request.start)
        except Exception as error:
            self._end(as_refusal(error))
        finally:
            self._let_pass(request)
            self._in_hand -= 1
        self._flush()

    async def _start(self, start: pb.SessionStart) -> None:
        streams, caller = self._deps.streams, self._caller
        if start.credential or caller is None:
            caller = await streams.credentials.identify(start.credential, None)
        caller = acting_as(caller, start.player_id or None)
        self._deadline.cancel()
        if not self._closed:
            self._stream = streams.open(caller, start.table_id, start.cursor, self._flush)

    async def _renew(self, stream: Stream, token: str) -> None:
        caller = await self._deps.streams.credentials.identify(token, None)
        before = stream.caller
        if caller.is_portal or before.is_portal:
            raise invalid("renewal", "Only a player token can be renewed, and only by another")
        if (caller.tenant, caller.player_id) != (before.tenant, before.player_id):
            raise Refusal(Reason.BAD_CREDENTIAL, "The new token is for another player")
        if not self._closed:
            stream.act_as(caller)

    async def _move(self, message: pb.SessionMove) -> None:
        self._deciding += 1
        request_id = message.request_id
        try:
            if stream := self._stream:
                trace = Trace(request_id[:LONGEST_ID])
                await self._deps.calls.run("SessionMove", stream.caller, trace, self._make, message)
                if request_id:
                    self._accepted.append(request_id)
                    stream.watcher.has_news = True
        except Refusal as refusal:
            answer = pb.SessionRefusal(request_id=request_id, problem=problem(refusal))
            self._refusals.append(pb.SessionResponse(refusal=answer).SerializeToString())
        finally:
            self._let_pass(message)
            self._deciding -= 1
            self._in_hand -= 1
        self._flush()

    async def _make(self, caller: Caller, message: pb.SessionMove) -> None:
        stream = self._stream
        assert stream is not None
        stream.from_now = False
        request = read_session_move(message)
        key = move_key(caller, message.request_id, request)
        on_hold = partial(self._on_hold, message)
        outcome = await self._deps.moves.make(caller, stream.table_id, key, request, on_hold)
        if stream.watcher.cursor != outcome.snapshot.cursor:
            self._deps.streams.feeds.refresh(stream.table_id)
            if not isinstance(outcome, Repeat):
                self._unseen += outcome.events

    def _on_hold(self, message: pb.SessionMove, held: bool) -> None:
        self._let_pass(message)
        self._deciding += -1 if held else 1
        self._flush()

    def _flush(self) -> None:
        """Send whatever is due."""
        stream, peer, accepted = self._stream, self._peer, self._accepted
        if stream is None or self._closed:
            return
        try:
            # A move is answered in the update that has its events, so each waits for the other.
            if self._deciding or not peer.writable or (accepted and stream.is_catching_up):
                stream.require_unbroken()
                if not peer.writable:
                    return
            elif update := stream.take():
                if accepted:
                    self._accepted = []
                if unseen := self._unseen:
                    self._unseen = []
                    if not set(unseen) <= set(update.events):
                        update.events, update.reset = (), True  # A failover has undone the move.
                peer.send(update.in_session(accepted))
            while self._refusals and stream.has_begun:
                peer.send(self._refusals.pop(0))
            if stream.is_over and not (self._in_hand or self._accepted):
                self._end(None)
            elif stream.needs_heartbeat:
                stream.needs_heartbeat = False
                beat = pb.SessionHeartbeat(server_time=timestamp(self._deps.streams.clock.now()))
                peer.send(pb.SessionResponse(heartbeat=beat).SerializeToString())
        except Exception as error:
            self._end(as_refusal(error))

    def _end(self, refusal: Refusal | None) -> None:
        if not self._closed:
            self.close(refusal)
            self._peer.end(refusal)
