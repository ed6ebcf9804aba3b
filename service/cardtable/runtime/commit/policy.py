"""What a request tells the commit loop: which table to change, and how."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

from msgspec import Struct

from cardtable.errors import Refusal
from cardtable.runtime.commit.receipts import IdempotencyKey, fresh_key
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.support.clock import Clock
from cardtable.store.tables import Extras
from cardtable.tables.callers import Caller, no_such_table
from cardtable.tables.table import Change, Table

Decide: TypeAlias = Callable[[Table, int], Change]
"""Takes the table and the time. It may be called several times, and must only compute."""


class Proposal(Struct, frozen=True, gc=False):
    change: Change
    now: int
    extras: Extras | None = None


class Policy(ABC):
    key: IdempotencyKey

    may_guess = True
    """Whether the first attempt may use this replica's cached copy of the table."""

    @abstractmethod
    async def choose_table(self) -> str | None:
        """The id of the table to change, or None to open a new one."""

    @abstractmethod
    async def propose(self, snapshot: Snapshot | None) -> Proposal | None:
        """The change to store, or None if there is nothing to do. It is asked on every attempt.

        `snapshot` is None if there is no such table, or not yet.
        """

    async def tries_elsewhere(self, obstacle: Exception) -> bool:
        """Whether to choose a table again after this refusal or fault, instead of failing."""
        return False

    def repeated_versions(self, snapshot: Snapshot, receipt: bytes) -> range:
        """The events to answer with, when the table has a receipt for this request already."""
        return self.key.versions_in(receipt)


class ServicePolicy(Policy):
    """A change that the service makes by itself, to a table that must exist."""

    def __init__(self, table_id: str, key: IdempotencyKey | None = None) -> None:
        self.key = fresh_key() if key is None else key
        self._table_id = table_id

    async def choose_table(self) -> str:
        return self._table_id

    async def propose(self, snapshot: Snapshot | None) -> Proposal | None:
        if snapshot is None:
            raise no_such_table()
        return await self.propose_for(snapshot)

    @abstractmethod
    async def propose_for(self, snapshot: Snapshot) -> Proposal | None: ...


class CallerPolicy(Policy):
    """A request that somebody made, and that may be answered only as far as they may see."""

    caller: Caller

    def repeated_versions(self, snapshot: Snapshot, receipt: bytes) -> range:
        if self.caller.only_table not in ("", snapshot.table.settings.id):
            raise no_such_table()
        try:
            return self.key.versions_in(receipt)
        except Refusal:
            self.caller.require_sight(snapshot.table)
            raise


class ChangeTable(CallerPolicy):
    """A caller's change to a table that they name."""

    def __init__(
        self, caller: Caller, key: IdempotencyKey, table_id: str, decide: Decide, clock: Clock
    ) -> None:
        self.caller = caller
        self.key = key
        self._table_id = table_id
        self._decide = decide
        self._clock = clock

    async def choose_table(self) -> str:
        return self._table_id

    async def propose(self, snapshot: Snapshot | None) -> Proposal | None:
        if snapshot is None:
            raise no_such_table()
        table = snapshot.table
        self.caller.require_sight(table)
        now = self._clock.now()
        change = self._decide(table, now)
        # Even a receipt would let repeated calls make an ended table grow.
        return None if change.table is table and table.ending else Proposal(change, now)
