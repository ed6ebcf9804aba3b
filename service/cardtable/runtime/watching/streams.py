"""What a watch and a live session share: a caller following a table until something ends it."""

import asyncio
import gc
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from cardtable.errors import Refusal
from cardtable.runtime.access.credentials import Credentials
from cardtable.runtime.access.limits import EVENTS_A_CALL, Admission
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import shutting_down
from cardtable.runtime.watching.feeds import Feeds, Watcher
from cardtable.tables.callers import Caller, no_such_table
from cardtable.tables.table import Table
from cardtable.wire.outbound.compact import Compactor
from cardtable.wire.outbound.events import Events
from cardtable.wire.outbound.replies import Update
from cardtable.wire.values.cursors import Cursor, read_cursor

# A stream that has been quiet for a whole tick gets a heartbeat, so within two.
TICK = 5.0


class Presence(Protocol):
    def enter(self, table_id: str, player_id: str) -> None: ...

    def leave(self, table_id: str, player_id: str) -> None: ...


class StreamDeps(NamedTuple):
    """The parts of the service that streams use."""

    feeds: Feeds
    admission: Admission
    credentials: Credentials
    clock: Clock
    presence: Presence


class Stream:
    """`wake` is called whenever `take` may have something new to say."""

    def __init__(
        self,
        deps: StreamDeps,
        caller: Caller,
        table_id: str,
        cursor: str,
        compact: bool,
        wake: Callable[[], None],
        on_close: Callable[["Stream"], None],
    ) -> None:
        self._feeds, self._admission, self._credentials, self._clock, self._presence = deps
        self.caller = caller
        self.table_id = table_id
        self.has_begun = False
        self.is_over = False
        """The table has ended, and the last update has been taken."""
        self.needs_heartbeat = False
        """Whoever sends the reader a sign of life clears this."""
        self.watcher = Watcher(read_cursor(cursor), wake)
        self._on_close = on_close
        self._make_update = Compactor().update if compact else Update
        self._present: str | None = None
        """The player whose presence this stream shows, at a table that tracks it."""
        self._from_now = not cursor
        """The first update is to have no events, even if some come before it is taken."""
        self._quiet = False
        self._expiry: asyncio.TimerHandle | None = None

    @property
    def is_catching_up(self) -> bool:
        return self._feeds.is_catching_up(self.table_id)

    def keep_first_events(self) -> None:
        """For a caller who moves before the first update, which must then show the move."""
        self._from_now = False

    def catch_up_to(self, cursor: Cursor) -> bool:
        """Whether the stream is at this cursor. If it is not, it reads the log."""
        if self.watcher.cursor == cursor:
            return True
        self._feeds.refresh(self.table_id)
        return False

    def take(self, expected: Events = (), *, even_unchanged: bool = False) -> Update | None:
        """The next update, if there is one. Raises the refusal that ends the stream.

        It is a reset unless it has the `expected` events, since a failover may have undone them.
        """
        watcher = self.watcher
        if watcher.error:
            raise watcher.error.with_traceback(None)
        snapshot = watcher.snapshot
        if snapshot is None or not (watcher.has_news or even_unchanged):
            return None
        if not self.caller.may_see(snapshot.table):
            raise no_such_table()
        if not self.has_begun:
            self._show_presence(snapshot.table)
        events, reset = watcher.events, watcher.reset
        if self._from_now:
            events, reset, self._from_now = (), False, False
        if expected and not set(expected) <= set(events):
            events, reset = (), True
        if reset:
            metrics.RESETS.inc()
        elif len(events) >= EVENTS_A_CALL:
            self._admission.owe(self.caller, len(events) // EVENTS_A_CALL)
        watcher.events, watcher.reset, watcher.has_news = (), False, False
        self.has_begun, self._quiet, self.needs_heartbeat = True, False, False
        self.is_over = snapshot.table.ending is not None
        return self._make_update(snapshot.views, self.caller, self._clock.now(), events, reset)

    def act_as(self, caller: Caller) -> None:
        self.caller = caller
        self._stop_expiry()
        if caller.expire_time is not None:
            delay = self._clock.seconds_until(caller.expire_time)
            self._expiry = asyncio.get_running_loop().call_later(delay, self._check_credential)

    def tick(self) -> None:
        self._check_credential()
        if self._quiet:
            self.needs_heartbeat = True
            self.watcher.wake()
        self._quiet = self.has_begun

    def fail(self, refusal: Refusal) -> None:
        self.watcher.error = refusal
        self.watcher.wake()

    def close(self) -> None:
        self._stop_expiry()
        if self._present:
            self._presence.leave(self.table_id, self._present)
            self._present = None
        self._on_close(self)

    def _show_presence(self, table: Table) -> None:
        player_id = self.caller.player_id
        if table.settings.track_presence and player_id and not (table.ending or self._present):
            self._present = player_id
            self._presence.enter(self.table_id, player_id)

    def _check_credential(self) -> None:
        try:
            self._credentials.require_still_valid(self.caller)
        except Refusal as refusal:
            self.fail(refusal)

    def _stop_expiry(self) -> None:
        if self._expiry:
            self._expiry.cancel()


class Streams:
    def __init__(self, deps: StreamDeps) -> None:
        self._deps = deps
        self._feeds = deps.feeds
        self._admission = deps.admission
        self._open: set[Stream] = set()
        self._closed_lately = 0
        self._closing = False

    def open(
        self, caller: Caller, table_id: str, cursor: str, compact: bool, wake: Callable[[], None]
    ) -> Stream:
        if self._closing:
            raise shutting_down()
        stream = Stream(self._deps, caller, table_id, cursor, compact, wake, self._forget)
        self._admission.open_stream(caller)
        try:
            self._feeds.add(table_id, stream.watcher)
        except Refusal:
            self._admission.close_stream(caller)
            raise
        self._open.add(stream)
        stream.act_as(caller)
        return stream

    def _forget(self, stream: Stream) -> None:
        if stream in self._open:
            self._open.remove(stream)
            self._closed_lately += 1
            self._admission.close_stream(stream.caller)
            self._feeds.remove(stream.table_id, stream.watcher)

    def __iter__(self) -> Iterator[Stream]:
        return iter(self._open)

    def tick(self) -> None:
        for stream in tuple(self._open):
            stream.tick()

    def collect_closed(self) -> None:
        """Free closed streams, which are old reference cycles that Python may leave for hours.

        A full collection costs in proportion to the open streams, so it waits for as many to close.
        """
        if self._closed_lately > len(self._open):
            self._closed_lately = 0
            gc.collect()

    def shut_down(self) -> None:
        self._closing = True
        for stream in tuple(self._open):
            stream.fail(shutting_down())
