"""An empty archive of each kind, and replicas in memory whose jobs the test runs step by step."""

import pytest

from cardtable.runtime.history import archive_client, backlog
from tests.archive.databases import DATABASES, new_archive
from tests.support.postgres_server import PostgresServer
from tests.support.waiting import PATIENCE


@pytest.fixture(scope="session")
def postgres(session_servers):
    return session_servers.add(PostgresServer()).start()


@pytest.fixture(params=DATABASES)
def archive(request, tmp_path):
    return new_archive(request, request.param, tmp_path)


class HistoryReplica:
    """A replica in memory, with its history jobs at hand."""

    def __init__(self, replica):
        self._replica = replica
        self.history = replica.parts.history

    def __getattr__(self, name):
        return getattr(self._replica, name)

    async def pack(self):
        await self.history.packer.sweep()

    async def move(self):
        await self.history.archiver.sweep()

    async def archive_all(self):
        await self.pack()
        await self.move()


@pytest.fixture
def start(memory, monkeypatch):
    """Starts a replica on the test's Redis, with the archive that it is given, if any."""
    # What a killed replica had taken comes up again at once, and a busy machine is no outage.
    monkeypatch.setattr(backlog, "LEASE", 0)
    monkeypatch.setattr(backlog, "MOST_A_SECOND", 10_000)
    monkeypatch.setattr(archive_client, "PROMPT", PATIENCE)
    monkeypatch.setattr(archive_client, "PATIENCE", PATIENCE)

    async def start(archive=None, **settings):
        given = {"ARCHIVE_AFTER": "0s"} | ({"ARCHIVE_URL": archive.url} if archive else {})
        return HistoryReplica(await memory.replica(**given | settings))

    return start
