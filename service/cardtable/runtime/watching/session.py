"""A live session, whichever transport carries it."""

import asyncio
from collections.abc import Awaitable, Callable
from enum import Enum, auto
from functools import partial
from typing import Protocol, TypeAlias

from google.protobuf.message import DecodeError
from msgspec import Struct

from cardtable.errors import Reason, Refusal, invalid
from cardtable.runtime.access.credentials import Credentials
from cardtable.runtime.access.limits import Admission
from cardtable.runtime.access.mangled_credentials import bare
from cardtable.runtime.calls import Calls
from cardtable.runtime.commit.loop import Outcome, Repeat
from cardtable.runtime.commit.receipts import IdempotencyKey, move_key
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import as_refusal, report_error
from cardtable.runtime.support.tasks import Tasks
from cardtable.runtime.support.tracing import Trace
from cardtable.runtime.watching.acknowledgements import Accepted, Acknowledgements
from cardtable.runtime.watching.inbox import Inbox, Message
from cardtable.runtime.watching.streams import Stream, Streams
from cardtable.tables.callers import Caller
from cardtable.tables.playing import MoveRequest
from cardtable.wire.encoding.pieces import Encoding
from cardtable.wire.gen import session_pb2 as pb
from cardtable.wire.outbound.replies import encoded
from cardtable.wire.values.moves import read_session_move
from cardtable.wire.values.text import LONGEST_ID
from cardtable.wire.values.times import timestamp

START_DEADLINE = 10.0
MOST_UNANSWERED = 64

MakeMove: TypeAlias = Callable[
    [Caller, str, IdempotencyKey, MoveRequest, Callable[[bool], None]], Awaitable[Outcome]
]


class Peer(Protocol):
    encoding: Encoding

    @property
    def writable(self) -> bool:
        """False while the transport's buffer is full."""

    def send(self, message: bytes) -> None:
        """Send a SessionResponse, which is in the peer's encoding."""

    def end(self, refusal: Refusal | None) -> None:
        """Called once. None is a normal end."""


class SessionDeps(Struct, frozen=True):
    """The parts of the service that sessions use."""

    streams: Streams
    credentials: Credentials
    admission: Admission
    calls: Calls
    make_move: MakeMove
    has_receipt: Callable[[str, IdempotencyKey], Awaitable[bool]]
    clock: Clock
    tasks: Tasks


class State(Enum):
    NEW = auto()
    """No message has come yet."""
    STARTING = auto()
    """`start` has come, and its credential is being checked."""
    LIVE = auto()
    """The stream is open."""
    CLOSED = auto()
    """Nothing more is read or sent. Moves that were received are still made."""


