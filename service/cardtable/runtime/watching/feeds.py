"""Bringing each watcher every event of its table, once and in order."""

import asyncio
from collections.abc import Callable, Sequence

from cardtable.errors import Refusal
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.commit.snapshots import Committed, Snapshot
from cardtable.runtime.support import metrics
from cardtable.runtime.support.error_reporting import as_refusal
from cardtable.runtime.support.tasks import Tasks
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.connection.subscriber import Subscriber
from cardtable.store.keys import TABLE_ID
from cardtable.store.notices import Notice
from cardtable.store.tables import event_of, mark_of
from cardtable.tables.callers import no_such_table
from cardtable.wire.outbound.events import Events
from cardtable.wire.packed_log import abridged_mark
from cardtable.wire.values.cursors import Cursor

MOST_EVENTS_BEHIND = 1_000
RETRY_PAUSE = 0.5
CHECK_INTERVAL = 0.25
CHECKS_A_ROUND = 20
"""So a quiet table is read every five seconds, in case a notice was lost."""


class Watcher:
    """What one reader has still to be sent. It is bounded, however long the reader stalls."""

    __slots__ = ("cursor", "error", "events", "has_news", "reset", "snapshot", "wake")

    def __init__(self, cursor: Cursor | None, wake: Callable[[], None]) -> None:
        self.cursor = cursor
        self.wake = wake
        self.snapshot: Snapshot | None = None
        self.events: Events = ()
        self.reset = False
        self.has_news = False
        self.error: Refusal | None = None

    def advance(self, snapshot: Snapshot, events: Events | None) -> None:
        """`events` is None if those that lead to the snapshot cannot be given."""
        if events is None or self.reset or len(self.events) + len(events) > MOST_EVENTS_BEHIND:
            self.events, self.reset = (), True
        else:
            self.events += events
        if snapshot.cursor != self.cursor or self.snapshot is None:
            self.has_news = True
        self.snapshot, self.cursor = snapshot, snapshot.cursor


class Feed:
    """The watchers of one table on this replica."""

    __slots__ = ("active", "catching_up", "stale", "watchers")

    def __init__(self) -> None:
        self.watchers: set[Watcher] = set()
        self.stale = False
        self.catching_up = False
        self.active = True

    def wake(self) -> None:
        for watcher in tuple(self.watchers):
            if watcher.has_news or watcher.error:
                watcher.wake()


class Feeds:
    def __init__(self, repository: TableRepository, subscriber: Subscriber, tasks: Tasks) -> None:
        self._repository = repository
        self._doorbell = subscriber
        self._tasks = tasks
        self._loop = asyncio.get_running_loop()
        self._feeds: dict[str, Feed] = {}
        self._unchecked: list[str] = []
        self._checks = 0

    def add(self, table_id: str, watcher: Watcher) -> None:
        if not TABLE_ID.fullmatch(table_id):
            raise no_such_table()
        if table_id not in self._feeds:
            self._feeds[table_id] = Feed()
            self._doorbell.listen(table_id)
            metrics.WATCHED_TABLES.inc()
        self._feeds[table_id].watchers.add(watcher)
        self.refresh(table_id)

    def remove(self, table_id: str, watcher: Watcher) -> None:
        feed = self._feeds[table_id]
        feed.watchers.remove(watcher)
        if not feed.watchers:
            del self._feeds[table_id]
            self._doorbell.forget(table_id)
            metrics.WATCHED_TABLES.dec()

    def is_catching_up(self, table_id: str) -> bool:
        return self._feeds[table_id].catching_up

    def offer(self, commit: Committed) -> None:
        previous, snapshot, events = commit.previous, commit.snapshot, commit.events
        table_id = snapshot.table.settings.id
        feed = self._feeds.get(table_id)
        if feed is None or not events:
            return
        feed.active = True
        for watcher in feed.watchers:
            if watcher.cursor == previous:
                watcher.advance(snapshot, events)
            elif watcher.cursor != snapshot.cursor:
                self.refresh(table_id)
        # Not at once, so that a burst of notices makes one update.
        self._loop.call_soon(feed.wake)

    def on_notice(self, table_id: str, notice: Notice | None) -> None:
        if table_id not in self._feeds:
            return
        try:
            commit = self._repository.absorb(table_id, notice) if notice else None
        except Exception:
            commit = None  # Reading the table will meet the same fault, and report it.
        if commit:
            self.offer(commit)
        else:
            self.refresh(table_id)

    def refresh(self, table_id: str) -> None:
        """Read the log, for watchers that may have missed something."""
        if feed := self._feeds.get(table_id):
            feed.stale = True
            if not feed.catching_up:
                feed.catching_up = True
                self._tasks.start(self._catch_up(table_id, feed))

    def check_some(self) -> None:
        """Refresh a share of the tables that nothing has been heard of for a round."""
        if self._checks % CHECKS_A_ROUND == 0:
            self._unchecked = list(self._feeds)
        for table_id in self._unchecked[self._checks % CHECKS_A_ROUND :: CHECKS_A_ROUND]:
            if feed := self._feeds.get(table_id):
                if not feed.active:
                    self.refresh(table_id)
                feed.active = False
        self._checks += 1

    async def _catch_up(self, table_id: str, feed: Feed) -> None:
        while feed.stale and feed.watchers:
            feed.stale = False
            groups: dict[Cursor | None, list[Watcher]] = {}
            for watcher in feed.watchers:
                groups.setdefault(watcher.cursor, []).append(watcher)
            try:
                for cursor, watchers in groups.items():
                    await self._bring_forward(table_id, feed, cursor, watchers)
            except Exception as error:
                refusal = as_refusal(error)
                # A stream that is under way outlives an outage. One that is not yet is refused.
                passing = isinstance(error, StoreUnavailable)
                for watcher in feed.watchers:
                    if watcher.snapshot is None or not passing:
                        watcher.error = refusal
                if passing:
                    feed.stale = True
                    feed.wake()
                    await asyncio.sleep(RETRY_PAUSE)
            if feed.stale:
                feed.wake()
        feed.catching_up = False
        feed.wake()

    async def _bring_forward(
        self, table_id: str, feed: Feed, cursor: Cursor | None, watchers: list[Watcher]
    ) -> None:
        versions = range(0)
        if cursor and cursor.version:
            versions = range(cursor.version, cursor.version + MOST_EVENTS_BEHIND + 1)
        snapshot, _, entries = await self._repository.read(table_id, versions=versions)
        if snapshot is None:
            raise no_such_table()
        events = () if cursor is None else _events_since(cursor, entries, snapshot)
        for watcher in watchers:
            if watcher.cursor == cursor:
                watcher.advance(snapshot, events)
            elif watcher.cursor != snapshot.cursor:
                feed.stale = True


def _events_since(cursor: Cursor, entries: Sequence[bytes], snapshot: Snapshot) -> Events | None:
    """`entries` begin with the cursor's own, whose mark shows whether it is of this history."""
    if not entries or mark_of(entries[0]) not in (cursor.mark, abridged_mark(cursor.mark)):
        return None
    if cursor.version + len(entries) - 1 != snapshot.table.version:
        return None
    return tuple(map(event_of, entries[1:]))
