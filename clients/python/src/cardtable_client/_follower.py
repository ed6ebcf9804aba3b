"""Keeps one link to a table open: reconnects, resumes from the cursor and renews the token."""

import asyncio
import contextlib
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from google.protobuf.timestamp_pb2 import Timestamp

from ._changes import rebuilt
from ._credential import expiry
from ._errors import CardTableError, from_problem, is_transient
from ._link import Link
from ._outbox import Outbox
from ._retry import backoff
from ._transport import Transport
from ._update import Update, to_update
from .gen.session_pb2 import SessionRenewal, SessionRequest, SessionStart, SessionUpdate
from .gen.table_pb2 import Table

# A link that lasted this many seconds was no failure, so the back-off starts afresh.
STEADY = 5.0


@dataclass(eq=False, repr=False)
class Follower:
    transport: Transport
    outbox: Outbox
    table_id: str
    cursor: str
    silence: float
    on_live: Callable[[], None]
    on_lost: Callable[[CardTableError], None]
    on_update: Callable[[Update], None]
    _clock_offsets: deque[float] = field(default_factory=lambda: deque(maxlen=4))
    _held: Table = field(default_factory=Table)
    _token: str = ""
    _live_since: float | None = None
    _was_live: bool = False

    def server_now(self) -> float:
        # A message's delay only ever makes the server's clock look earlier.
        return time.time() + max(self._clock_offsets.copy(), default=0)

    async def run(self) -> None:
        """Return when the table has ended, or raise what no retry can cure."""
        credential = self.transport.credential
        # A server that never answered is more likely a wrong address than an outage.
        deadline = time.monotonic() + self.transport.timeout
        renewed = False
        failures = 0
        while True:
            try:
                return await self._connect(deadline)
            except CardTableError as error:
                if self._live_since is not None:
                    deadline, renewed = math.inf, False
                    # Keep pauses short on a network that works between its drops.
                    steady = time.monotonic() - self._live_since > STEADY
                    failures = 0 if steady else min(failures, 3)
                pause = backoff(failures)
                if not renewed and credential.may_cure(error):
                    credential.discard(self._token)
                    renewed = True
                elif not is_transient(error) or time.monotonic() + pause >= deadline:
                    raise
                self.on_lost(error)
            failures += 1
            await asyncio.sleep(pause)

    async def _connect(self, deadline: float) -> None:
        self._live_since = None
        self._token = await self.transport.secret(deadline)
        start = SessionStart(table_id=self.table_id, cursor=self.cursor, compact=True)
        link = Link(self.transport, self._token, start)
        renewing: asyncio.Task[None] | None = None
        try:
            while True:
                left = math.inf if renewing else deadline - time.monotonic()
                message = await link.read(min(self.silence, left))
                if message.HasField("update"):
                    if self._update(link, message.update):
                        return
                    renewing = renewing or asyncio.create_task(self._renew(link))
                elif message.HasField("refusal"):
                    refusal = message.refusal
                    self.outbox.refuse(refusal.request_id, from_problem(refusal.problem))
                elif message.HasField("heartbeat"):
                    self._set_clock(message.heartbeat.server_time)
                elif message.HasField("error"):
                    # A balancer may lose the status that follows, and with it the reason.
                    raise from_problem(message.error)
        finally:
            self.outbox.use(None)
            if renewing:
                renewing.cancel()
            await link.close()

    def _update(self, link: Link, message: SessionUpdate) -> bool:
        """Return whether the table has ended."""
        # The program gets a copy of its own, which it is free to change.
        table = self._held = rebuilt(self._held, message)
        message.table.CopyFrom(table)
        is_news = message.events or message.reset or table.cursor != self.cursor
        self.cursor = table.cursor
        self._set_clock(table.server_time)
        if self._live_since is None:
            self._live_since = time.monotonic()
            self.outbox.use(link)
            self.on_live()
        if is_news or not self._was_live:
            self.on_update(to_update(message))
        self._was_live = True
        for request_id in message.request_ids:
            self.outbox.accept(request_id)
        return table.HasField("result")

    def _set_clock(self, server_time: Timestamp) -> None:
        if server_time.seconds:
            self._clock_offsets.append(server_time.ToMilliseconds() / 1000 - time.time())

    async def _renew(self, link: Link) -> None:
        """A minute before the token expires, or halfway there."""
        credential = self.transport.credential
        while credential.renewable and (left := expiry(self._token) - self.server_now()) > 0:
            await asyncio.sleep(max(left - 60, left / 2, 0.25))
            credential.discard(self._token)
            # On a failure the old token still works, and there is time to try again.
            with contextlib.suppress(CardTableError):
                token = await credential.get()
                if token != self._token:
                    link.send(SessionRequest(renewal=SessionRenewal(token=token)))
                self._token = token
