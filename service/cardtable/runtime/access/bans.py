"""Who is banned, as this replica knows it.

A player whose bucket has never changed has no record, which takes no call to Redis to know. Any
other is looked up once, and again only when their bucket changes.
"""

import asyncio
import contextlib
import math
import time
from array import array
from collections.abc import Iterable

from cachetools import LRUCache

from cardtable.errors import Reason, Refusal, quoted
from cardtable.runtime.support.clock import Clock
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.players import bans as stored
from cardtable.store.players.bans import BUCKETS, COPIES, Ban, BanStore, bucket_of, from_most
from cardtable.tables.callers import Caller

POLL_INTERVAL = 0.5
TRUSTED_FOR = 1.5
"""Seconds. A replica that has heard nothing for longer asks before it serves a player."""
REMEMBERED_RECORDS = 100_000
NO_RECORD = Ban()


class Bans:
    def __init__(self, store: BanStore, clock: Clock) -> None:
        self.known_as_of = -math.inf
        """By the monotonic clock. Every earlier change has been heard of."""
        self.news = 0
        """Counts the changes that have been heard of."""
        self._store = store
        self._clock = clock
        self._latest_news = array("Q", bytes(8 * BUCKETS))
        self._records: LRUCache[tuple[str, str], tuple[int, Ban]] = LRUCache(REMEMBERED_RECORDS)
        self._cursors = dict.fromkeys(COPIES, 0)
        self._polls: dict[int, asyncio.Task[float]] = {}

    async def catch_up(self) -> None:
        """Callers at the same time share one poll of each copy."""
        for copy in COPIES:
            if copy not in self._polls or self._polls[copy].done():
                self._polls[copy] = self._store.start(self._poll(copy))
        asked = await from_most(self._polls.values(), at_least=1)
        self.known_as_of = max(self.known_as_of, min(asked))

    async def require_welcome(self, caller: Caller) -> None:
        """For a token, or for an API key that acts as a player."""
        player_id = caller.person
        if player_id is None:
            return
        ban = await self._record(caller.tenant, player_id)
        if ban is NO_RECORD:
            return
        if caller.is_portal:
            await self.require_unbanned(caller.tenant, [player_id])
        # A token that was issued after a ban shows that it is over, before this replica hears so.
        elif caller.after_ban < ban.start:
            if self.is_in_force(ban):
                raise _banned(player_id)
            if caller.issue_time < ban.start:
                raise Refusal(
                    Reason.TOKEN_EXPIRED, "This token is from before a ban: get a new one"
                )

    async def require_unbanned(self, tenant: str, player_ids: Iterable[str]) -> None:
        for player_id in player_ids:
            if await self.is_banned(tenant, player_id):
                raise _banned(player_id)

    async def is_banned(self, tenant: str, player_id: str) -> bool:
        """A yes is checked with Redis, so that an unban holds at once."""
        known = await self._record(tenant, player_id)
        return self.is_in_force(known) and self.is_in_force(await self.read(tenant, player_id))

    async def latest_lifted(self, tenant: str, player_id: str) -> int:
        """When the player's latest ban began, or 0. It is refused if that one is in force.

        Tokens can be issued while Redis is down: one that misses a ban is dead, and does no harm.
        """
        _, ban = self._records.get((tenant, player_id), (0, NO_RECORD))
        with contextlib.suppress(StoreUnavailable):
            ban = await self.read(tenant, player_id)
        if self.is_in_force(ban):
            raise _banned(player_id)
        return ban.start

    def is_in_force(self, ban: Ban) -> bool:
        """A jump of the clock that may not last frees nobody."""
        return self._clock.settled_now() < ban.end

    async def read(self, tenant: str, player_id: str) -> Ban:
        news = self._latest_news[bucket_of(tenant, player_id)]
        ban = await self._store.read(tenant, player_id)
        if ban != NO_RECORD:
            await self._clock.ensure_set()
        if news:
            self._records[tenant, player_id] = news, ban
        return ban

    async def write(self, tenant: str, player_id: str, ban: Ban) -> None:
        await self._store.write(tenant, player_id, ban)
        self._hear_of(bucket_of(tenant, player_id))

    async def close(self) -> None:
        await self._store.close()

    async def _record(self, tenant: str, player_id: str) -> Ban:
        if time.monotonic() - self.known_as_of > TRUSTED_FOR:
            await self.catch_up()
            if time.monotonic() - self.known_as_of > TRUSTED_FOR:
                await self.catch_up()  # That poll was already under way, and its reply was slow.
        news = self.news and self._latest_news[bucket_of(tenant, player_id)]
        if not news:
            return NO_RECORD
        read_at, ban = self._records.get((tenant, player_id), (0, NO_RECORD))
        return ban if read_at == news else await self.read(tenant, player_id)

    async def _poll(self, copy: int) -> float:
        """Returns when it last asked."""
        while True:
            cursor, asked = self._cursors[copy], time.monotonic()
            changes = await self._store.changes(copy, cursor)
            if cursor and not changes:  # A restore or a failover has taken this copy back.
                self._cursors[copy] = 0
                self._records.clear()
                continue
            for bucket, number in changes:
                if number > cursor:
                    self._hear_of(bucket)
                    self._cursors[copy] = number
            if len(changes) < stored.CHANGES_A_PAGE:
                return asked

    def _hear_of(self, bucket: int) -> None:
        self.news += 1
        self._latest_news[bucket] = self.news


def _banned(player_id: str) -> Refusal:
    detail = f"The player {quoted(player_id)} is banned"
    return Refusal(Reason.PLAYER_BANNED, detail, playerId=player_id)