class Session:
    def __init__(self, deps: SessionDeps, peer: Peer, caller: Caller | None) -> None:
        """`caller` is whoever the transport has already authenticated."""
        self._deps = deps
        self._peer = peer
        self._transports_caller = caller
        self._inbox = Inbox()
        self._answers = Acknowledgements()
        late = invalid("start", f"Send start within {START_DEADLINE:g} seconds of connecting")
        self._deadline = asyncio.get_running_loop().call_later(START_DEADLINE, self._end, late)
        self._state = State.NEW
        self._stream: Stream | None = None

    def receive(self, data: bytes) -> None:
        """Take a serialized SessionRequest."""
        if self._state is State.CLOSED:
            return
        try:
            request = self._read(data)
        except Refusal as refusal:
            self._end(refusal)
            return
        if self._state is State.NEW:
            self._state = State.STARTING
        self._inbox.add(request, self._begin)

    def drained(self) -> None:
        """The peer is writable again."""
        self._flush()

    def close(self, refusal: Refusal | None = None) -> None:
        """The peer is gone, or its transport has refused it."""
        if self._state is not State.CLOSED:
            self._state = State.CLOSED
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
        if (self._state is State.NEW) != (kind == "start"):
            raise invalid("start", "The first message of a session, and no other, must be start")
        if kind is None:
            raise invalid("kind", "This message has neither a move nor a renewal")
        if len(self._inbox) + len(self._answers) >= MOST_UNANSWERED:
            raise Refusal(
                Reason.RATE_LIMITED,
                f"A session may have {MOST_UNANSWERED} messages unanswered: read the answers",
                limit="unansweredMessages",
            )
        return request

    def _begin(self, message: Message) -> None:
        handle = self._move if message.is_move else self._sign_in
        self._deps.tasks.start(handle(message))

    async def _sign_in(self, message: Message) -> None:
        try:
            if self._stream:
                await self._renew(self._stream, message.request.renewal.token)
            elif self._state is State.STARTING:
                await self._start(message.request.start)
        except Exception as error:
            self._end(as_refusal(error))
        finally:
            self._inbox.finish(message)
        self._flush()

    async def _start(self, start: pb.SessionStart) -> None:
        deps, caller = self._deps, self._transports_caller
        if start.credential or caller is None:
            caller = await deps.credentials.verify(bare(start.credential, "start.credential"))
        caller = await deps.credentials.act_as(caller, start.player_id or None, "start.playerId")
        self._deadline.cancel()
        if self._state is State.STARTING:
            deps.admission.admit(caller)
            if not start.table_id:
                detail = "start.tableId is not set: a hint for a balancer does not replace it"
                raise Refusal(Reason.TABLE_NOT_FOUND, detail)
            self._stream = deps.streams.open(
                caller, start.table_id, start.cursor, start.compact, self._flush
            )
            self._state = State.LIVE

    async def _renew(self, stream: Stream, token: str) -> None:
        before = stream.caller
        self._deps.admission.spend(before, 1)
        # A session outlives an outage of Redis. A ban ends it from outside, as it does any stream.
        caller = await self._deps.credentials.verify(bare(token, "renewal.token"))
        if caller.is_portal or before.is_portal:
            raise invalid("renewal", "Only a player token can be renewed, and only by another")
        if (caller.tenant, caller.person) != (before.tenant, before.person):
            raise Refusal(Reason.BAD_CREDENTIAL, "The new token is for another player")
        if self._state is State.LIVE:
            stream.act_as(caller)

    async def _move(self, message: Message) -> None:
        request_id = message.request.move.request_id
        try:
            if stream := self._stream:
                self._deps.calls.admit("SessionMove", stream.caller)
                trace = Trace(request_id[:LONGEST_ID])
                await self._deps.calls.run("SessionMove", stream.caller, trace, self._make, message)
        except Refusal as refusal:
            self._answers.refuse(request_id, refusal)
        finally:
            self._inbox.finish(message)
        self._flush()

    async def _make(self, caller: Caller, message: Message) -> None:
        deps, stream, move = self._deps, self._stream, message.request.move
        assert stream is not None
        stream.keep_first_events()
        request = read_session_move(move)
        key = move_key(caller, move.request_id, request)
        on_hold = partial(self._on_hold, message)
        outcome = await deps.make_move(caller, stream.table_id, key, request, on_hold)
        shown = stream.catch_up_to(outcome.snapshot.cursor) or isinstance(outcome, Repeat)
        self._answers.accept(Accepted(move.request_id, key), () if shown else outcome.events)

    def _on_hold(self, message: Message, held: bool) -> None:
        self._inbox.set_held(message, held)
        self._flush()

    async def _settle(self, stream: Stream, move: Accepted) -> None:
        try:
            stands = await self._deps.has_receipt(stream.table_id, move.key)
        except Exception as error:
            report_error(error)
            stands = False
        self._answers.settle(move, stands=stands)
        self._flush()

    def _flush(self) -> None:
        """Send whatever is due."""
        stream, peer, answers = self._stream, self._peer, self._answers
        if self._state is not State.LIVE or stream is None:
            return
        try:
            if error := stream.watcher.error:
                raise error.with_traceback(None)
            if not peer.writable:
                return
            # A move is answered in the update that has its events, so each waits for the other.
            if not self._inbox.deciding:
                if answers.accepted or answers.unshown:
                    self._answer(stream)
                elif update := stream.take():
                    peer.send(update.in_session(peer.encoding, ()))
            while answers.refusals and stream.has_begun:
                peer.send(encoded(peer.encoding, answers.refusals.pop(0)))
            if stream.is_over and not (self._inbox or answers):
                self._end(None)
            elif stream.needs_heartbeat:
                stream.needs_heartbeat = False
                beat = pb.SessionHeartbeat(server_time=timestamp(self._deps.clock.now()))
                peer.send(encoded(peer.encoding, pb.SessionResponse(heartbeat=beat)))
        except Exception as error:
            self._end(as_refusal(error))

    def _answer(self, stream: Stream) -> None:
        answers = self._answers
        if stream.is_catching_up:
            return
        if update := stream.take(answers.unshown, even_unchanged=bool(answers.accepted)):
            if update.reset:
                for move in answers.take_in_doubt():
                    self._deps.tasks.start(self._settle(stream, move))
            self._peer.send(update.in_session(self._peer.encoding, answers.take_accepted()))

    def _end(self, refusal: Refusal | None) -> None:
        if self._state is not State.CLOSED:
            self.close(refusal)
            self._peer.end(refusal)
