"""Where the lobby and the archive meet."""

import asyncio
import os
from unittest import mock

import pytest

from cardtable.archive.database import DatabaseError
from cardtable.archive.tables import ArchivedTables
from cardtable.runtime.support.clock import Clock
from cardtable.store.keys import table_keys
from cardtable.store.tables import CLAIM_SIZE
from tests.archive.test_moving import DAY, ended_table
from tests.support.tables import PLAYERS

MOST_PARAMETERS = 65_535
"""Of one statement, in PostgreSQL."""


def archive_down():
    return mock.patch.object(ArchivedTables, "find", side_effect=DatabaseError("It is down"))


@pytest.mark.parametrize("archive", ["sqlite"], indirect=True)
async def test_a_rematch_opens_while_the_archive_is_down(start, archive):
    one, two = await start(archive), await start(archive)
    old = await ended_table(one.portal)
    with archive_down():
        tokens = [
            await r.portal.with_token(p) for r, p in zip((one, two) * 2, PLAYERS, strict=True)
        ]
        replies = await asyncio.gather(*(token.call("Rematch", tableId=old) for token in tokens))
        (new,) = {reply["table"]["id"] for reply in replies}
        table = (await one.portal.call("GetTable", tableId=new))["table"]
        assert [seat["playerId"] for seat in table["seats"]] == list(PLAYERS)


@pytest.mark.parametrize("archive", ["sqlite"], indirect=True)
async def test_an_archived_rematch_is_not_opened_again_while_the_archive_is_down(
    memory, start, archive
):
    replica = await start(archive)
    old = await ended_table(replica.portal)
    new = (await replica.portal.call("Rematch", tableId=old))["table"]["id"]
    await replica.portal.call("CloseTable", tableId=new)
    await replica.pack()
    await replica.history.archiver._move(new)
    with archive_down():
        assert await replica.portal.attempt("Rematch", tableId=old) == "STORE_UNAVAILABLE"
    assert not memory.redis.exists(table_keys(new).table)


@pytest.mark.parametrize("archive", ["postgresql"], indirect=True)
async def test_tables_with_many_claims_do_not_stop_the_retention(
    memory, start, archive, monkeypatch
):
    """Every QuickJoin leaves a claim, so a few players can give each of their tables thousands."""
    replica = await start(archive)
    table_id = await ended_table(replica.portal)
    await replica.archive_all()
    claims = os.urandom(CLAIM_SIZE * MOST_PARAMETERS).hex()
    archive.query(f"UPDATE packed_tables SET claims = '\\x{claims}'::bytea || claims")
    assert archive.table_ids() == [table_id]
    now = Clock.now
    monkeypatch.setattr(Clock, "now", lambda clock: now(clock) + 8 * DAY)
    await replica.history.archiver.erase_expired()
    assert archive.row_counts() == {}
