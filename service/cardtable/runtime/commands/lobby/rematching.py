"""Rematch."""

from msgspec.structs import replace

from cardtable.errors import Reason, Refusal
from cardtable.runtime.commands.lobby.taking_a_seat import LobbyDeps, TakingASeat
from cardtable.runtime.commit.policy import Proposal
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.history.lookup import ArchiveUnavailable
from cardtable.store.keys import next_table_id, shard_of
from cardtable.store.players.surveys import Query
from cardtable.store.tables import Extras
from cardtable.tables.callers import Caller
from cardtable.tables.people import rematch
from cardtable.tables.table import Change, Table


class Rematch(TakingASeat):
    """The new table's id follows from the old one's, so calls that race all come to one table."""

    def __init__(self, deps: LobbyDeps, caller: Caller, key: IdempotencyKey, ended: Table) -> None:
        super().__init__(deps, caller, key)
        self._bans = deps.bans
        self._ended = ended
        self._table_id = next_table_id(ended.settings.id)
        self._taken_for_new = False

    async def choose_table(self) -> str | None:
        if self._limits.unfinished_tables(self.caller):
            await self._survey(Query(), shard_of(self._table_id))
        return None if self._taken_for_new else self._table_id

    async def propose(self, snapshot: Snapshot | None) -> Proposal | None:
        if snapshot:
            opened, extras = Change(snapshot.table, []), Extras()
        else:
            opened, extras = await self._open()
        now = self._clock.now()
        accepted = rematch.accept(opened.table, self.caller, now)
        events = opened.events + accepted.events
        if not events:
            return None
        return await self._within_limits(Change(accepted.table, events), now, extras)

    async def tries_elsewhere(self, obstacle: Exception) -> bool:
        """Play does not stop for the archive. If the old table names no rematch, none is there."""
        if isinstance(obstacle, ArchiveUnavailable):
            again = not (self._taken_for_new or self._ended.rematch_table_id)
            self._taken_for_new = True
            return again
        return await super().tries_elsewhere(obstacle)

    async def _open(self) -> tuple[Change, Extras]:
        if self._ended.rematch_table_id:
            raise Refusal(Reason.TABLE_NOT_FOUND, "This table's rematch is over, and was erased")
        self._limits.require_open_lobby(self.caller)
        ended = self._ended
        people = filter(None, (seat.player_id for seat in ended.seats))
        banned = {each for each in people if await self._bans.is_banned(self.caller.tenant, each)}
        settings, seats = rematch.settings_after(ended), rematch.seats_after(ended, banned)
        # The settings are those that the portal chose or allowed for the first table.
        portal = replace(self.caller, is_portal=True)
        return await self._opening(self._table_id, settings, seats, Extras(), portal)
