"""The commit loop: decide on a guess, let Redis check it, and decide again if it was wrong."""

from collections.abc import Callable
from typing import TypeAlias

from msgspec import Struct

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.commit.snapshots import Committed, Snapshot
from cardtable.runtime.support.clock import Clock
from cardtable.store.connection.client import is_outage
from cardtable.store.tables import Claimed, Extras, event_of
from cardtable.tables.callers import Caller, no_such_table
from cardtable.tables.playing import NotYet
from cardtable.tables.table import Change, Table
from cardtable.wire.outbound.events import Events

Decide: TypeAlias = Callable[[Table, int], Change]
"""Takes the table and the time. It may be called several times, and must only compute."""

MOST_ATTEMPTS = 200


class Outcome(Struct, frozen=True, gc=False):
    snapshot: Snapshot
    events: Events


class Repeat(Outcome, frozen=True):
    """The events of an earlier request, with the table as it is now."""


def too_contended() -> Refusal:
    return Refusal(Reason.OVERLOADED, "Too many calls are changing this table: try again shortly")


class CommitLoop:
    def __init__(self, repository: TableRepository, clock: Clock) -> None:
        self._repository = repository
        self._clock = clock

    async def look(self, caller: Caller, table_id: str, versions: range = range(0)) -> Outcome:
        """The table as Redis has it now, and these of its events."""
        snapshot, _, entries = await self._repository.read(table_id, versions=versions)
        if snapshot is None:
            raise no_such_table()
        caller.require_sight(snapshot.table)
        return Outcome(snapshot, tuple(map(event_of, entries)))

    async def change(
        self,
        caller: Caller,
        table_id: str,
        key: IdempotencyKey,
        decide: Decide,
        extras: Extras | None = None,
    ) -> Outcome:
        repository = self._repository
        guess = repository.cache.get(table_id)
        snapshot, receipt = guess, None
        if guess is None:
            snapshot, receipt, _ = await repository.read(table_id, key.id)
        for _ in range(MOST_ATTEMPTS):
            if snapshot is None:
                raise no_such_table()
            if receipt:
                return await self._repeat(caller, snapshot, key, receipt)
            try:
                caller.require_sight(snapshot.table)
                now = self._clock.now()
                change = decide(snapshot.table, now)
                if change.table is snapshot.table and snapshot.table.ending:
                    return Outcome(snapshot, ())
                result = await repository.commit(snapshot, change, now, key, extras)
            except (Refusal, NotYet) as objection:
                # Nothing has checked the guess, and the request may have been applied already.
                if guess is None or is_outage(objection):
                    raise
                result = await repository.read(table_id, key.id)
            if isinstance(result, Committed):
                return Outcome(result.snapshot, result.events)
            if isinstance(result, Claimed):
                return await self.replay(caller, result.table_id, key)
            guess, snapshot, receipt = None, result.snapshot, result.receipt
        raise too_contended()

    async def replay(self, caller: Caller, table_id: str, key: IdempotencyKey) -> Outcome:
        """The outcome of a request that this table has a receipt for."""
        snapshot, receipt, _ = await self._repository.read(table_id, key.id)
        if snapshot is None or receipt is None:
            raise no_such_table()
        return await self._repeat(caller, snapshot, key, receipt)

    async def _repeat(
        self, caller: Caller, snapshot: Snapshot, key: IdempotencyKey, receipt: bytes
    ) -> Outcome:
        table_id = snapshot.table.settings.id
        if caller.only_table not in ("", table_id):
            raise no_such_table()
        try:
            versions = key.versions_in(receipt)
        except Refusal:
            caller.require_sight(snapshot.table)
            raise
        latest, _, entries = await self._repository.read(table_id, versions=versions)
        return Repeat(latest or snapshot, tuple(map(event_of, entries)))
