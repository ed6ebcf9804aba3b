"""This replica's latest copy of each busy table. A copy is only a guess at what Redis has."""

from cachetools import LRUCache

from cardtable.runtime.commit.snapshots import Snapshot

CACHED_TABLES = 20_000


class SnapshotCache:
    def __init__(self) -> None:
        self._snapshots: LRUCache[str, Snapshot] = LRUCache(CACHED_TABLES)
        self._revisions_at_last_sweep: set[bytes] = set()

    def get(self, table_id: str) -> Snapshot | None:
        try:
            return self._snapshots[table_id]
        except KeyError:
            return None

    def put(self, snapshot: Snapshot) -> None:
        table_id = snapshot.table.settings.id
        if snapshot.table.ending:
            self.drop(table_id)
        else:
            self._snapshots[table_id] = snapshot

    def drop(self, table_id: str) -> None:
        self._snapshots.pop(table_id, None)

    def forget_idle(self) -> None:
        """Drop what has not changed since the last call. A TTLCache would cost each move more."""
        earlier, self._revisions_at_last_sweep = self._revisions_at_last_sweep, set()
        for table_id, snapshot in list(self._snapshots.items()):
            if snapshot.revision in earlier:
                del self._snapshots[table_id]
            else:
                self._revisions_at_last_sweep.add(snapshot.revision)
