"""Finding out who has sat at the tables of the first release, which kept no account of it."""

from cardtable.runtime.commands.players.listed_tables import ListedTables
from cardtable.runtime.commit.index_entries import VISITORS_UNKNOWN
from cardtable.runtime.commit.policy import Proposal
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import report_error
from cardtable.store.tables import event_of
from cardtable.tables.people import erasure
from cardtable.wire.outbound.erasure import players_who_joined
from cardtable.wire.stored import DamagedTable


class Visitors:
    """The migration does this. An erasure does it for any table that slipped past."""

    def __init__(self, tables: ListedTables, repository: TableRepository, clock: Clock) -> None:
        self._tables = tables
        self._repository = repository
        self._clock = clock

    async def index_shard(self, shard: int) -> None:
        await self._tables.in_redis([VISITORS_UNKNOWN], self._index, [shard])

    async def index_all(self) -> None:
        await self._tables.in_redis([VISITORS_UNKNOWN], self._index)
        await self._tables.in_archive([VISITORS_UNKNOWN], self._index)

    async def _index(self, table_id: str) -> bool:
        try:
            return await self._tables.change(self._propose, table_id)
        except DamagedTable as error:  # It may be any tenant's, and must not stop all erasures.
            report_error(error)
            return False

    async def _propose(self, snapshot: Snapshot) -> Proposal | None:
        table = snapshot.table
        if table.seat_changes_by is not None:
            return None
        found = await self._repository.read_log(table)
        visitors = players_who_joined(map(event_of, found.entries))
        return Proposal(erasure.with_visitors(table, visitors), self._clock.now())
