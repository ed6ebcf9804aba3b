"""Bringing a table's `connected` into line with the leases of all workers."""

from collections.abc import Collection

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commit.loop import CommitLoop, Unchanged
from cardtable.runtime.commit.policy import Proposal, ServicePolicy
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.jobs.uptime import Uptime
from cardtable.runtime.support.clock import Clock
from cardtable.store.keys import shard_of
from cardtable.store.players.leases import Leases
from cardtable.tables.people.presence import grace, set_connected

RECOVERY = 3_000
"""After an outage, the time for every worker to renew its leases before anyone counts as gone."""
RECOVERY_PAUSE = 1_000


class _Correction(ServicePolicy):
    may_guess = False

    def __init__(
        self, table_id: str, here: Collection[str], leases: Leases, uptime: Uptime, clock: Clock
    ) -> None:
        super().__init__(table_id)
        self.waits: list[int] = []
        """How long each player who has lost their streams still counts as connected."""
        self._here = here
        self._leases = leases
        self._uptime = uptime
        self._clock = clock

    async def propose_for(self, snapshot: Snapshot) -> Proposal | None:
        table, now = snapshot.table, self._clock.now()
        self.waits = []
        if table.ending:
            return None
        found = await self._leases.renew(self._table_id, table.people, self._here, now)
        changes = {}
        for number, seat in enumerate(table.seats):
            if seat.connected == (seat.player_id in found.open):
                continue
            if not seat.connected:
                changes[number] = True
            elif (wait := found.closed.get(seat.player_id, 0) + grace(table, seat) - now) > 0:
                self.waits.append(wait)
            elif self._uptime.was_down_at(shard_of(self._table_id), now, RECOVERY):
                self.waits.append(RECOVERY_PAUSE)
            else:
                changes[number] = False
        now = self._clock.now()
        return Proposal(set_connected(table, changes, now), now) if changes else None


class RollCall:
    def __init__(
        self, commit_loop: CommitLoop, leases: Leases, uptime: Uptime, clock: Clock
    ) -> None:
        self._commit_loop = commit_loop
        self._leases = leases
        self._uptime = uptime
        self._clock = clock

    async def take(self, table_id: str, here: Collection[str]) -> float | None:
        """`here` have streams on this worker. Returns the seconds until a grace ends, if any."""
        while True:
            policy = _Correction(table_id, here, self._leases, self._uptime, self._clock)
            try:
                outcome = await self._commit_loop.run(policy)
            except Refusal as refusal:
                if refusal.reason is not Reason.TABLE_NOT_FOUND:
                    raise
                await self._leases.forget(table_id, is_over=True)
                return None
            # A commit does not check the leases, so look again in case they changed meanwhile.
            if isinstance(outcome, Unchanged):
                break
        table = outcome.snapshot.table
        if table.ending or not any(seat.connected for seat in table.seats):
            await self._leases.forget(table_id, is_over=table.ending is not None)
        return min(policy.waits) / 1000 if policy.waits else None
