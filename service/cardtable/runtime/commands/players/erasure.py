"""ErasePlayer.

A table leaves the player's lists in the very step that rewrites it, so whatever an interrupted
erasure has not done is still to be found by the next.
"""

import asyncio
import os
from collections.abc import Callable
from functools import partial

from cardtable.runtime.commands.players.listed_tables import ListedTables, unfinished_lists
from cardtable.runtime.commands.players.visitors import Visitors
from cardtable.runtime.commit import index_entries
from cardtable.runtime.commit.policy import Proposal
from cardtable.runtime.commit.repository import TableRepository
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.history.lookup import ArchiveLookup
from cardtable.runtime.support.clock import Clock
from cardtable.store.keys import SHARDS, digest
from cardtable.store.packed import PackedTable
from cardtable.store.tables import Extras, LogRewrite
from cardtable.store.webhooks.event_outbox import EventOutbox, table_of
from cardtable.store.webhooks.outbox import Outbox
from cardtable.tables.people import erasure, seating
from cardtable.tables.people.erasure import Erased
from cardtable.tables.table import Status
from cardtable.wire import stored
from cardtable.wire.outbound.erasure import erased_entries, erased_webhook, without_note
from cardtable.wire.packed_log import rewritten_log, unpack_log
from cardtable.wire.values.cursors import MARK_SIZE

AT_ONCE = 2
"""Tables, in one worker. Each is some milliseconds of work that moves must not queue behind."""


class Erasure:
    def __init__(
        self,
        tables: ListedTables,
        repository: TableRepository,
        archive: ArchiveLookup,
        visitors: Visitors,
        outbox: Outbox,
        event_outbox: EventOutbox,
        clock: Clock,
    ) -> None:
        self._tables = tables
        self._repository = repository
        self._archive = archive
        self._visitors = visitors
        self._outbox = outbox
        self._event_outbox = event_outbox
        self._clock = clock
        self._turns = asyncio.Semaphore(AT_ONCE)

    async def erase(self, tenant: str, player_id: str) -> int:
        """Returns how many tables it changed."""
        erased = partial(_erased_at, player_id, os.urandom(16))
        visited = index_entries.visitor_list(tenant, seating.visitor_hash(player_id))
        lists = [visited, *index_entries.names(tenant, player_id=player_id, statuses=Status)]

        async def in_redis(table_id: str) -> bool:
            async with self._turns:
                await self._outbox.rewrite(table_id, without_note)
                propose = partial(self._propose, erased(table_id))
                changed = await self._tables.change(propose, table_id)
                # Another replica may be putting the earlier copy into the archive just now.
                await self._archive.forestall(table_id)
            return changed

        async def in_archive(table_id: str) -> bool:
            async with self._turns:
                await self._outbox.rewrite(table_id, without_note)
                return await self._archive.revise(table_id, partial(_revised, erased(table_id)))

        changed = await self._tables.in_redis(unfinished_lists(tenant, player_id), in_redis)
        await self._visitors.index_all()
        changed |= await self._tables.in_redis(lists, in_redis)
        changed |= await self._tables.in_archive(lists, in_archive)
        # Last, since no table can make another that names the player. One can outlive its table.
        await asyncio.gather(*(self._erase_in_webhooks(shard, tenant, erased) for shard in SHARDS))
        return len(changed)

    async def _erase_in_webhooks(
        self, shard: int, tenant: str, erased_at: Callable[[str], Erased]
    ) -> None:
        for table_id in await self._outbox.pending(shard, tenant):
            await self._outbox.rewrite(table_id, partial(erased_webhook, erased_at(table_id)))
        for name in await self._event_outbox.made_before(shard, tenant):
            change = partial(erased_webhook, erased_at(table_of(name)))
            await self._event_outbox.rewrite(tenant, name, change)

    async def _propose(self, erased: Erased, snapshot: Snapshot) -> Proposal | None:
        found = await self._repository.read_log(snapshot.table)
        entries = erased_entries(found.entries, erased)
        now = self._clock.now()
        change = erasure.erase(snapshot.table, erased, now, in_log=bool(entries))
        if change is None:
            return None
        if not entries:
            return Proposal(change, now)
        if packed := found.packed_log:
            packed = await asyncio.to_thread(rewritten_log, packed, entries)
        return Proposal(change, now, Extras(rewrite=LogRewrite(entries, packed)))


def _erased_at(player_id: str, salt: bytes, table_id: str) -> Erased:
    """Each table gets a stand-in of its own, which nothing ties to the player or to another."""
    return Erased(player_id, "erased-" + digest(salt, table_id, size=8).hex())


def _revised(erased: Erased, packed: PackedTable) -> PackedTable | None:
    """The archive's copy is revised by itself, since a restored Redis may have another."""
    before = stored.load(packed.state)
    log = unpack_log(packed.log, range(1, before.table.version + 1))
    entries = erased_entries(log, erased)
    change = erasure.erase(before.table, erased, 0, in_log=bool(entries))
    if change is None:
        return None
    return packed._replace(
        revision=os.urandom(MARK_SIZE),
        state=stored.dump(stored.prepare(change.table, before.mark, before, before.format)),
        log=rewritten_log(packed.log, entries),
        entries=b"".join(index_entries.entries(change.table, before.format)),
    )
