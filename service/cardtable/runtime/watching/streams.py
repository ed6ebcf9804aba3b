"""What a watch and a live session share: a caller following a table until something ends it."""

import asyncio
import gc
from collections.abc import Callable

from cardtable.errors import Refusal
from cardtable.runtime.access.credentials import Credentials
from cardtable.runtime.access.limits import Admission
from cardtable.runtime.support import metrics
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import shutting_down
from cardtable.runtime.watching.feeds import Feeds, Watcher
from cardtable.tables.callers import Caller
from cardtable.wire.outbound.replies import Update
from cardtable.wire.values.cursors import read_cursor

# A stream that has been quiet for a whole tick gets a heartbeat, so within two.
TICK = 5.0


class Stream:
    """`wake` is called whenever `take` may have something new to say."""

    def __init__(
        self, owner: "Streams", caller: Caller, table_id: str, cursor: str, wake: Callable[[], None]
    ) -> None:
        self.caller = caller
        self.table_id = table_id
        self.has_begun = False
        self.from_now = not cursor
        """The first update is to have no events, even if some come before it is taken."""
        self.is_over = False
        """The table has ended, and the last update has been taken."""
        self.needs_heartbeat = False
        self.watcher = Watcher(read_cursor(cursor), wake)
        self._owner = owner
        self._seats_checked: object = None
        """Only a change of seats, or of the caller, can change who may see a table."""
        self._quiet = False
        self._expiry: asyncio.TimerHandle | None = None

    @property
    def is_catching_up(self) -> bool:
        return self._owner.feeds.is_catching_up(self.table_id)

    def require_unbroken(self) -> None:
        if self.watcher.error:
            raise self.watcher.error.with_traceback(None)

    def take(self) -> Update | None:
        """The next update, if there is one. Raises the refusal that ends the stream."""
        watcher = self.watcher
        if watcher.error:
            self.require_unbroken()
        snapshot = watcher.snapshot
        if snapshot is None or not watcher.has_news:
            return None
        table = snapshot.table
        if table.seats is not self._seats_checked:
            self.caller.require_sight(table)
            self._seats_checked = table.seats
        if self.from_now:
            watcher.events, watcher.reset, self.from_now = (), False, False
        now = self._owner.clock.now()
        update = Update(snapshot.views, self.caller, now, watcher.events, watcher.reset)
        if watcher.reset:
            metrics.RESETS.inc()
        watcher.events, watcher.reset, watcher.has_news = (), False, False
        self.has_begun, self._quiet, self.needs_heartbeat = True, False, False
        self.is_over = table.ending is not None
        return update

    def act_as(self, caller: Caller) -> None:
        self.caller, self._seats_checked = caller, None
        self._stop_expiry()
        if caller.expire_time is not None:
            delay = self._owner.clock.seconds_until(caller.expire_time)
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
        self._owner.forget(self)

    def _check_credential(self) -> None:
        try:
            self._owner.credentials.require_still_valid(self.caller)
        except Refusal as refusal:
            self.fail(refusal)

    def _stop_expiry(self) -> None:
        if self._expiry:
            self._expiry.cancel()


class Streams:
    def __init__(
        self, feeds: Feeds, admission: Admission, credentials: Credentials, clock: Clock
    ) -> None:
        self.feeds = feeds
        self.credentials = credentials
        self.clock = clock
        self._admission = admission
        self._open: set[Stream] = set()
        self._closed_lately = 0
        self._closing = False

    def open(self, caller: Caller, table_id: str, cursor: str, wake: Callable[[], None]) -> Stream:
        if self._closing:
            raise shutting_down()
        stream = Stream(self, caller, table_id, cursor, wake)
        self._admission.open_stream(caller)
        try:
            self.feeds.add(table_id, stream.watcher)
        except Refusal:
            self._admission.close_stream(caller)
            raise
        self._open.add(stream)
        stream.act_as(caller)
        return stream

    def forget(self, stream: Stream) -> None:
        if stream in self._open:
            self._open.remove(stream)
            self._closed_lately += 1
            self._admission.close_stream(stream.caller)
            self.feeds.remove(stream.table_id, stream.watcher)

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
