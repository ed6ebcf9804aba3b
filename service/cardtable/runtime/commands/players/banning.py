"""Making and lifting bans, and putting banned players out of their seats and streams."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Protocol

from cardtable.errors import Reason, Refusal
from cardtable.runtime.access.bans import Bans
from cardtable.runtime.commands.players.listed_tables import ListedTables, unfinished_lists
from cardtable.runtime.commit.policy import Proposal
from cardtable.runtime.commit.receipts import IdempotencyKey
from cardtable.runtime.commit.snapshots import Snapshot
from cardtable.runtime.support.clock import Clock
from cardtable.runtime.support.error_reporting import report_error
from cardtable.store.connection.client import StoreUnavailable
from cardtable.store.players.bans import Ban
from cardtable.tables.callers import Caller
from cardtable.tables.people import removal
from cardtable.tables.settings import FOREVER
from cardtable.tables.table import Table

RECEIPTS_KEPT = 8
SECOND_LOOK = 3.0
"""Seconds after a ban, by when no replica seats the player any more."""
FULL_CHECK_INTERVAL = 5.0
"""For a stream that was authenticated just before a ban was heard of, and opened just after."""


class Waiting(Protocol):
    """A stream or a held move."""

    caller: Caller

    def fail(self, refusal: Refusal) -> None: ...


class Banning:
    """A join can pass its check just before a ban, and be stored just after the ban has looked for
    the player's tables. So each side looks again: the replica that seated them, once it has heard
    of every ban made until then, and the one that banned them, a little later."""

    def __init__(
        self,
        bans: Bans,
        tables: ListedTables,
        waiting: Callable[[], Iterable[Waiting]],
        clock: Clock,
    ) -> None:
        self._bans = bans
        self._tables = tables
        self._waiting = waiting
        self._clock = clock
        self._to_look_at: dict[tuple[str, str], float] = {}
        self._news_checked = 0
        self._next_full_check = 0.0

    async def ban(self, tenant: str, player_id: str, key: IdempotencyKey, life: int | None) -> int:
        """Returns how many tables they left."""

        def banned(before: Ban, now: int) -> Ban:
            end = FOREVER if life is None else now + life
            return before._replace(start=max(now, before.start + 1), end=end)

        if not self._bans.is_in_force(await self._change(tenant, player_id, key, banned)):
            return 0  # This is a late repeat.
        self._look_again(tenant, player_id, SECOND_LOOK)
        await self._turn_out(w for w in self._waiting() if w.caller.person == player_id)
        return len(await self._unseat(tenant, player_id))

    async def unban(self, tenant: str, player_id: str, key: IdempotencyKey) -> None:
        await self._change(tenant, player_id, key, lambda before, _: before._replace(end=0))

    def after_seating(self, table: Table) -> None:
        for seat in table.seats:
            if player_id := seat.player_id or seat.reserved_for:
                self._look_again(table.settings.tenant, player_id, 0)

    async def follow(self) -> None:
        """A job: hear of new bans, and end the streams and held moves that they concern."""
        await self._bans.catch_up()
        news, now = self._bans.news, time.monotonic()
        if news and (news != self._news_checked or now >= self._next_full_check):
            await self._turn_out(self._waiting())
            self._news_checked, self._next_full_check = news, now + FULL_CHECK_INTERVAL

    async def take_second_looks(self) -> None:
        """A job. A player whose tables cannot all be reached is left for the next time."""
        for player, due in list(self._to_look_at.items()):
            if due < self._bans.known_as_of:
                try:
                    if await self._bans.is_banned(*player):
                        await self._unseat(*player)
                except StoreUnavailable:
                    continue
                except Exception as error:
                    report_error(error)
                if self._to_look_at.get(player) == due:
                    del self._to_look_at[player]

    async def _unseat(self, tenant: str, player_id: str) -> set[str]:
        async def leave(snapshot: Snapshot) -> Proposal | None:
            now = self._clock.now()
            change = removal.remove(snapshot.table, player_id, now)
            return Proposal(change, now) if change.events else None

        lists = unfinished_lists(tenant, player_id)
        return await self._tables.in_redis(lists, partial(self._tables.change, leave))

    def _look_again(self, tenant: str, player_id: str, delay: float) -> None:
        due = max(time.monotonic() + delay, self._to_look_at.get((tenant, player_id), 0))
        self._to_look_at[tenant, player_id] = due

    async def _turn_out(self, each: Iterable[Waiting]) -> None:
        for waiting in list(each):
            try:
                await self._bans.require_welcome(waiting.caller)
            except StoreUnavailable:
                raise
            except Refusal as refusal:
                waiting.fail(refusal)

    async def _change(
        self, tenant: str, player_id: str, key: IdempotencyKey, decide: Callable[[Ban, int], Ban]
    ) -> Ban:
        await self._clock.ensure_set()
        ban = await self._bans.read(tenant, player_id)
        name = key.id[:8].hex()
        receipt = name + key.fingerprint[:4].hex()
        if receipt not in ban.receipts:
            if any(other.startswith(name) for other in ban.receipts):
                raise Refusal(
                    Reason.REQUEST_ID_REUSED,
                    "This requestId was already used for a different request: make a new one",
                )
            now = self._clock.now()
            receipts = (*ban.receipts, receipt) if key.fingerprint else ban.receipts
            ban = decide(ban, now)._replace(
                change_time=max(now, ban.change_time + 1), receipts=receipts[-RECEIPTS_KEPT:]
            )
        # A repeat writes too, since the first attempt may have reached only one copy.
        await self._bans.write(tenant, player_id, ban)
        return ban
