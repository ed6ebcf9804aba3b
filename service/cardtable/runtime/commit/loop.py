"""The commit loop: decide on a guess, let Redis check it, and decide again if it was wrong.

Every change to a table goes through here, whether a caller, the lobby or a timer asks for it.
"""

from msgspec import Struct

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commit.cache import SnapshotCache
from cardtable.runtime.commit.policy import Policy
from cardtable.runtime.commit.repository import Reading, TableRepository
from cardtable.runtime.commit.snapshots import Committed, Snapshot
from cardtable.store.connection.client import is_outage
from cardtable.store.tables import Claimed, event_of
from cardtable.tables.callers import no_such_table
from cardtable.tables.playing import NotYet
from cardtable.wire.outbound.events import Events

MOST_ATTEMPTS = 200


class Outcome(Struct, frozen=True, gc=False):
    snapshot: Snapshot
    events: Events


class Repeat(Outcome, frozen=True):
    """The events of an earlier request, with the table as it is now."""


class Unchanged(Outcome, frozen=True):
    """The policy had nothing to do."""


class CommitLoop:
    def __init__(self, repository: TableRepository, cache: SnapshotCache) -> None:
        self._repository = repository
        self._cache = cache

    async def run(self, policy: Policy) -> Outcome:
        repository, key = self._repository, policy.key
        table_id: str | None = None
        reading: Reading | None = None
        for _ in range(MOST_ATTEMPTS):
            guess = None
            try:
                if reading is None:
                    table_id = await policy.choose_table()
                    guess = self._cache.get(table_id) if table_id and policy.may_guess else None
                    reading = Reading(guess) if guess else await self._read(table_id, policy)
                snapshot, receipt, _ = reading
                if snapshot and receipt:
                    return await self._repeat(policy, snapshot, receipt)
                proposal = await policy.propose(snapshot)
                if proposal is None:
                    if guess is None:
                        assert snapshot is not None
                        return Unchanged(snapshot, ())
                    reading = await self._read(table_id, policy)
                    continue
                result = await repository.commit(
                    snapshot, proposal.change, proposal.now, key, proposal.extras
                )
            except Exception as obstacle:
                # Nothing has checked the guess, and the request may have been applied already.
                if guess and isinstance(obstacle, Refusal | NotYet) and not is_outage(obstacle):
                    reading = await self._read(table_id, policy)
                elif await policy.tries_elsewhere(obstacle):
                    reading = None
                else:
                    raise
                continue
            if isinstance(result, Committed):
                return Outcome(result.snapshot, result.events)
            if isinstance(result, Claimed):
                table_id = result.table_id
                reading = await self._read(table_id, policy)
                if reading.receipt is None:
                    raise no_such_table()
            else:
                # With no table to go by, a condition of the commit failed: choose again.
                reading = result if result.snapshot else None
        raise Refusal(
            Reason.OVERLOADED, "Too many calls are changing this table: try again shortly"
        )

    async def _read(self, table_id: str | None, policy: Policy) -> Reading:
        return await self._repository.read(table_id or "", policy.key.id)

    async def _repeat(self, policy: Policy, snapshot: Snapshot, receipt: bytes) -> Outcome:
        versions = policy.repeated_versions(snapshot, receipt)
        table_id = snapshot.table.settings.id
        latest, _, entries = await self._repository.read(table_id, versions=versions)
        return Repeat(latest or snapshot, tuple(map(event_of, entries)))
