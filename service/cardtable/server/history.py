"""The wiring of what happens to ended tables. Only with an archive is its code loaded."""

from typing import TYPE_CHECKING

from cardtable.runtime.history.backlog import sweep_interval
from cardtable.runtime.history.jobs import Archiver, Packer
from cardtable.runtime.history.lookup import ArchiveLookup
from cardtable.runtime.history.restored_copies import RestoredCopies
from cardtable.runtime.history.steps import StepRunner
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.tasks import Tasks
from cardtable.server.history_process import HistoryProcess
from cardtable.server.settings.config import Config
from cardtable.store.connection.client import Client
from cardtable.store.packed import PackedStore
from cardtable.store.tables import TableStore
from cardtable.store.walk import TableIds

if TYPE_CHECKING:
    from cardtable.runtime.history.archive_client import ArchiveClient

CHECK_INTERVAL = 1.0


class History:
    def __init__(self, config: Config, client: Client, clock: Clock) -> None:
        store = PackedStore(client)
        self._steps: StepRunner = HistoryProcess(config.redis, config.commit_wait, config.archive)
        self.packer = Packer(self._steps, store, clock, config.archive_after)
        self.archiver: Archiver | None = None
        self.restored_copies: RestoredCopies | None = None
        self._archive: ArchiveClient | None = None
        self._interval = sweep_interval(config.archive_after)
        if config.archive:
            from cardtable.runtime.history import archive_client

            self._archive = archive_client.ArchiveClient(config.archive, clock)
            self.archiver = Archiver(self._steps, store, self._archive, clock)
            self.restored_copies = RestoredCopies(
                TableIds(client), TableStore(client, b""), self._archive
            )
        self.lookup = ArchiveLookup(self._archive, store)

    async def check(self) -> None:
        """An archive that is down is logged, and keeps no replica from starting."""
        if self._archive:
            await self._archive.check()

    def start_jobs(self, tasks: Tasks) -> None:
        tasks.every(self._interval, self.packer.sweep)
        if self.archiver:
            tasks.every(CHECK_INTERVAL, self.check)
            tasks.every(self._interval, self.archiver.sweep)
            tasks.every(CHECK_INTERVAL, self.archiver.erase_expired)

    async def close(self) -> None:
        await self._steps.close()
        if self._archive:
            await self._archive.close()
