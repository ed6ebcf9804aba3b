"""The lobby's calls, each of which is a policy for the commit loop."""

import random
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from cardtable.runtime.commands.lobby.creating import CreateTable
from cardtable.runtime.commands.lobby.join_codes import Guesses
from cardtable.runtime.commands.lobby.joining import JoinByCode, JoinTable
from cardtable.runtime.commands.lobby.queues import Queues
from cardtable.runtime.commands.lobby.quick_joining import QuickJoin
from cardtable.runtime.commands.lobby.rematching import Rematch
from cardtable.runtime.commands.lobby.table_limits import player_name
from cardtable.runtime.commands.lobby.taking_a_seat import LobbyDeps, RepeatedRequest
from cardtable.runtime.commands.table_access import TableAccess
from cardtable.runtime.commit.loop import CommitLoop, Outcome
from cardtable.runtime.commit.policy import CallerPolicy
from cardtable.runtime.commit.receipts import IdempotencyKey, fresh_key
from cardtable.runtime.history.lookup import ArchiveLookup
from cardtable.store.keys import SHARDS, shard_for
from cardtable.tables.callers import Caller
from cardtable.tables.people import rematch
from cardtable.tables.people.seating import Join
from cardtable.tables.settings import Settings
from cardtable.tables.table import Seat


class Lobby:
    def __init__(
        self,
        commit_loop: CommitLoop,
        deps: LobbyDeps,
        tables: TableAccess,
        guesses: Guesses,
        archive: ArchiveLookup,
        shards_up: Callable[[], Sequence[int]],
    ) -> None:
        self._commit_loop = commit_loop
        self._deps = deps
        self._tables = tables
        self._guesses = guesses
        self._archive = archive
        self._shards_up = shards_up
        self._queues = Queues()

    async def create(
        self, caller: Caller, key: IdempotencyKey, settings: Settings, seats: Sequence[Seat]
    ) -> Outcome:
        # A request with an id has one shard, up or down: only there can a repeat find the first.
        has_id = bool(key.fingerprint)
        shard = shard_for(key.id) if has_id else random.choice(self._shards_up() or SHARDS)
        policy = CreateTable(self._deps, caller, key, shard, settings, seats)
        if repeat := await self._if_repeated(policy, [shard], [policy.claim]):
            return repeat
        return await self._in_the_players_turn(policy)

    async def join(self, caller: Caller, key: IdempotencyKey, table_id: str, join: Join) -> Outcome:
        policy = JoinTable(self._deps, caller, key, table_id, join)
        return await self._in_the_players_turn(policy)

    async def join_by_code(
        self, caller: Caller, key: IdempotencyKey, code: str, join: Join
    ) -> Outcome:
        policy = JoinByCode(self._deps, caller, key, self._guesses, code, join)
        if repeat := await self._if_repeated(policy, [policy.shard], [policy.claim]):
            return repeat
        # Also for the portal, which passes on guesses: each is counted before the next is tried.
        async with self._queues.turn(player_name(caller)):
            return await self._commit_loop.run(policy)

    async def rematch(self, caller: Caller, key: IdempotencyKey, table_id: str) -> Outcome:
        ended = (await self._tables.look(caller, table_id)).snapshot.table
        rematch.require_may_ask(ended, caller)
        outcome = await self._in_the_players_turn(Rematch(self._deps, caller, key, ended))
        # Second, so that the old table never names one that is not there. A repeat finishes this.
        if not ended.rematch_table_id:
            new_id = outcome.snapshot.table.settings.id
            await self._tables.change(
                caller, table_id, fresh_key(), lambda table, _: rematch.link(table, new_id)
            )
        return outcome

    async def quick_join(
        self, caller: Caller, key: IdempotencyKey, settings: Settings, display_name: str
    ) -> Outcome:
        caller.require_player()
        caller.require_every_table()
        settings = replace(settings, tenant=caller.tenant)
        policy = QuickJoin(self._deps, caller, key, settings, display_name)
        if repeat := await self._if_repeated(policy, self._shards_up() or SHARDS, policy.claims):
            return repeat
        # The player's turn comes first, so that their burst takes one place in the pool's queue.
        async with self._queues.turn(player_name(caller)), self._queues.turn(policy.pool):
            return await self._commit_loop.run(policy)

    async def _if_repeated(
        self, policy: CallerPolicy, shards: Sequence[int], claims: Sequence[bytes]
    ) -> Outcome | None:
        """The policies see only claims in Redis. This waits for the archive outside any queue."""
        caller, key = policy.caller, policy.key
        if key.fingerprint and (table_id := await self._archive.claimed(shards, claims)):
            return await self._commit_loop.run(RepeatedRequest(caller, key, table_id))
        return None

    async def _in_the_players_turn(self, policy: CallerPolicy) -> Outcome:
        if policy.caller.is_portal:
            return await self._commit_loop.run(policy)
        async with self._queues.turn(player_name(policy.caller)):
            return await self._commit_loop.run(policy)
