"""This replica's latest copy of each busy table. A copy is only a guess at what Redis has."""

from cachetools import FIFOCache, LRUCache

from cardtable.runtime.commit.snapshots import Snapshot

LIVE_TABLES = 20_000
ENDED_TABLES = 1_000
"""Ended tables are kept apart, so that paging through history pushes out no table in play."""


class SnapshotCache:
    def __init__(self) -> None:
        self._live: FIFOCache[str, Snapshot] = FIFOCache(LIVE_TABLES)
        """Storing a table again puts it last, so the one that goes is the longest unchanged."""
        self._ended: LRUCache[str, Snapshot] = LRUCache(ENDED_TABLES)
        self._revisions_at_last_sweep: set[bytes] = set()

    def get(self, table_id: str) -> Snapshot | None:
        try:
            return self._live[table_id]
        except KeyError:
            return self._ended.get(table_id)

    def put(self, snapshot: Snapshot) -> None:
        table_id = snapshot.table.settings.id
        if snapshot.table.ending:
            self._live.pop(table_id, None)
            self._ended[table_id] = snapshot
        else:
            self._live[table_id] = snapshot

    def drop(self, table_id: str) -> None:
        self._live.pop(table_id, None)
        self._ended.pop(table_id, None)

    def forget_idle(self) -> None:
        """Drop what has not changed since the last call. A TTLCache would cost each move more."""
        earlier, self._revisions_at_last_sweep = self._revisions_at_last_sweep, set()
        for table_id, snapshot in [*self._live.items(), *self._ended.items()]:
            if snapshot.revision in earlier:
                self.drop(table_id)
            else:
                self._revisions_at_last_sweep.add(snapshot.revision)
